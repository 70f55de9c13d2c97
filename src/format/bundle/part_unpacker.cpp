#include "format/bundle/part_unpacker.hpp"

#include <algorithm>
#include <utility>

#include "format/base/limits.hpp"
#include "format/image/codec.hpp"

namespace cudacompat::format {

std::vector<std::uint32_t> lineage(const bundle_reader& bundle, std::uint32_t part) {
  std::vector<std::uint32_t> parts{part};
  while ((part = bundle.details_of_part(part).base) != absent) {
    require(part < parts.front() && parts.size() < max_lineage, "a part has impossible bases");
    parts.insert(parts.begin(), part);
  }
  return parts;
}

std::string_view part_unpacker::unpack(const bundle_reader& bundle, std::uint32_t part) {
  const std::vector<std::uint32_t> wanted = lineage(bundle, part);
  std::uint64_t total = 0;
  for (const std::uint32_t each : wanted) {
    const part_record stored = bundle.part(each);
    check_claimed_size(stored.stored_size, stored.size, best_zstd_ratio);
    total += stored.size;
  }
  require(total <= max_image_bytes, "a part with its bases is over the limit of 1 GiB");
  if (std::exchange(bundle_, &bundle) != &bundle) parts_.clear();
  parts_.erase(std::ranges::mismatch(parts_, wanted).in1, parts_.end());
  bytes_.resize_and_overwrite(total, [&](char*, std::size_t) { return total; });

  std::span<char> room;
  std::uint64_t done = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i, done += room.size()) {
    const part_record record = bundle.part(wanted[i]);
    room = {&bytes_[done], record.size};
    if (i < parts_.size()) continue;
    std::string buffer;
    const std::string_view stored = bundle.stored_bytes(wanted[i], buffer);
    if ((record.flags & part_record::compressed) != 0) {
      decompress_zstd_into(room, stored, {bytes_.data(), done});
    } else {
      require(stored.size() == room.size(), "a part has a wrong size");
      std::ranges::copy(stored, room.begin());
    }
    parts_.push_back(wanted[i]);
  }
  return {room.data(), room.size()};
}

std::string unpack_part(const bundle_reader& bundle, std::uint32_t part) {
  part_unpacker once;
  const std::size_t size = once.unpack(bundle, part).size();
  // A copy would need fresh pages, which cost more than the move.
  return std::move(once.bytes_.erase(0, once.bytes_.size() - size));
}

}  // namespace cudacompat::format
