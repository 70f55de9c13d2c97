#include <cstring>
#include <sstream>

#include "control.hpp"
#include "state.hpp"

namespace {

using simulated::context;
using simulated::function;
using simulated::library;
using simulated::state;

simulated::module& live_module(const void* handle) {
  for (context& home : state().contexts) {
    for (simulated::module& each : home.modules) {
      if (&each == handle) return each;
    }
  }
  simulated::crash("a module that is not loaded was used");
}

function& live_function(const void* handle) {
  for (context& home : state().contexts) {
    for (simulated::module& module : home.modules) {
      for (auto& each : module.functions) {
        if (&each.second == handle) return each.second;
      }
    }
  }
  simulated::crash("a function that is not loaded was used");
}

void unload(const simulated::module& ended) {
  ended.home->modules.remove_if([&](const simulated::module& each) { return &each == &ended; });
}

int load(void** handle, const void* image) {
  context* home = nullptr;
  if (const int status = simulated::current(home)) return status;
  simulated::code loaded;
  const int status = simulated::accept(image, state().version, state().gpus[home->device], loaded);
  if (void (*hook)() = simulated::jit_hook; hook != nullptr && loaded.is_ptx) {
    simulated::lock().unlock();
    hook();
    simulated::lock().lock();
  }
  ++state().counts["loads"];
  if (loaded.is_ptx && state().number("jit") != 0) return state().number("jit");
  if (status != 0) return status;
  if (state().settings.contains("refuse") && state().settings["refuse"] == loaded.target())
    return 200;
  *handle = &home->modules.emplace_back(simulated::module{home, std::move(loaded)});
  return 0;
}

/// "0=64 34=2": the number and value of each, but for the log's.
std::string describe(unsigned count, const int* options, void* const* values) {
  std::string text;
  for (unsigned i = 0; i < count; ++i) {
    if (options[i] == 5 || options[i] == 6) continue;
    text += std::to_string(options[i]) + '=' +
            std::to_string(reinterpret_cast<std::uintptr_t>(values[i])) + ' ';
  }
  return text;
}

std::vector<char>* variable_in(simulated::module& module, const char* name) {
  const auto found = module.loaded.variables.find(name);
  if (found == module.loaded.variables.end()) return nullptr;
  if (module.from == nullptr || !module.loaded.managed.contains(name)) return &found->second;
  return &module.from->managed.insert(*found).first->second;
}

/// CUlaunchConfig.
struct launch_config {
  unsigned grid[3], block[3], shared;
  void* stream;
  struct attribute {
    int id;
    alignas(8) unsigned value[16];
  }* attributes;
  unsigned attribute_count;
};

int launch(const void* handle, const launch_config& config, const char* manner) {
  context* home = nullptr;
  const function& kernel = live_function(handle);
  if (const int status = simulated::current(home)) return status;
  if (kernel.home->home != home) return 400;
  if (config.grid[0] == 0 || config.grid[0] > 0x7FFFFFFF || config.block[0] > 1024 ||
      config.shared > static_cast<unsigned>(kernel.shared_limit)) {
    return 1;
  }
  std::ostringstream text;
  text << kernel.name << ' ' << kernel.home->loaded.target() << " grid=" << config.grid[0] << ','
       << config.grid[1] << ',' << config.grid[2] << " block=" << config.block[0] << ','
       << config.block[1] << ',' << config.block[2] << " shared=" << config.shared
       << " stream=" << reinterpret_cast<std::uintptr_t>(config.stream) << manner;
  for (unsigned i = 0; i < config.attribute_count; ++i) {
    const auto& attribute = config.attributes[i];
    text << (attribute.id == 4   ? " cluster=" + std::to_string(attribute.value[0])
             : attribute.id == 2 ? " cooperative"
             : attribute.id == 6 ? " overlapping"
                                 : " ?");
  }
  state().last_launch = text.str();
  ++state().counts["launches"];
  return 0;
}

}  // namespace

ENTRY_POINT(cuModuleLoadDataEx,
            (void** module, const void* image, unsigned count, int* options, void** values),
            (module, image, count, options, values)) {
  const int status = load(module, image);
  if (status == 0) live_module(*module).jit_options = describe(count, options, values);
  if (status == 218) {
    simulated::code refused;
    simulated::accept(image, state().version, 999, refused);
    simulated::write_log(refused.complaint(), count, options, values);
  }
  return status;
}

