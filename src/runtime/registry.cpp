#include "runtime/registry.hpp"

#include <cstdlib>
#include <map>
#include <unordered_map>

#include "common/failure.hpp"
#include "common/immortal.hpp"
#include "runtime/call.hpp"
#include "runtime/contexts.hpp"
#include "system/process.hpp"

namespace cudacompat::runtime {

struct registered_fatbin : std::enable_shared_from_this<registered_fatbin> {
  struct managed_variable {
    void** pointer;
    const char* symbol;
    std::size_t size;
  };

  registered_fatbin(const void* code, std::vector<const void*> relocatable, std::uint64_t number)
      : code(code, std::move(relocatable)), number(number) {}

  load::fatbin_module code;
  const std::uint64_t number;  ///< In the order of registration.
  std::vector<const void*> keys;
  std::vector<managed_variable> managed;
  /// Set if its `__managed__` variables are bound, and die with this context.
  std::shared_ptr<const load::context> managed_context;
  std::atomic<bool> is_in_use{false};
  std::vector<std::shared_ptr<const load::library>> exposed_libraries;
  /// By host function and device.
  std::map<std::pair<const void*, int>, std::map<std::optional<cudaFuncAttribute>, int>> settings;
};

namespace {

using shared_context = std::shared_ptr<const load::context>;
using shared_fatbin = std::shared_ptr<registered_fatbin>;

struct registered_symbol {
  registered_fatbin* owner;
  const char* name;
  const void* host_function;  ///< Null for a variable.
  std::size_t size;
};

struct kernels_in_context {
  shared_context context;
  std::unordered_map<const void*, loaded_kernel> by_host_function;
  std::unordered_map<CUfunction, const void*> host_functions;
};

/// The driver is never called under its lock, since a library may register while it holds the
/// dynamic linker's.
struct registry {
  std::mutex mutex;
  std::uint64_t added = 0;
  std::map<std::uint64_t, shared_fatbin> fatbins;
  /// Each source that instantiates a template may register the same host function.
  std::unordered_multimap<const void*, registered_symbol> symbols;
  std::map<std::uint64_t, kernels_in_context> contexts;

  void add(const void* key, const registered_symbol& symbol) {
    symbol.owner->keys.push_back(key);
    symbols.emplace(key, symbol);
  }

  const registered_symbol* find(const void* key) const {
    const registered_symbol* first = nullptr;
    for (auto [each, end] = symbols.equal_range(key); each != end; ++each) {
      if (first == nullptr || each->second.owner->number < first->owner->number)
        first = &each->second;
    }
    return first;
  }

