#pragma once

#include <functional>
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

  /// The member's next bytes, fewer than `size` only at its end. Valid until the next call.
  std::string_view read(std::size_t size);

 private:
  friend std::string rewrite_zip(std::string_view,
                                 const std::function<void(const std::string&, std::string&)>&);

  std::unique_ptr<archive, int (*)(archive*)> state_;
  archive_entry* member_ = nullptr;
  std::string buffer_;
};

/// The same members, in the same order and with the same modes and times. `edit` is given the name
/// and the bytes of each regular file, and may change the bytes.
std::string rewrite_zip(std::string_view bytes,
                        const std::function<void(const std::string&, std::string&)>& edit);

}  // namespace cudacompat::cli