ENTRY_POINT(cuModuleUnload, (void* module), (module)) {
  unload(live_module(module));
  return 0;
}

LATER_ENTRY_POINT(cuModuleGetLoadingMode, 11070, (int* mode), (mode)) {
  *mode = state().number("eager") != 0 ? 1 : 2;
  return 0;
}

LATER_ENTRY_POINT(cuLibraryLoadData, 12000,
                  (void** handle, const char* image, int* options, void** values, unsigned count),
                  (handle, image, options, values, count)) {
  *handle = &state().libraries.emplace_back(
      library{{image, simulated::size_of(image)}, describe(count, options, values)});
  return 0;
}

LATER_ENTRY_POINT(cuLibraryGetModule, 12000, (void** module, library* from), (module, from)) {
  if (const int status = load(module, from->image.c_str())) return status;
  simulated::module& made = live_module(*module);
  if (!from->by_context.emplace(made.home->id, &made).second) {  // One for each context.
    *module = from->by_context[made.home->id];
    unload(made);
    return 0;
  }
  made.from = from;
  made.jit_options = from->jit_options;
  return 0;
}

LATER_ENTRY_POINT(cuLibraryUnload, 12000, (library * ended), (ended)) {
  for (const auto& each : ended->by_context) unload(*each.second);
  state().libraries.remove_if([&](const library& each) { return &each == ended; });
  return 0;
}

LATER_ENTRY_POINT(cuKernelGetFunction, 12000, (void** found, void* kernel), (found, kernel)) {
  *found = nullptr;
  return kernel != nullptr ? 400 : 1;  // It hands out no kernels.
}

ENTRY_POINT(cuModuleGetFunction, (void** found, void* handle, const char* name),
            (found, handle, name)) {
  simulated::module& module = live_module(handle);
  if (!module.loaded.is_opaque && !module.loaded.kernels.contains(name)) return 500;
  *found = &module.functions.emplace(name, function{&module, name}).first->second;
  return 0;
}

ENTRY_POINT(cuModuleGetGlobal_v2,
            (void** address, std::size_t* size, void* handle, const char* name),
            (address, size, handle, name)) {
  std::vector<char>* found = variable_in(live_module(handle), name);
  if (found == nullptr) return 500;
  *address = found->data();
  *size = found->size();
  return 0;
}

ENTRY_POINT(cuFuncGetAttribute, (int* value, int attribute, void* handle),
            (value, attribute, handle)) {
  *value = attribute == 8 ? live_function(handle).shared_limit : 0;
  return 0;
}

LATER_ENTRY_POINT(cuFuncSetAttribute, 9000, (void* handle, int attribute, int value),
                  (handle, attribute, value)) {
  if (attribute == 8) live_function(handle).shared_limit = value;
  return 0;
}

ENTRY_POINT(cuLaunchKernel,
            (void* handle, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
             unsigned bz, unsigned shared, void* stream, void** arguments, void** extra),
            (handle, gx, gy, gz, bx, by, bz, shared, stream, arguments, extra)) {
  if (arguments != nullptr && extra != nullptr) return 1;
  return launch(handle, {{gx, gy, gz}, {bx, by, bz}, shared, stream, nullptr, 0}, "");
}

LATER_ENTRY_POINT(cuLaunchCooperativeKernel, 9000,
                  (void* handle, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                   unsigned bz, unsigned shared, void* stream),
                  (handle, gx, gy, gz, bx, by, bz, shared, stream)) {
  return launch(handle, {{gx, gy, gz}, {bx, by, bz}, shared, stream, nullptr, 0}, " cooperative");
}

LATER_ENTRY_POINT(cuLaunchKernelEx, 11080, (const launch_config* config, void* handle),
                  (config, handle)) {
  return launch(handle, *config, "");
}

void* simulated_variable(void* function, const char* symbol) {
  const std::lock_guard guard(simulated::lock());
  std::vector<char>* found = variable_in(*live_function(function).home, symbol);
  return found != nullptr ? found->data() : nullptr;
}

const char* simulated_code(void* function) {
  const std::lock_guard guard(simulated::lock());
  return live_function(function).home->loaded.text.c_str();
}

const char* simulated_jit_options(void* function) {
  const std::lock_guard guard(simulated::lock());
  const simulated::module& module = *live_function(function).home;
  static std::string text;
  return (text = module.jit_options + module.loaded.ptxas_options).c_str();
}
