#include "system/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace cudacompat::system {
namespace {

int descriptor(std::intptr_t handle) { return static_cast<int>(handle); }

bool only_we_may_write(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

int open_file(const char* path, file::mode opening) {
  // O_NONBLOCK keeps a named pipe from hanging the call.
  const int always = O_CLOEXEC | O_NONBLOCK;
  switch (opening) {
    case file::mode::read: return open(path, always | O_RDONLY);
    case file::mode::lock: return open(path, always | O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
    default:
      return open(path, always | O_WRONLY | O_CREAT | O_EXCL,
                  opening == file::mode::create ? 0666 : 0600);
  }
}

}  // namespace

file::file(const std::filesystem::path& path, mode opening)
    : path_(path), handle_(open_file(path.c_str(), opening)) {
  if (handle_ < 0) fail_to(opening == mode::read ? "open" : "create", errno);
}

file::~file() {
  if (!mapping_.empty()) munmap(const_cast<char*>(mapping_.data()), mapping_.size());
  // A forked child shares the descriptor, so closing it might not be enough.
  if (is_locked_) flock(descriptor(handle_), LOCK_UN);
  close(descriptor(handle_));
}

std::uint64_t file::size() const {
  struct stat status{};
  if (fstat(descriptor(handle_), &status) != 0) fail_to("read", errno);
  if (!S_ISREG(status.st_mode)) fail_to("read", S_ISDIR(status.st_mode) ? EISDIR : ESPIPE);
  return static_cast<std::uint64_t>(status.st_size);
}

std::string file::read(std::uint64_t offset, std::uint64_t size) const {
  std::string bytes(size, '\0');
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count =
        pread(descriptor(handle_), &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_to("read", errno);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  bytes.resize(done);
  return bytes;
}

void file::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor(handle_), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_to("write", errno);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

bool file::try_lock() {
  is_locked_ = flock(descriptor(handle_), LOCK_EX | LOCK_NB) == 0;
  if (!is_locked_ && errno != EWOULDBLOCK && errno != EINTR) fail_to("lock", errno);
  return is_locked_;
}

bool file::is_private() const {
  struct stat status{};
  return fstat(descriptor(handle_), &status) == 0 && only_we_may_write(status);
}

void file::touch() const { futimens(descriptor(handle_), nullptr); }

std::string_view file::map() {
  const std::uint64_t bytes = size();
  if (bytes == 0 || !mapping_.empty()) return mapping_;
  void* start = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, descriptor(handle_), 0);
  if (start == MAP_FAILED) fail_to("map", errno);  // NOLINT(performance-no-int-to-ptr)
  mapping_ = {static_cast<const char*>(start), bytes};
  return mapping_;
}

bool is_private_folder(const std::filesystem::path& folder) {
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && only_we_may_write(status);
}

void make_private_folder(const std::filesystem::path& folder) {
  if (folder.has_relative_path() && !is_present(folder)) {
    make_private_folder(folder.parent_path());
    mkdir(folder.c_str(), 0700);
  }
}

}  // namespace cudacompat::system
