// Preloaded, it makes one file-system call fail: number FAIL_CALL, counted from the
// first that touches the cache. With KILL_AT_WRITE it ends the process in the middle of a write.
#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

namespace {

bool is_armed = false;

bool is_due(const char* path = nullptr) {
  static int left = std::getenv("FAIL_CALL") != nullptr
                        ? static_cast<int>(std::strtol(std::getenv("FAIL_CALL"), nullptr, 10))
                        : -1;
  is_armed |= path != nullptr && std::strstr(path, "/cache") != nullptr;
  if (!is_armed || left-- != 0) return false;
  constexpr char note[] = "fault injected\n";
  if (reinterpret_cast<decltype(&write)>(dlsym(RTLD_NEXT, "write"))(2, note, sizeof note - 1) < 0)
    std::abort();
  errno = ENOSPC;
  return true;
}

template <class Result, class... Arguments>
Result unless(bool fails, const char* name, Arguments... arguments) {
  return fails ? -1
               : reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
int open(const char* path, int flags, int mode) {
  return unless<int>(is_due(path), "open", path, flags, mode);
}
int mkdir(const char* path, unsigned mode) {
  return unless<int>(is_due(path), "mkdir", path, mode);
}
int stat(const char* path, void* out) { return unless<int>(is_due(path), "stat", path, out); }
int fstat(int file, void* out) { return unless<int>(is_due(), "fstat", file, out); }
int flock(int file, int options) { return unless<int>(is_due(), "flock", file, options); }
int rename(const char* from, const char* to) {
  return unless<int>(is_due(from), "rename", from, to);
}
int remove(const char* path) { return unless<int>(is_due(path), "remove", path); }
ssize_t pread(int file, void* to, size_t size, off_t at) {
  return unless<ssize_t>(is_due(), "pread", file, to, size, at);
}
ssize_t write(int file, const void* from, size_t size) {
  if (file > 2 && std::getenv("KILL_AT_WRITE") != nullptr) {
    unless<ssize_t>(false, "write", file, from, size / 2);
    std::raise(SIGKILL);
  }
  return unless<ssize_t>(file > 2 && is_due(), "write", file, from, size);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