  /// Makes `key` another name for what `symbol` describes.
  void add_alias(const void* key, const registered_symbol& symbol) {
    const std::lock_guard lock(mutex);
    if (find(key) == nullptr) add(key, symbol);
  }
};

/// Changes whenever a key may have changed its meaning.
std::atomic<std::uint64_t> removals{0};
std::atomic<bool> is_ending{false};

/// Keeps its fatbin alive.
struct held_symbol : registered_symbol {
  shared_fatbin fatbin;
};

/// Its fatbin is null if the key is not registered.
held_symbol look_up(const void* key) {
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const registered_symbol* found = all.find(key);
  return found != nullptr ? held_symbol{*found, found->owner->shared_from_this()} : held_symbol{};
}

std::vector<shared_fatbin> all_fatbins() {
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  std::vector<shared_fatbin> fatbins;
  fatbins.reserve(all.fatbins.size());
  for (const auto& each : all.fatbins) fatbins.push_back(each.second);
  return fatbins;
}

void forget_registry() {
  if (!system::driver::is_forked()) immortal<registry>().~registry();
}

load::fatbin_module& code_of(registered_fatbin& fatbin) {
  // Exit handlers run in reverse, so this one comes before that by which nvcc unregisters it.
  if (!fatbin.is_in_use.exchange(true)) {
    std::atexit([] { is_ending = true; });
    system::on_unload(forget_registry);
  }
  return fatbin.code;
}

void forget_dead_contexts() {
  auto& all = immortal<registry>();
  std::vector<shared_context> known;
  std::unique_lock lock(all.mutex);
  known.reserve(all.contexts.size());
  for (const auto& each : all.contexts) known.push_back(each.second.context);
  lock.unlock();
  bool has_found_any = false;
  for (const shared_context& each : known) {
    if (!each->is_gone()) continue;
    lock.lock();
    const auto dead = all.contexts.extract(each->id);
    lock.unlock();
    has_found_any = true;
  }
  if (!has_found_any) return;
  for (const shared_fatbin& each : all_fatbins()) each->code.forget_dead_contexts();
}

loaded_kernel* load_kernel(const void* key);

/// For programs whose kernels wait for each other, since a load waits for those that are running.
void load_every_kernel() {
  auto& all = immortal<registry>();
  std::vector<const void*> keys;
  std::unique_lock lock(all.mutex);
  for (const auto& [key, symbol] : all.symbols) keys.push_back(symbol.host_function);
  lock.unlock();
  // One that cannot load says so when it is used.
  for (const void* key : keys) ignoring_failure([&] { load_kernel(key); });
}

/// The current one, which the registry knows from then on.
shared_context meet_context() {
  shared_context current = load::context::current();
  auto& all = immortal<registry>();
  std::unique_lock lock(all.mutex);
  const bool is_new =
      all.contexts.try_emplace(current->id, kernels_in_context{current, {}, {}}).second;
  lock.unlock();
  if (is_new) forget_dead_contexts();
  if (is_new && system::environment("CUDA_MODULE_LOADING") == "EAGER") load_every_kernel();
  return current;
}

loaded_kernel* load_kernel(const void* key) {
  const held_symbol symbol = look_up(key);
  if (symbol.host_function == nullptr) return nullptr;
  const shared_context where = meet_context();
  auto& all = immortal<registry>();
  std::unique_lock lock(all.mutex);
  auto* kernels = &all.contexts.at(where->id).by_host_function;
  if (const auto known = kernels->find(symbol.host_function); known != kernels->end())
    return &known->second;
  const auto set = symbol.fatbin->settings.find({symbol.host_function, where->gpu.ordinal});
  const auto settings =
      set != symbol.fatbin->settings.end() ? set->second : decltype(set->second)();
  lock.unlock();

  const load::fatbin_module::found_kernel found =
      code_of(*symbol.fatbin).kernel(where, symbol.name);
  for (const auto& [attribute, value] : settings)
    function_setting{attribute, value}.apply_to(as<CUfunction>(found.function));
  lock.lock();
  kernels_in_context& loaded = all.contexts.at(where->id);
  loaded_kernel& kernel =
      loaded.by_host_function.try_emplace(symbol.host_function, found, *where).first->second;
  loaded.host_functions[kernel.function()] = symbol.host_function;
  return &kernel;
}

}  // namespace

registered_fatbin* add_fatbin(const void* code, std::vector<const void*> relocatable) {
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const auto added = std::make_shared<registered_fatbin>(code, std::move(relocatable), ++all.added);
  return all.fatbins.emplace(added->number, added).first->second.get();
}

void add_kernel(registered_fatbin& owner, const void* host_function, const char* symbol) {
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  all.add(host_function, {&owner, symbol, host_function, 0});
}

void add_variable(registered_fatbin& owner, const void* shadow, const char* symbol,
                  std::size_t size) {
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  all.add(shadow, {&owner, symbol, nullptr, size});
}

void add_managed_variable(registered_fatbin& owner, void** pointer, const char* symbol,
                          std::size_t size) {
  owner.code.note_managed_variable();
  owner.managed.push_back({pointer, symbol, size});
}

void remove_fatbin(registered_fatbin* ended) {
  // A DLL is unloaded under the loader's lock, where the driver must not be called.
  const bool may_unload = !system::is_windows;
  if (is_ending || system::driver::is_forked()) return;
  // These go after the lock, since they call the driver.
  shared_fatbin held = ended->shared_from_this();
  std::vector<decltype(kernels_in_context::by_host_function)::node_type> kernels;

  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  for (const void* key : ended->keys) {
    const bool has_served = all.find(key) != nullptr && all.find(key)->owner == ended;
    for (auto [each, end] = all.symbols.equal_range(key); each != end;)
      each = each->second.owner == ended ? all.symbols.erase(each) : std::next(each);
    for (auto& [id, loaded] : all.contexts) {
      if (!has_served || loaded.by_host_function.count(key) == 0) continue;
      loaded.host_functions.erase(
          kernels.emplace_back(loaded.by_host_function.extract(key)).mapped().function());
    }
  }
  ++removals;
  if (may_unload || !ended->is_in_use) all.fatbins.erase(ended->number);
  if (all.fatbins.empty()) decltype(all.symbols)().swap(all.symbols);
}

void bind_managed_variables(registered_fatbin& owner) {
  if (owner.managed.empty()) return;
  const shared_context where = meet_context();
  auto& all = immortal<registry>();
  for (const registered_fatbin::managed_variable& each : owner.managed) {
    void* address = system::pointer_to(code_of(owner).variable(where, each.symbol));
    all.add_alias(address, {&owner, each.symbol, nullptr, each.size});
    const std::lock_guard lock(all.mutex);
    if (*each.pointer != address) *each.pointer = address;
    if (!owner.managed_context && !load::library::is_offered_by(where->cuda))
      owner.managed_context = where;
  }
}

loaded_kernel* find_kernel(const void* key) {
  struct remembered {
    const void* key;
    std::uint64_t context;
    std::uint64_t removals;
    loaded_kernel* kernel;
  };
  constexpr std::size_t remembered_count = 64;
  static thread_local remembered recent[remembered_count];

  remembered& place =
      recent[detail::mix(0, reinterpret_cast<std::uintptr_t>(key)) % remembered_count];
  const std::uint64_t removed = removals.load(std::memory_order_relaxed);
  unsigned long long context = 0;
  const bool has_id =
      detail::query_context_id.load(std::memory_order_acquire)(nullptr, &context) == 0;
  if (has_id && place.key == key && place.context == context && place.removals == removed &&
      place.kernel != nullptr)
    return place.kernel;

  start(needs::context);
  loaded_kernel* kernel = load_kernel(key);
  if (has_id) place = {key, context, removed, kernel};
  return kernel;
}

cudaKernel_t kernel_handle(const void* host_function) {
  loaded_kernel* kernel = find_kernel(host_function);
  require(kernel != nullptr, cudaErrorInvalidDeviceFunction);
  const std::shared_ptr<const load::library>& library = kernel->code.its_library;
  if (!library) return as<cudaKernel_t>(host_function);
  const held_symbol symbol = look_up(host_function);
  cudaKernel_t handle = nullptr;
  check(CU(cuLibraryGetKernel)(&handle, library->handle(), symbol.name));
  kernel->note_exposed();
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  if (all.find(handle) == nullptr) {
    all.add(handle, symbol);
    symbol.fatbin->exposed_libraries.push_back(library);  // A handle outlives its context.
  }
  return handle;
}

cudaError_t set_for_device(const void* key, function_setting setting) {
  loaded_kernel& kernel = *find_kernel(key);
  if (const cudaError_t status = setting.apply_to(kernel.function())) return status;
  kernel.note_changed_attributes();
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const registered_symbol& symbol = *all.find(key);
  symbol.owner->settings[{symbol.host_function, kernel.device}][setting.attribute] = setting.value;
  return cudaSuccess;
}

const char* kernel_symbol(const void* key) {
  const held_symbol symbol = look_up(key);
  return symbol.host_function != nullptr ? symbol.name : nullptr;
}

const void* host_function_of(CUfunction function) {
  forget_dead_contexts();  // Their handles may have been given out again.
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  for (const auto& [id, loaded] : all.contexts) {
    if (const auto found = loaded.host_functions.find(function);
        found != loaded.host_functions.end())
      return found->second;
  }
  return nullptr;
}

device_variable find_variable(const void* key) {
  const held_symbol symbol = look_up(key);
  require(symbol.fatbin && symbol.host_function == nullptr, cudaErrorInvalidSymbol);
  start(needs::context);
  return {system::pointer_to(code_of(*symbol.fatbin).variable(meet_context(), symbol.name)),
          symbol.size};
}

void reset_code(void (*reset)()) {
  // Before 12.0, only a context can hold managed variables, so they move to the next one.
  std::vector<std::pair<shared_fatbin, std::vector<std::string>>> moving;
  for (const shared_fatbin& fatbin : all_fatbins()) {
    const shared_context holder = fatbin->managed_context;
    if (!holder || holder->handle != current_context() || holder->is_gone()) continue;
    std::vector<std::string>& values =
        moving.emplace_back(fatbin, std::vector<std::string>()).second;
    if (CU(cuCtxSynchronize)() != cudaSuccess) continue;
    for (const auto& each : fatbin->managed)
      values.emplace_back(static_cast<const char*>(*each.pointer), each.size);
  }
  reset();
  forget_dead_contexts();
  for (const auto& [fatbin, values] : moving) {
    start(needs::context);
    fatbin->managed_context = nullptr;
    bind_managed_variables(*fatbin);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i].copy(static_cast<char*>(*fatbin->managed[i].pointer), values[i].size());
  }
}

}  // namespace cudacompat::runtime
