#include <cudacompat/select.hpp>

#include "load/selection.hpp"

namespace cudacompat::detail {

result<handle> select_module(const bundle& code, const options& how) noexcept {
  return load::select_now(code, {}, how);
}

result<handle> select_kernel(const bundle& code, std::string_view name, const signature& claimed,
                             const options& how) noexcept {
  return load::select_now(code, {name, claimed}, how);
}

result<handle> find_kernel(const handle& in, std::string_view name,
                           const signature& claimed) noexcept {
  return guarded([&] {
    const load::held_instance held{load::current_instance(in.code), in.owner};
    return load::select_in(held, {name, claimed}, held.in->how);
  });
}

report report_of(const code_ref& code) {
  const std::shared_ptr<load::instance> in = load::find_instance(code);
  if (!in) return {};
  const load::selection_record made = in->selection(code.selection);
  report log = *made.log;
  log.kernel = made.kernel;
  load::name_gpu(log.machine.gpu);
  return log;
}

}  // namespace cudacompat::detail
