#pragma once

#include <cudacompat/detail/signature.hpp>
#include <cudacompat/kernel.hpp>
#include <cudacompat/options.hpp>

namespace cudacompat {

namespace detail {

result<handle> find_kernel(const handle& in, std::string_view name, const signature& claimed,
                           const options& options) noexcept;

template <class Loaded, class... More>
inline result<Loaded> wrap(result<handle> loaded, const More&... more) noexcept {
  if (!loaded) return loaded.error();
  return Loaded(std::move(loaded.value()), more...);
}

}  // namespace detail

/// A bundle's kernels, loaded in one context, with one set of variables. Cheap to copy.
class module : public detail::loaded_code {
 public:
  explicit module(detail::handle loaded, cudacompat::options options) noexcept
      : loaded_code(std::move(loaded)), options_(std::move(options)) {}

  /// Takes a name and `F`, and fails, as `select` does; without `F`, the kernel is untyped. In
  /// another context than the module's it gives `errc::wrong_context`.
  template <class F = void>
  CUDACOMPAT_LOCAL result<cudacompat::kernel<F>> kernel(std::string_view name) const noexcept {
    constexpr detail::signature claimed = detail::signature_of<F>::get();
    const detail::handle& in = loaded();
    const detail::code_ref* hit = detail::find_slot(in.code.slot_key, name, claimed.hash);
    if (hit != nullptr && hit->context == in.code.context) {
      return cudacompat::kernel<F>({*hit, in.owner});
    }
    return detail::wrap<cudacompat::kernel<F>>(detail::find_kernel(in, name, claimed, options_));
  }

 private:
  cudacompat::options options_;
};

}  // namespace cudacompat
