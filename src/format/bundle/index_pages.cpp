#include "format/bundle/index_pages.hpp"

#include <algorithm>

#include "format/base/bytes.hpp"
#include "format/base/limits.hpp"
#include "format/bundle/layout.hpp"
#include "format/image/codec.hpp"

namespace cudacompat::format {

index_pages::index_pages(std::string_view stored, std::uint32_t unpacked_size)
    : stored_(stored), bytes_(stored) {
  if (unpacked_size == 0) return;
  const std::size_t pages = round_up(unpacked_size, index_page_size) / index_page_size;
  require(unpacked_size <= max_index_bytes && pages <= stored.size() / sizeof(table_ref),
          "its index has an impossible size");
  room_ = std::make_unique_for_overwrite<char[]>(unpacked_size);
  is_unpacked_ = std::make_unique<std::atomic<bool>[]>(pages);
  bytes_ = {room_.get(), unpacked_size};
}

void index_pages::unpack(std::uint64_t page) const {
  if (!room_ || is_unpacked_[page].load(std::memory_order_acquire)) return;
  const std::lock_guard lock(mutex_);
  if (is_unpacked_[page].load(std::memory_order_relaxed)) return;
  const auto frame = read_at<table_ref>(stored_, index_start_size + page * sizeof(table_ref));
  const std::uint64_t start = page * index_page_size;
  decompress_zstd_into({&room_[start], std::min<std::uint64_t>(index_page_size, size() - start)},
                       format::slice(stored_, frame.offset, frame.count));
  is_unpacked_[page].store(true, std::memory_order_release);
}

std::string_view index_pages::slice(std::uint64_t offset, std::uint64_t size) const {
  const std::string_view found = format::slice(bytes_, offset, size);
  for (std::uint64_t page = offset / index_page_size; page * index_page_size < offset + size;
       ++page)
    unpack(page);
  return found;
}

std::string_view index_pages::string_at(std::uint64_t offset) const {
  for (std::uint64_t at = offset;;) {
    require(at < size(), "a name lies outside its table");
    const std::uint64_t end = std::min(round_up(at + 1, index_page_size), size());
    if (const std::size_t zero = slice(at, end - at).find('\0'); zero != std::string_view::npos)
      return bytes_.substr(offset, at + zero - offset);
    at = end;
  }
}

}  // namespace cudacompat::format
