#include "runtime/loaded_kernel.hpp"

#include "runtime/call.hpp"

namespace cudacompat::runtime {

cudaFuncAttributes attributes_of(CUfunction function) {
  const auto ask = [&](CUfunction_attribute name) {
    int value = 0;
    const cudaError_t status = CU(cuFuncGetAttribute)(&value, name, function);
    if (status != cudaErrorInvalidValue || name <= CU_FUNC_ATTRIBUTE_BINARY_VERSION) check(status);
    return value;
  };
  cudaFuncAttributes all{};
  all.sharedSizeBytes = ask(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  all.constSizeBytes = ask(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
  all.localSizeBytes = ask(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  all.maxThreadsPerBlock = ask(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  all.numRegs = ask(CU_FUNC_ATTRIBUTE_NUM_REGS);
  all.ptxVersion = ask(CU_FUNC_ATTRIBUTE_PTX_VERSION);
  all.binaryVersion = ask(CU_FUNC_ATTRIBUTE_BINARY_VERSION);
  all.cacheModeCA = ask(CU_FUNC_ATTRIBUTE_CACHE_MODE_CA);
  all.maxDynamicSharedSizeBytes = ask(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  all.preferredShmemCarveout = ask(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  all.clusterDimMustBeSet = ask(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET);
  all.requiredClusterWidth = ask(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
  all.requiredClusterHeight = ask(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
  all.requiredClusterDepth = ask(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
  all.clusterSchedulingPolicyPreference =
      ask(CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);
  all.nonPortableClusterSizeAllowed = ask(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
  return all;
}

cudaError_t function_setting::apply_to(CUfunction function) const {
  return attribute ? CU(cuFuncSetAttribute)(function, *attribute, value)
                   : CU(cuFuncSetCacheConfig)(function, value);
}

cudaError_t loaded_kernel::change(function_setting setting) {
  const cudaError_t status = setting.apply_to(function());
  ++changes_;
  return status;
}

cudaFuncAttributes loaded_kernel::attributes() {
  if (is_exposed_.load(std::memory_order_relaxed)) return attributes_of(function());
  // One question remains, so that a context that a kernel has broken says so.
  int registers = 0;
  check(CU(cuFuncGetAttribute)(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function()));
  std::uint64_t copy[words];
  if (changes_when_read_.load(std::memory_order_acquire) != changes_.load()) {
    const std::lock_guard lock(reading_);
    const unsigned changes = changes_.load();
    const cudaFuncAttributes fresh = attributes_of(function());
    std::memcpy(copy, &fresh, sizeof copy);
    for (std::size_t i = 0; i < words; ++i)
      attributes_[i].store(copy[i], std::memory_order_relaxed);
    changes_when_read_.store(changes, std::memory_order_release);
  }
  for (std::size_t i = 0; i < words; ++i) copy[i] = attributes_[i].load(std::memory_order_relaxed);
  cudaFuncAttributes all{};
  std::memcpy(&all, copy, sizeof copy);
  return all;
}

cudaError_t loaded_kernel::occupancy(int& blocks, int block_size, size_t shared_bytes,
                                     unsigned flags) {
  const auto ask = [&] {
    return CU(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(&blocks, function(), block_size,
                                                                    shared_bytes, flags);
  };
  const auto threads = static_cast<unsigned>(block_size);
  const auto& preference_of_context = CU(cuCtxGetCacheConfig);
  const bool can_remember = threads >> 11 == 0 && shared_bytes >> 19 == 0 && flags >> 1 == 0 &&
                            !is_function_exposed_.load(std::memory_order_relaxed) &&
                            preference_of_context;
  if (!can_remember) return ask();
  const std::uint8_t preference = cache_preference_.get([&] {
    CUfunc_cache read{};
    return static_cast<std::uint8_t>(preference_of_context(&read) == cudaSuccess ? read : 0xFF);
  });
  if (preference >> 2 != 0) return ask();
  const std::uint64_t question =
      (((std::uint64_t{changes_.load()} << 2 | preference) << 1 | flags) << 19 | shared_bytes)
          << 11 |
      threads;
  std::atomic<std::uint64_t>& place = occupancies_[threads / 32 % std::size(occupancies_)];
  if (const std::uint64_t known = place.load(std::memory_order_relaxed); known >> 8 == question) {
    blocks = static_cast<int>(known & 0xFF);
    return cudaSuccess;
  }
  const cudaError_t status = ask();
  if (status == cudaSuccess && blocks >> 8 == 0)
    place.store(question << 8 | static_cast<unsigned>(blocks), std::memory_order_relaxed);
  return status;
}

}  // namespace cudacompat::runtime
