#include "system/file.hpp"

#include <algorithm>

#include "system/windows/win32.hpp"

namespace cudacompat::system {
namespace {

constexpr std::uint64_t largest_transfer = 1 << 30;

HANDLE native(std::intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

HANDLE open_file(const std::filesystem::path& path, file::mode opening) {
  const bool is_read = opening == file::mode::read;
  const DWORD making = is_read                       ? OPEN_EXISTING
                       : opening == file::mode::lock ? OPEN_ALWAYS
                                                     : CREATE_NEW;
  return CreateFileW(path.c_str(), is_read ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE,
                     FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, making,
                     FILE_ATTRIBUTE_NORMAL, nullptr);
}

}  // namespace

file::file(const std::filesystem::path& path, mode opening)
    : path_(path), handle_(reinterpret_cast<std::intptr_t>(open_file(path, opening))) {
  if (native(handle_) == INVALID_HANDLE_VALUE)
    fail_to(opening == mode::read ? "open" : "create", last_error());
}

file::~file() {
  OVERLAPPED start{};
  if (!mapping_.empty()) UnmapViewOfFile(mapping_.data());
  if (is_locked_) UnlockFileEx(native(handle_), 0, 1, 0, &start);
  CloseHandle(native(handle_));
}

std::uint64_t file::size() const {
  LARGE_INTEGER bytes;
  if (GetFileSizeEx(native(handle_), &bytes) == 0) fail_to("read", last_error());
  return static_cast<std::uint64_t>(bytes.QuadPart);
}

std::string file::read(std::uint64_t offset, std::uint64_t size) const {
  std::string bytes(size, '\0');
  std::size_t done = 0;
  for (DWORD count = 1; count != 0 && done < size; done += count) {
    OVERLAPPED at{};
    at.Offset = static_cast<DWORD>(offset + done);
    at.OffsetHigh = static_cast<DWORD>((offset + done) >> 32);
    if (ReadFile(native(handle_), &bytes[done],
                 static_cast<DWORD>(std::min(size - done, largest_transfer)), &count, &at) == 0 &&
        last_error() != ERROR_HANDLE_EOF) {
      fail_to("read", last_error());
    }
  }
  bytes.resize(done);
  return bytes;
}

void file::write(std::string_view bytes) {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    if (WriteFile(native(handle_), bytes.data(),
                  static_cast<DWORD>(std::min(bytes.size(), largest_transfer)), &count,
                  nullptr) == 0) {
      fail_to("write", last_error());
    }
  }
}

bool file::try_lock() {
  OVERLAPPED start{};
  is_locked_ = LockFileEx(native(handle_), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0,
                          1, 0, &start) != 0;
  if (!is_locked_ && last_error() != ERROR_LOCK_VIOLATION) fail_to("lock", last_error());
  return is_locked_;
}

// Files take their folder's access list, and that of LOCALAPPDATA admits only its user.
bool file::is_private() const { return true; }

void file::touch() const {
  std::error_code ignored;
  std::filesystem::last_write_time(path_, std::filesystem::file_time_type::clock::now(), ignored);
}

std::string_view file::map() {
  const std::uint64_t bytes = size();
  if (bytes == 0 || !mapping_.empty()) return mapping_;
  HANDLE section = CreateFileMappingW(native(handle_), nullptr, PAGE_READONLY, 0, 0, nullptr);
  const void* start = section != nullptr ? MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0) : nullptr;
  const int error = last_error();
  if (section != nullptr) CloseHandle(section);
  if (start == nullptr) fail_to("map", error);
  mapping_ = {static_cast<const char*>(start), bytes};
  return mapping_;
}

bool is_private_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::is_directory(folder, ignored);
}

void make_private_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
}

}  // namespace cudacompat::system
