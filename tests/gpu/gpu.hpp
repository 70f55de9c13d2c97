#pragma once

#include "support/support.hpp"
#include "system/driver.hpp"

namespace test {

template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* function = cc::system::driver::ready().symbol(name);
  REQUIRE(reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0);
}

/// Options that allow one route only; by default, in a module of its own.
inline cc::options only(cc::route route,
                        const cc::options& base = cc::options().private_instance()) {
  return base.veto([route](const cc::candidate& candidate) { return candidate.route != route; });
}

/// Without cubins under CUDACOMPAT_MAX_DRIVER: the test bundles' are too new for it.
inline std::vector<cc::route> routes() {
  if (must(cc::probe()).driver.major < 13) return {cc::route::ptx, cc::route::source};
  return {cc::route::cubin, cc::route::ptx, cc::route::source};
}

template <class T>
cc::device_buffer<T> on_device(const std::vector<T>& values) {
  return must(cc::device_buffer<T>::copy_of(values.data(), values.size()));
}

template <class T>
T first_of(const cc::device_buffer<T>& buffer) {
  T value{};
  must(buffer.read(&value, 1));
  return value;
}

/// y[0] for a = 2 and x = y = 1. On one thread, since the `order` images ignore n.
inline float run_saxpy(const cc::kernel<saxpy>& kernel) {
  const auto x = on_device<float>({1});
  const auto y = on_device<float>({1});
  must(kernel.launch({1, 1}, 1, 2.0F, x.data(), y.data()));
  return first_of(y);
}

}  // namespace test
