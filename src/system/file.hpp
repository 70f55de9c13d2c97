#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Whatever fails here does so with errc::io_error, and names the file.
namespace cudacompat::system {

/// An open regular file.
class file {
 public:
  enum class mode {
    read,
    create,          ///< A new file, for writing.
    create_private,  ///< Likewise, and closed to other users.
    lock,            ///< Made if it is missing.
  };

  file(const std::filesystem::path& path, mode opening);
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file();

  std::uint64_t size() const;

  /// Fewer bytes only at the end of the file. Any number of threads may read at once.
  std::string read(std::uint64_t offset, std::uint64_t size) const;

  void write(std::string_view bytes);

  /// The lock ends with this object or its process.
  bool try_lock();

  /// Whether it is this user's, and no one else may write to it.
  bool is_private() const;

  /// Marks it as used now; a failure is ignored.
  void touch() const;

  /// Maps all of it until this object ends.
  std::string_view map();

 private:
  [[noreturn]] void fail_to(const char* action, int system_error) const;

  std::filesystem::path path_;
  std::intptr_t handle_;
  std::string_view mapping_;
  bool is_locked_ = false;
};

/// Whether `folder` is this user's, and no one else may write to it.
bool is_private_folder(const std::filesystem::path& folder);

/// Makes it, closed to other users, unless it exists.
void make_private_folder(const std::filesystem::path& folder);

std::string read_file(const std::filesystem::path& path);

/// For the small files in which the system describes itself. Empty if it cannot be read.
std::string read_text_if_present(const std::filesystem::path& path);

/// Readers see the old file or the new one, never a part. A failure leaves the old one.
/// `prepare` is given the new file before that takes the old one's place.
void replace_file(const std::filesystem::path& path, std::string_view bytes,
                  file::mode opening = file::mode::create,
                  const std::function<void(const std::filesystem::path&)>& prepare = {});

/// In order. Empty if the folder cannot be read.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

/// False also if it cannot be told.
bool is_present(const std::filesystem::path& path);

/// With links resolved, as far as that can be done.
std::filesystem::path real_path(const std::filesystem::path& path);

}  // namespace cudacompat::system
