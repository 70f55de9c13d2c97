#pragma once

#include <cudacompat/bundle.hpp>
#include <cudacompat/module.hpp>
#include <cudacompat/options.hpp>

namespace cudacompat {
namespace detail {

result<handle> select_module(const bundle& code, const options& options) noexcept;
result<handle> select_kernel(const bundle& code, std::string_view name, const signature& claimed,
                             const options& options) noexcept;

inline std::uint64_t slot_key_of(const bundle& code, const options& options) noexcept {
  return bundle_access::id(code) ^ options_access::key(options);
}

}  // namespace detail

/// Loads every kernel from the best code that this driver and GPU accept.
///
/// It works in the calling thread's current context; with none, it makes the primary context of
/// `options.device()` current. Calling it again costs about as much as asking for that context.
/// Any number of threads may call it at once.
///
/// It fails as `probe` does; with `errc::no_compatible_code`, `errc::compile_failed` or
/// `errc::invalid_image` once every candidate has been refused; and with `errc::out_of_memory` or
/// another failure of the moment, after which it can be called again.
CUDACOMPAT_LOCAL inline result<module> select(const bundle& code,
                                              const options& options = {}) noexcept {
  const detail::code_ref* hit =
      detail::find_slot(detail::slot_key_of(code, options), {}, detail::whole_module);
  if (hit != nullptr && detail::options_access::allows_device(options, hit->device)) {
    return cudacompat::module({*hit, detail::bundle_access::storage(code)}, options);
  }
  return detail::wrap<module>(detail::select_module(code, options), options);
}

/// Loads only what one kernel needs, and checks its parameters against `F`, if that is given.
///
/// `name` is plain ("blur"), C++ ("ns::scale<half>", "add(int*)") or mangled, and may start with
/// its source ("audio.cu:clear"). Among overloads, `F` decides. It fails with
/// `errc::kernel_not_found`, `errc::ambiguous_name` or `errc::signature_mismatch`, or as the whole
/// module would.
template <class F = void>
CUDACOMPAT_LOCAL inline result<kernel<F>> select(const bundle& code, std::string_view name,
                                                 const options& options = {}) noexcept {
  constexpr detail::signature claimed = detail::signature_of<F>::get();
  const detail::code_ref* hit =
      detail::find_slot(detail::slot_key_of(code, options), name, claimed.hash);
  if (hit != nullptr && detail::options_access::allows_device(options, hit->device)) {
    return kernel<F>({*hit, detail::bundle_access::storage(code)});
  }
  return detail::wrap<kernel<F>>(detail::select_kernel(code, name, claimed, options));
}

}  // namespace cudacompat
