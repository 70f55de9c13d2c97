#include <cudacompat/select.hpp>

#include "select/selection.hpp"

namespace cudacompat::detail {

result<handle> select_module(const bundle& code, const options& options) noexcept {
  return load::select_now(code, {}, options);
}

result<handle> select_kernel(const bundle& code, std::string_view name, const signature& claimed,
                             const options& options) noexcept {
  return load::select_now(code, {name, claimed}, options);
}

result<handle> find_kernel(const handle& in, std::string_view name,
                           const signature& claimed) noexcept {
  return guarded([&] {
    const load::held_module held{load::current_module(in.code), in.owner};
    return load::select_in(held, {name, claimed}, held.in->options);
  });
}

report report_of(const code_ref& code) {
  const std::shared_ptr<load::module_state> in = load::find_module(code);
  if (!in) return {};
  const load::selection_record made = in->selection(code.selection);
  report log = *made.log;
  log.kernel = made.kernel;
  load::name_gpu(log.machine.gpu);
  return log;
}

}  // namespace cudacompat::detail
