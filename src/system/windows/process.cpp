#include "system/process.hpp"

#include <algorithm>
#include <bitset>

#include "common/utf8.hpp"
#include "system/windows/win32.hpp"

namespace cudacompat::system {

std::string environment(const char* name) {
  const std::filesystem::path wide_name = utf8_path(name);
  std::wstring value(GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0), L'\0');
  value.resize(
      GetEnvironmentVariableW(wide_name.c_str(), value.data(), static_cast<DWORD>(value.size())));
  return utf8(std::filesystem::path(value));
}

std::filesystem::path executable_path() { return file_of(nullptr); }

std::filesystem::path executable_file() { return executable_path(); }

unsigned usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  return std::max(1U, static_cast<unsigned>(std::bitset<64>(allowed).count()));
}

// A program's exit handlers all run before any DLL's statics go, so they are early enough here.
void at_main_thread_exit(void (* /*handler*/)()) {}

void on_fork(void (* /*handler*/)()) {}

// A DLL is unloaded under the loader's lock, where the driver must not be called. Its modules stay
// until their context ends.
void on_unload(void (* /*handler*/)()) {}

bool is_within_loader() {
  const auto ask = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlIsThreadWithinLoaderCallout");
  return ask != nullptr &&
         reinterpret_cast<BOOLEAN(NTAPI*)()>(reinterpret_cast<void (*)()>(ask))() != 0;
}

bool is_forked_child() { return false; }

bool is_within_exit() { return false; }

void stay_loaded() {
  static const wchar_t in_this_module = 0;
  HMODULE pinned = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     &in_this_module, &pinned);
}

int call_guarded(int (*function)(unsigned), unsigned argument, int on_crash) {
#ifdef _MSC_VER
  __try {
    return function(argument);
  } __except (GetExceptionCode() == EXCEPTION_ACCESS_VIOLATION ? EXCEPTION_EXECUTE_HANDLER
                                                               : EXCEPTION_CONTINUE_SEARCH) {
    return on_crash;
  }
#else
  static_cast<void>(on_crash);
  return function(argument);
#endif
}

}  // namespace cudacompat::system
