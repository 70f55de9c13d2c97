#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>

namespace cudacompat::format {

/// The bytes of a bundle's index. If it is compressed, only the pages that are read get unpacked,
/// so the cost of a selection does not grow with the bundle. Safe to share.
class index_pages {
 public:
  /// `stored` must outlive this. `unpacked_size` is 0 if it is plain.
  index_pages(std::string_view stored, std::uint32_t unpacked_size);

  std::uint64_t size() const { return bytes_.size(); }

  /// The results live as long as this does. Both fail on a place outside the index, or on damage.
  std::string_view slice(std::uint64_t offset, std::uint64_t size) const;
  std::string_view string_at(std::uint64_t offset) const;

 private:
  void unpack(std::uint64_t page) const;

  std::string_view stored_;
  std::string_view bytes_;
  std::unique_ptr<char[]> room_;  ///< Null if the index is plain.
  std::unique_ptr<std::atomic<bool>[]> is_unpacked_;
  mutable std::mutex mutex_;
};

}  // namespace cudacompat::format
