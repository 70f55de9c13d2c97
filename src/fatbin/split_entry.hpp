#pragma once

#include <mutex>
#include <string>

#include "format/bundle/reader.hpp"
#include "format/image/fatbin.hpp"
#include "source/disk_cache.hpp"

namespace cudacompat::load {

/// The PTX of a fatbin's entry, in parts. Safe to share.
///
/// Large PTX is split once and then read from the disk cache, a part at a time. No file stays open,
/// since a program may have hundreds of fatbins.
class split_entry {
 public:
  /// `entry` must outlive this. Fails if it cannot be read.
  explicit split_entry(const format::fatbin_entry& entry);
  split_entry(const split_entry&) = delete;
  split_entry& operator=(const split_entry&) = delete;

  /// A bundle of symbols, which must not outlive this.
  const format::shared_reader& reader() const { return reader_; }

  /// For a part that was missing or damaged: splits the entry again, and serves it from memory.
  void repair();

 private:
  void split();
  std::string_view read(std::uint64_t offset, std::uint64_t size, std::string& buffer) const;

  const format::fatbin_entry& entry_;
  const disk_cache cache_;
  std::string key_;  ///< Empty if the entry is too small to be worth a file.
  mutable std::mutex mutex_;
  std::string bundle_;  ///< Empty while the cache serves; never changed once it is set.
  format::shared_reader reader_;
};

}  // namespace cudacompat::load
