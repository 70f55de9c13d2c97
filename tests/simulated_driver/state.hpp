#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>

#include "code.hpp"

namespace simulated {

struct module;

struct function {
  module* home;
  std::string name;
  int shared_limit = 48 << 10;
};

struct context;
struct library;

struct module {
  context* home;
  code loaded;
  std::map<std::string, function> functions = {};
  library* from = nullptr;
  std::string jit_options = {};
};

struct library {
  std::string image;
  std::string jit_options;
  std::map<std::string, std::vector<char>> managed = {};  ///< Shared by all contexts.
  std::map<unsigned long long, module*> by_context = {};
};

struct allocation {
  std::vector<char> bytes;
  unsigned long long id;
};

struct user_object {
  void* data;
  void (*end)(void*);
  unsigned references;
};

/// A destroyed context keeps its place, and the next one is made there, as often happens for real.
struct context {
  bool is_alive = false;
  bool is_primary = false;
  int device = 0;
  int retained = 0;
  context* beneath = nullptr;  ///< For a green context, the primary one.
  unsigned long long id = 0;
  std::list<module> modules;
  std::list<allocation> allocations;
  std::list<char> streams;
};

struct pending_copy {
  void* to;
  const void* from;
  std::size_t size;
};

struct machine {
  std::map<std::string, std::string> settings;
  std::vector<int> gpus;
  int version = 0;
  long started_in = 0;  ///< The process that called cuInit.
  int generation = 0;
  std::list<context> contexts;
  std::list<library> libraries;
  std::map<std::string, long> counts;
  int calls_until_fault = -1;
  int fault = 0;
  std::set<void*> capturing;
  std::vector<pending_copy> graph;
  std::vector<user_object*> graph_objects;
  std::string last_launch;

  int number(const std::string& setting, int otherwise = 0) const;
};

std::recursive_mutex& lock();
machine& state();
extern std::atomic<void (*)()> jit_hook;

/// This thread's stack of contexts.
std::vector<context*>& current_stack();

bool is_present(const char* entry_point, int since);

/// What every entry point does first: 0, or the result to return.
int enter(const char* entry_point, int since);

/// What a real driver would likely do with a handle that is not alive.
[[noreturn]] void crash(const char* why);

long process_id();

/// Into the buffer that these options of the JIT name, if they name one.
void write_log(const std::string& text, unsigned count, const int* options, void* const* values);

/// 0, and the live current context; or the result to return.
int current(context*& found);

}  // namespace simulated

#define SIMULATED_EXPORT(name, parameters, arguments) \
  extern "C" int name parameters { return entered_##name arguments; }

// On Linux, a later entry point that is missing is so for dlsym too. Elsewhere, calling it crashes.
#ifdef _WIN32
#define SIMULATED_EXPORT_SINCE(name, since, parameters, arguments) \
  SIMULATED_EXPORT(name, parameters, arguments)
#else
#define SIMULATED_EXPORT_SINCE(name, since, parameters, arguments)         \
  extern "C" auto resolve_##name() -> decltype(&entered_##name) {          \
    return simulated::is_present(#name, since) ? entered_##name : nullptr; \
  }                                                                        \
  extern "C" int name parameters __attribute__((ifunc("resolve_" #name)));
#endif

#define SIMULATED_ENTER(name, since, parameters, arguments) \
  static int body_##name parameters;                        \
  static int entered_##name parameters {                    \
    const std::lock_guard guard(simulated::lock());         \
    const int early = simulated::enter(#name, since);       \
    return early != 0 ? early : body_##name arguments;      \
  }

/// Each defines an entry point, whose body runs under the lock unless a fault comes first.
#define ENTRY_POINT(name, parameters, arguments)  \
  SIMULATED_ENTER(name, 0, parameters, arguments) \
  SIMULATED_EXPORT(name, parameters, arguments)   \
  static int body_##name parameters

#define LATER_ENTRY_POINT(name, since, parameters, arguments) \
  SIMULATED_ENTER(name, since, parameters, arguments)         \
  SIMULATED_EXPORT_SINCE(name, since, parameters, arguments)  \
  static int body_##name parameters
