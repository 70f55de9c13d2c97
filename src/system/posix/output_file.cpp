#include "system/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <map>
#include <memory>

#include "common/failure.hpp"
#include "system/file.hpp"

namespace cudacompat::system {
namespace {

namespace fs = std::filesystem;

constexpr mode_t permission_bits = 0777;
constexpr const char* capabilities = "security.capability";

/// All that a file has besides its bytes.
struct metadata {
  struct stat status = {};
  std::map<std::string, std::string> attributes;

  void read_attributes(const fs::path& path) {
    constexpr std::size_t largest = 65536;  // The kernel's limit on the list and on a value.
    const auto fetch = [](const auto& into) {
      std::string bytes(largest, '\0');
      bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(into(bytes.data()), 0)));
      return bytes;
    };
    const std::string names = fetch([&](char* to) { return listxattr(path.c_str(), to, largest); });
    for (const std::string_view name : split(names, {"\0", 1})) {
      attributes[std::string(name)] =
          fetch([&](char* to) { return getxattr(path.c_str(), name.data(), to, largest); });
    }
  }

  /// In this order, since a change of owner clears the setuid bit and the capabilities.
  bool apply_to(const fs::path& path) const {
    struct stat now{};
    bool is_whole = stat(path.c_str(), &now) == 0;
    if (now.st_uid != status.st_uid || now.st_gid != status.st_gid)
      is_whole = chown(path.c_str(), status.st_uid, status.st_gid) == 0;
    for (const auto& [name, value] : attributes)
      is_whole =
          is_whole && setxattr(path.c_str(), name.c_str(), value.data(), value.size(), 0) == 0;
    return is_whole && chmod(path.c_str(), status.st_mode & 07777) == 0;
  }
};

/// The room is taken first, so that a full disk leaves the old bytes.
void write_in_place(const fs::path& path, std::string_view bytes, bool is_regular) {
  const auto check = [&](bool has_worked, int problem) {
    if (has_worked) return;
    fail(errc::io_error, "Cannot write ", in_quotes(path.string()), ": ",
         std::system_category().message(problem), ".");
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> out(
      std::fopen(path.c_str(), is_regular ? "r+be" : "wbe"), std::fclose);
  check(out != nullptr, errno);
  const auto size = static_cast<off_t>(bytes.size());
  if (is_regular) check(posix_fallocate(fileno(out.get()), 0, size) != ENOSPC, ENOSPC);
  const bool is_written = std::fwrite(bytes.data(), 1, bytes.size(), out.get()) == bytes.size() &&
                          std::fflush(out.get()) == 0 &&
                          (!is_regular || ftruncate(fileno(out.get()), size) == 0);
  check(is_written, errno);
}

/// False if the new file cannot be given all the metadata, and nothing has changed.
bool replace_keeping(const fs::path& path, std::string_view bytes, const metadata& kept) {
  bool is_applied = true;
  const result<void> done = guarded([&] {
    replace_file(path, bytes, file::mode::create_private, [&](const fs::path& made) {
      is_applied = kept.apply_to(made);
      if (!is_applied) fail(errc::io_error, "Its owner or attributes cannot be kept.");
    });
  });
  if (!done && is_applied) throw failure{done.error()};
  return is_applied;
}

}  // namespace

void write_output(const fs::path& named, std::string_view bytes, const fs::path& model) {
  const fs::path path = real_path(named);
  struct stat like{};
  const bool has_model = stat(model.c_str(), &like) == 0;
  metadata old;
  if (stat(path.c_str(), &old.status) != 0) {
    return replace_file(path, bytes, file::mode::create, [&](const fs::path& made) {
      if (has_model) chmod(made.c_str(), (like.st_mode & permission_bits) | S_IWUSR);
    });
  }
  if (!S_ISREG(old.status.st_mode)) return write_in_place(named, bytes, false);

  old.read_attributes(path);
  if (!has_model || like.st_dev != old.status.st_dev || like.st_ino != old.status.st_ino) {
    old.status.st_mode = (old.status.st_mode | (like.st_mode & 0111)) & permission_bits;
    old.attributes.erase(capabilities);
  }
  if (old.status.st_nlink == 1 && replace_keeping(path, bytes, old)) return;
  // Writing clears the setuid bit and the capabilities, and only their owner can set them again.
  const bool has_privileges =
      (old.status.st_mode & (S_ISUID | S_ISGID)) != 0 || old.attributes.contains(capabilities);
  if (has_privileges && !old.apply_to(path)) {
    fail(errc::io_error, "Cannot write ", in_quotes(path.string()),
         " without losing its privileges; do it as its owner, or name another output.");
  }
  write_in_place(path, bytes, true);
  old.apply_to(path);
}

}  // namespace cudacompat::system
