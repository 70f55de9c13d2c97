#include <cudacompat/select.hpp>

#include "select/selection.hpp"
#include "select/settings.hpp"

namespace cudacompat::detail {

result<handle> select_module(const bundle& code, const options& options) noexcept {
  return load::select_now(code, {}, options);
}

result<handle> select_kernel(const bundle& code, std::string_view name, const signature& claimed,
                             const options& options) noexcept {
  return load::select_now(code, {name, claimed}, options);
}

result<handle> find_kernel(const handle& in, std::string_view name, const signature& claimed,
                           const options& options) noexcept {
  return guarded([&] {
    const bool has_log = static_cast<bool>(options_access::settings_of(options).log);
    // The log belongs to the call that selected the module.
    return load::select_in(load::current_module(in), {name, claimed},
                           has_log ? options.log(nullptr) : options);
  });
}

report report_of(const code_ref& code) {
  const std::shared_ptr<load::module_state> module = load::find_module(code);
  if (!module) return {};
  const load::selection_record made = module->selection(code.selection);
  report log = *made.log;
  log.kernel = made.kernel;
  load::name_gpu(log.machine.gpu);
  return log;
}

}  // namespace cudacompat::detail
