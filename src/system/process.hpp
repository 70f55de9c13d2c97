#pragma once

#include <filesystem>
#include <string>

namespace cudacompat::system {

#ifdef _WIN32
inline constexpr bool is_windows = true;
#else
inline constexpr bool is_windows = false;
#endif

/// UTF-8. Empty if it is not set, and always in a setuid process.
std::string environment(const char* name);

/// Empty if it cannot be told.
std::filesystem::path executable_path();

/// A path that opens the running program, even if its file has been replaced.
std::filesystem::path executable_file();

/// The cores that this process may use, by its affinity and its container's quota.
unsigned usable_cores();

/// If called on the main thread of a program that holds this code itself, `handler` runs when that
/// thread ends the process, before all exit handlers and static destructors.
void at_main_thread_exit(void (*handler)());

/// Whether this process was made by a fork, and has started no program since.
bool is_forked_child();

/// `handler` runs in the child of every later fork.
void on_fork(void (*handler)());

/// `handler` runs when the shared library that holds this code is unloaded, after its static
/// destructors and after the handlers that came later. It does not run at exit, when other threads
/// may still be at work.
void on_unload(void (*handler)());

/// Whether this thread is running a library's constructors or destructors for the dynamic linker,
/// whose lock another thread would need for its first call into the driver.
bool is_within_loader();

/// Whether this thread is ending the process. On Windows that cannot be told.
bool is_within_exit();

/// Keeps the shared library that holds this code from ever being unloaded.
void stay_loaded();

/// A damaged driver can crash in `cuInit`. Built with MSVC, that gives `on_crash` instead.
int call_guarded(int (*function)(unsigned), unsigned argument, int on_crash);

}  // namespace cudacompat::system
