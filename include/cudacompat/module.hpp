#pragma once

#include <cudacompat/detail/signature.hpp>
#include <cudacompat/kernel.hpp>

namespace cudacompat {
namespace detail {

result<handle> find_kernel(const handle& in, std::string_view name,
                           const signature& claimed) noexcept;

template <class Loaded>
result<Loaded> wrap(result<handle> loaded) noexcept {
  if (!loaded) return loaded.error();
  return Loaded(std::move(loaded.value()));
}

}  // namespace detail

/// A bundle's kernels, loaded in one context. Cheap to copy.
class module : public detail::loaded_code {
 public:
  using loaded_code::loaded_code;

  /// By plain, C++ or mangled name. Without `F`, the kernel is untyped.
  template <class F = void>
  CUDACOMPAT_LOCAL result<cudacompat::kernel<F>> kernel(std::string_view name) const noexcept {
    constexpr detail::signature claimed = detail::signature_of<F>::get();
    const detail::handle& in = loaded();
    const detail::code_ref* hit = detail::find_slot(in.code.module_key, name, claimed.hash);
    if (hit != nullptr && hit->context == in.code.context) {
      return cudacompat::kernel<F>({*hit, in.owner});
    }
    return detail::wrap<cudacompat::kernel<F>>(
        detail::find_kernel(in, name, detail::signature_of<F>::get()));
  }
};

}  // namespace cudacompat
