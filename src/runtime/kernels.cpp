#include "runtime/kernels.hpp"

#include <algorithm>

#include "common/failure.hpp"
#include "runtime/call.hpp"
#include "runtime/contexts.hpp"
#include "runtime/variables.hpp"
#include "system/process.hpp"

namespace cudacompat::runtime {

loaded_kernel* load_kernel(const void* key) {
  start(needs::context);
  registry& all = registry::only();
  const held_symbol symbol = all.find(key);
  if (symbol.host_function == nullptr) return nullptr;
  const shared_context where = all.meet_context();
  std::unique_lock lock(all.mutex);
  registry::kernels_in_context& loaded = all.contexts.at(where->id);
  if (const auto known = loaded.by_host_function.find(symbol.host_function);
      known != loaded.by_host_function.end())
    return &known->second;
  const auto set = symbol.fatbin->settings.find({symbol.host_function, where->gpu.ordinal});
  const auto settings =
      set != symbol.fatbin->settings.end() ? set->second : std::vector<function_setting>();
  const bool is_first = !std::exchange(loaded.has_loaded_any, true);
  lock.unlock();

  // For programs whose kernels wait for each other, since a load waits for those that are running.
  if (is_first && system::environment("CUDA_MODULE_LOADING") == "EAGER") {
    for (const void* each : all.host_functions()) ignoring_failure([&] { load_kernel(each); });
  }
  prepare_managed_variables(*symbol.fatbin, where);
  const load::fatbin_module::found_kernel found = symbol.fatbin->code.kernel(where, symbol.name);
  for (const function_setting& each : settings) each.apply_to(as<CUfunction>(found.function));
  lock.lock();
  loaded_kernel& kernel =
      loaded.by_host_function.try_emplace(symbol.host_function, found, *where).first->second;
  loaded.host_functions[kernel.function()] = symbol.host_function;
  return &kernel;
}

cudaKernel_t kernel_handle(const void* host_function) {
  loaded_kernel* kernel = find_kernel(host_function);
  require(kernel != nullptr, cudaErrorInvalidDeviceFunction);
  const std::shared_ptr<const load::library>& library = kernel->code.its_library;
  if (!library) return as<cudaKernel_t>(host_function);
  registry& all = registry::only();
  const held_symbol symbol = all.find(host_function);
  cudaKernel_t handle = nullptr;
  check(CU(cuLibraryGetKernel)(&handle, library->handle(), symbol.name));
  kernel->expose_kernel();
  if (all.find(handle).fatbin) return handle;
  all.replace_symbol(handle, symbol);
  const std::lock_guard lock(all.mutex);
  symbol.fatbin->exposed_libraries.push_back(library);  // A handle outlives its context.
  return handle;
}

cudaError_t set_for_device(const void* key, function_setting setting) {
  loaded_kernel& kernel = *find_kernel(key);
  if (const cudaError_t status = kernel.change(setting)) return status;
  const held_symbol symbol = registry::only().find(key);
  const std::lock_guard lock(registry::only().mutex);
  std::vector<function_setting>& settings =
      symbol.fatbin->settings[{symbol.host_function, kernel.device}];
  const auto is_same = [&](const function_setting& each) {
    return each.attribute == setting.attribute;
  };
  std::erase_if(settings, is_same);
  settings.push_back(setting);
  return cudaSuccess;
}

const char* kernel_symbol(const void* key) {
  const held_symbol symbol = registry::only().find(key);
  return symbol.host_function != nullptr ? symbol.name : nullptr;
}

const void* host_function_of(CUfunction function) {
  registry& all = registry::only();
  all.forget_dead_contexts();  // Their handles may have been given out again.
  const std::lock_guard lock(all.mutex);
  for (const auto& [id, loaded] : all.contexts) {
    if (const auto found = loaded.host_functions.find(function);
        found != loaded.host_functions.end())
      return found->second;
  }
  return nullptr;
}

}  // namespace cudacompat::runtime
