#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "runtime/loaded_kernel.hpp"

// What nvcc's code has registered, by the address through which the host names it. All of it is
// safe to share, and to use before and after `main`.
namespace cudacompat::runtime {

using shared_context = std::shared_ptr<const load::context>;

/// The registry's lock guards what follows `number`, but for what has a lock of its own.
struct registered_fatbin : std::enable_shared_from_this<registered_fatbin> {
  registered_fatbin(const void* code, std::vector<const void*> relocatable, std::uint64_t number)
      : code(code, std::move(relocatable)), number(number) {}

  load::fatbin_module code;
  const std::uint64_t number;  ///< In the order of registration.
  std::vector<const void*> keys;
  std::vector<std::shared_ptr<const load::library>> exposed_libraries;
  /// By host function and device.
  std::map<std::pair<const void*, int>, std::vector<function_setting>> settings;

  struct managed_variable {
    void** pointer;  ///< Through which the host reaches it.
    const char* symbol;
    std::size_t size;
  };
  struct {
    std::vector<managed_variable> variables;  ///< Complete before anything is loaded.
    std::mutex mutex;
    /// Before driver 525, they die with this context, and then the code in the others is stale.
    shared_context holder;
    std::set<std::uint64_t> served_contexts, stale_contexts;
    std::string saved_values;  ///< From before a reset, until they have a holder again.
    bool is_used_by_host = false;
  } managed;
};

struct registered_symbol {
  registered_fatbin* owner;
  const char* name;
  const void* host_function;  ///< Null for a variable.
  std::size_t size;
};

/// Keeps its fatbin alive. That is null if there is no such symbol.
struct held_symbol : registered_symbol {
  std::shared_ptr<registered_fatbin> fatbin;
};

/// The driver is never called under its lock, since a library may register while it holds the
/// dynamic linker's.
class registry {
 public:
  static registry& only();

  /// Changes whenever a key may have lost its kernel.
  static inline std::atomic<std::uint64_t> removals{0};

  /// Reads nothing yet, and needs no driver.
  registered_fatbin* add_fatbin(const void* code, std::vector<const void*> relocatable);
  void add_symbol(const void* key, const registered_symbol& symbol);
  /// Makes `key` mean this alone.
  void replace_symbol(const void* key, const registered_symbol& symbol);
  /// Unloads it, unless the process is ending and other threads may still be using it.
  void remove_fatbin(registered_fatbin& ended);

  held_symbol find(const void* key);
  std::vector<std::shared_ptr<registered_fatbin>> fatbins();
  std::vector<const void*> host_functions();

  /// The thread's context, which is among `contexts` from then on.
  shared_context meet_context();
  /// Gives back what was loaded into contexts that have ended.
  void forget_dead_contexts();
  /// Makes the fatbin's kernels be looked for again, in every context.
  void forget_kernels_of(const registered_fatbin& fatbin);

  struct kernels_in_context {
    shared_context context;
    std::map<const void*, loaded_kernel> by_host_function;
    std::map<CUfunction, const void*> host_functions;
    bool has_loaded_any = false;
  };
  std::mutex mutex;
  std::map<std::uint64_t, kernels_in_context> contexts;

 private:
  const registered_symbol* first_with(const void* key) const;

  std::uint64_t added_ = 0;
  std::map<std::uint64_t, std::shared_ptr<registered_fatbin>> fatbins_;
  /// Each source that instantiates a template may register the same host function.
  std::unordered_multimap<const void*, registered_symbol> symbols_;
};

}  // namespace cudacompat::runtime
