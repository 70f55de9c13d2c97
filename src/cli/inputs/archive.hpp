#pragma once

#include <cstdint>
#include <ctime>
#include <memory>
#include <string>
#include <string_view>

struct archive;
struct archive_entry;

// Packages and compressed files, through libarchive. Whatever fails here does so with
// errc::invalid_image and libarchive's reason. No member's name is ever used as a path.
namespace cudacompat::cli {

/// Whether these first bytes are those of a zip or tar archive, a Debian package, or a compressed
/// file. A wheel and a .conda are zip archives.
bool is_archive(std::string_view start);

/// Whether it ends as the name of such a file does.
bool is_archive_name(std::string_view name);

/// Goes once through the members of an archive. A compressed file that holds no archive has one.
class archive_reader {
 public:
  /// The bytes must outlive it.
  explicit archive_reader(std::string_view bytes);

  /// Moves on to the next member; false if there is none.
  bool next();

  /// Whether the archive is only a compressed file, whose one member has no name.
  bool is_one_stream() const;
  bool is_regular_file() const;
  std::string name() const;
  std::uint32_t mode() const;  ///< Its type and permissions, as stat has them.
  std::time_t time() const;
  std::string link_target() const;  ///< Empty unless it is a symbolic link.

  /// The member's next bytes, fewer than `size` only at its end. Valid until the next call.
  std::string_view read(std::size_t size);

 private:
  std::unique_ptr<archive, int (*)(archive*)> state_;
  archive_entry* member_ = nullptr;
  std::string buffer_;
};

}  // namespace cudacompat::cli
