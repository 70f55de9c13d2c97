#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "fatbin/fatbin_module.hpp"
#include "runtime/shared_reading.hpp"
#include "runtime/toolkit.hpp"

namespace cudacompat::runtime {

/// Asks the driver. Those that it does not know are 0.
cudaFuncAttributes attributes_of(CUfunction function);

struct function_setting {
  std::optional<cudaFuncAttribute> attribute;  ///< None for its preference of cache.
  int value;

  cudaError_t apply_to(CUfunction function) const;
};

/// A registered kernel in one context. Safe to share.
class loaded_kernel {
 public:
  loaded_kernel(load::fatbin_module::found_kernel found, const load::context& where)
      : code(std::move(found)), context(where.id), device(where.gpu.ordinal) {}

  CUfunction function() const { return static_cast<CUfunction>(code.function); }

  /// The driver is asked only if they may have changed.
  cudaFuncAttributes attributes();
  cudaError_t change(function_setting setting);
  /// The driver is asked only the first time for like arguments.
  cudaError_t occupancy(int& blocks, int block_size, size_t shared_bytes, unsigned flags);

  // With one of the driver's handles, the program can change the kernel behind our back. NVIDIA's
  // runtime does not show what is set through that of the function.
  void expose_function() { is_function_exposed_.store(true, std::memory_order_relaxed); }
  void expose_kernel() {
    expose_function();
    is_exposed_.store(true, std::memory_order_relaxed);
  }

  const load::fatbin_module::found_kernel code;
  const std::uint64_t context;
  const int device;

 private:
  static constexpr std::size_t words =
      offsetof(cudaFuncAttributes, reserved) / sizeof(std::uint64_t);

  std::atomic<bool> is_exposed_{false};
  std::atomic<bool> is_function_exposed_{false};
  std::atomic<unsigned> changes_{1};
  std::atomic<unsigned> changes_when_read_{0};
  std::mutex reading_;
  std::atomic<std::uint64_t> attributes_[words] = {};
  /// Each is a question and, in its lowest byte, the answer.
  std::atomic<std::uint64_t> occupancies_[32] = {};
  /// The context's, which any runtime in the process may change. Apart, since many threads write
  /// it.
  alignas(64) shared_reading cache_preference_;
};

}  // namespace cudacompat::runtime
