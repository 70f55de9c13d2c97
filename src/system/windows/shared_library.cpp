#include "system/shared_library.hpp"

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "system/windows/win32.hpp"

// It needs the declarations of windows.h.
#include <psapi.h>

namespace cudacompat::system {
namespace {

HMODULE load(const std::filesystem::path& name, DWORD where, std::string& problem) {
  DWORD mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);  // No dialog box for a damaged DLL.
  HMODULE module =
      LoadLibraryExW(std::filesystem::path(name).make_preferred().c_str(), nullptr, where);
  const int error = last_error();
  SetThreadErrorMode(mode, nullptr);
  if (module == nullptr)
    problem = cat(utf8(name), ": ", trim(std::system_category().message(error)));
  SetLastError(error);
  return module;
}

}  // namespace

shared_library shared_library::open(const std::filesystem::path& name, std::string& problem) {
  shared_library library;
  library.handle_ = load(name,
                         LOAD_LIBRARY_SEARCH_DEFAULT_DIRS |
                             (name.is_absolute() ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0),
                         problem);
  return library;
}

shared_library shared_library::open_driver(std::string& problem) {
  shared_library driver;
  driver.handle_ = load("nvcuda.dll", LOAD_LIBRARY_SEARCH_SYSTEM32, problem);
  if (!driver && last_error() == ERROR_MOD_NOT_FOUND) problem.clear();
  return driver;
}

// A DLL is known by its file's name, and NVRTC asks for its builtins by theirs.
shared_library shared_library::open_as(const std::filesystem::path& file,
                                       const std::string& /*alias*/, std::string& problem) {
  return open(file, problem);
}

void* shared_library::symbol(const char* name) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

std::filesystem::path shared_library::path() const {
  return file_of(static_cast<HMODULE>(handle_));
}

std::vector<std::filesystem::path> loaded_libraries() {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  K32EnumProcessModules(GetCurrentProcess(), modules.data(),
                        static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
  std::vector<std::filesystem::path> files;
  files.reserve(modules.size());
  for (HMODULE module : modules) files.push_back(file_of(module));
  return files;
}

}  // namespace cudacompat::system
