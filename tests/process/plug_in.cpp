#include <cudacompat/cudacompat.hpp>

#include "kernels.hpp"

extern "C" void* use_kernel() {
  static const auto kernel =
      cudacompat::select<void(int, float, float*, float*)>(kernels, "saxpy").value();
  const bool works =
      kernel.launch({1, 1}, 0, 1.0F, nullptr, nullptr) && kernel.report().chosen() != nullptr;
  return works ? kernel.native_handle() : nullptr;
}
