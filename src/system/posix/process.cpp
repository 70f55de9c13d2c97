#include "system/process.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <unwind.h>
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <ranges>

#include "common/text.hpp"
#include "system/file.hpp"

namespace cudacompat::system {
namespace {

std::atomic<void (*)()> unload_handlers[8];  // One for each layer that has state.

/// Whether `matches(start of the function)` holds for any frame of this thread's stack.
template <class Predicate>
bool has_frame(Predicate matches) {
  struct search {
    Predicate matches;
    bool is_found;
  } state{matches, false};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* erased) {
        auto& self = *static_cast<search*>(erased);
        self.is_found = self.matches(_Unwind_GetRegionStart(frame));
        return self.is_found ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &state);
  return state.is_found;
}

template <class Function>
bool is_within(Function* function) {
  return has_frame(
      [=](std::uintptr_t start) { return start == reinterpret_cast<std::uintptr_t>(function); });
}

__attribute__((destructor(101))) void after_static_destructors() {
  if (unload_handlers[0].load() == nullptr) return;
  // A sanitizer puts a jump in front of the C library's, which leaves no frame.
  if (!is_within(dlclose) && !is_within(dlsym(RTLD_NEXT, "dlclose"))) return;
  for (const auto& each : unload_handlers | std::views::reverse) {
    if (void (*handler)() = each.load()) handler();
  }
}

/// Rounded up; 0 if there is no quota.
int container_cores() {
  const std::string limit = read_text_if_present("/sys/fs/cgroup/cpu.max");
  std::string_view rest = limit;
  const int quota = take_number(rest);
  rest = trim(rest);
  const int period = take_number(rest);
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

}  // namespace

std::string environment(const char* name) {
  const char* value = secure_getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path executable_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink(executable_file(), ignored);
}

std::filesystem::path executable_file() { return "/proc/self/exe"; }

unsigned usable_cores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  static const int quota = container_cores();
  return static_cast<unsigned>(std::max(1, quota > 0 ? std::min(cores, quota) : cores));
}

void at_main_thread_exit(void (*handler)()) {
  struct guard {
    void (*handler)();
    ~guard() { handler(); }
  };
  // A thread-local with a destructor would keep a plug-in from ever being unloaded.
  Dl_info self{};
  link_map* object = nullptr;
  dladdr1(&unload_handlers, &self, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  const bool is_in_program = object != nullptr && object->l_prev == nullptr;
  if (is_in_program && syscall(SYS_gettid) == getpid()) thread_local const guard at_exit{handler};
}

void on_fork(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

void on_unload(void (*handler)()) {
  for (std::atomic<void (*)()>& place : unload_handlers) {
    void (*earlier)() = nullptr;
    if (place.compare_exchange_strong(earlier, handler) || earlier == handler) return;
  }
}

bool is_within_loader() {
  static const auto loader = [] {
    std::pair<std::uintptr_t, std::uintptr_t> range{_r_debug.r_ldbase, 0};
    dl_iterate_phdr(
        [](dl_phdr_info* object, std::size_t, void* out) {
          auto& [base, size] = *static_cast<decltype(range)*>(out);
          for (int i = 0; object->dlpi_addr == base && i < object->dlpi_phnum; ++i)
            size = std::max<std::uintptr_t>(
                size, object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz);
          return 0;
        },
        &range);
    return range;
  }();
  return has_frame([](std::uintptr_t start) { return start - loader.first < loader.second; });
}

bool is_forked_child() {
  constexpr std::size_t flags_field = 6;  // After the name, which may hold spaces.
  constexpr int forked_without_exec = 0x40;
  const std::string status = read_text_if_present("/proc/self/stat");
  auto fields = split(std::string_view(status).substr(status.rfind(')') + 1), " ");
  return fields.size() > flags_field &&
         (std::max(take_number(fields[flags_field]), 0) & forked_without_exec) != 0;
}

bool is_within_exit() { return is_within(std::exit); }

void stay_loaded() {
  Dl_info self{};
  if (dladdr(&unload_handlers, &self) != 0)
    dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

int call_guarded(int (*function)(unsigned), unsigned argument, int /*on_crash*/) {
  return function(argument);
}

}  // namespace cudacompat::system
