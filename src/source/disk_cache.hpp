#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "format/bundle/storage.hpp"
#include "system/workers.hpp"

namespace cudacompat::load {

/// What NVRTC and the splitter have made, kept between runs. An entry is a bundle whose label is
/// its key.
///
/// Nothing here fails: a cache that cannot be read, written or trusted is one that always misses.
class disk_cache {
 public:
  /// As the environment says.
  disk_cache();

  /// Empty if the cache is off or the user has no folder for it.
  const std::filesystem::path& folder() const { return folder_; }
  std::uint64_t capacity() const { return capacity_; }

  /// Null on a miss. Only its index has been checked.
  format::shared_reader find(const std::string& key) const;

  /// Null on a miss. Nothing in it has been checked.
  std::shared_ptr<const system::file> open(const std::string& key) const;

  /// Evicts the least recently used entries to stay within the capacity.
  void store(const std::string& key, std::string_view bundle) const;

  void remove(const std::string& key) const;

  /// Waits until no other process is making this entry, and keeps them waiting while the result
  /// lives. It fails only if the wait is cancelled.
  std::shared_ptr<const void> lock(const std::string& key, const progress* watcher) const;

  struct stored_file {
    std::filesystem::path path;
    std::uint64_t size;
    std::filesystem::file_time_type used;
    bool is_entry;  ///< Else a lock, or a write that has not finished.
  };
  /// Only the files that we made, the least recently used first.
  std::vector<stored_file> files() const;

 private:
  std::filesystem::path path_of(const std::string& key) const;
  bool prepare_folder() const;
  void trim() const;

  std::filesystem::path folder_;
  std::uint64_t capacity_;
};

}  // namespace cudacompat::load
