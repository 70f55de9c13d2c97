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

}  // namespace cudacompat::runtime
