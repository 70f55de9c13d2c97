#include "cli/widen/refit.hpp"

#include <utility>
#include <vector>

#include "cli/compress.hpp"
#include "cli/toolkit/condensed_ptx.hpp"
#include "cli/widen/block_registers.hpp"
#include "format/base/bytes.hpp"

namespace cudacompat::cli {
namespace {

using header_type = format::fatbin_entry_header;

/// An entry on its way back into the fatbin.
struct encoding {
  const new_entry* entry;
  compression codec;
  std::optional<std::string> plain = {};  ///< Nothing if its payload stays.
  std::string payload = {};

  std::size_t size() const {
    const format::fatbin_entry& old = *entry->old;
    return plain ? old.header.size() + format::round_up(payload.size(), 8) : extent_of(old).size();
  }

  std::string bytes(std::size_t slack) const {
    const format::fatbin_entry& old = *entry->old;
    if (!plain) return std::string(extent_of(old));
    header_type header = format::read_entry_header(old.header);
    header.padded_size = size() - old.header.size() + slack;
    if (codec != compression::none) {
      header.flags &= ~(header_type::lz4 | header_type::zstd);
      header.flags |= codec == compression::lz4 ? header_type::lz4 : header_type::zstd;
      header.compressed_size = static_cast<std::uint32_t>(payload.size());
      header.plain_size = plain->size();
    }
    if (entry->isa.known()) {
      header.major = static_cast<std::uint16_t>(entry->isa.major);
      header.minor = static_cast<std::uint16_t>(entry->isa.minor);
    }
    const std::string_view fields = format::bytes_of(header).substr(0, old.header.size());
    std::string made = cat(fields, old.header.substr(fields.size()), payload);
    made.resize(size() + slack);
    return made;
  }
};

std::size_t size_of(const std::vector<encoding>& encodings) {
  std::size_t total = 0;
  for (const encoding& each : encodings) total += each.size();
  return total;
}

/// Tries harder and harder. The registers keep their numbers where the least effort will do.
std::optional<std::string> fit(std::vector<encoding> encodings, std::optional<std::size_t> room) {
  for (const effort how_hard : {effort::quick, effort::usual, effort::high, effort::utmost}) {
    for (encoding& each : encodings) {
      if (how_hard == effort::usual && each.codec != compression::none && !each.entry->ptx.empty())
        each.plain = with_block_registers(*each.plain);
      if (each.plain) each.payload = compress(each.codec, *each.plain, how_hard);
    }
    const std::size_t size = size_of(encodings);
    if (room && size > 2 * *room && how_hard != effort::quick) break;
    if (room && size > *room) continue;
    std::string made;
    std::size_t slack = room.value_or(size) - size;
    for (const encoding& each : encodings)
      made += each.bytes(each.plain ? std::exchange(slack, 0) : 0);
    return made;
  }
  return std::nullopt;
}

std::vector<encoding> with_own_codecs(std::span<const new_entry> entries) {
  std::vector<encoding> encodings;
  for (const new_entry& each : entries) {
    encoding& added = encodings.emplace_back(encoding{&each, each.old->code.codec});
    if (each.ptx.empty()) continue;
    const bool fits_as_it_is =
        added.codec == compression::none && each.ptx.size() < each.old->plain_size;
    added.plain = (fits_as_it_is ? each.ptx : minified(each.ptx)) + '\0';
  }
  return encodings;
}

/// What the entry would take under LZ4 at the very best, without compressing it.
std::size_t least_size_with_lz4(const new_entry& entry) {
  const format::fatbin_entry& old = *entry.old;
  if (old.code.codec == compression::none) return old.payload.size() / 50;
  if (old.code.codec == compression::lz4) return old.payload.size() / 2;
  const double kept = entry.ptx.empty() ? 1
                                        : static_cast<double>(entry.ptx.size()) /
                                              static_cast<double>(old.plain_size);
  return static_cast<std::size_t>(1.2 * kept * static_cast<double>(old.payload.size()));
}

}  // namespace

std::string_view extent_of(const format::fatbin_entry& entry) {
  return {entry.header.data(),
          entry.header.size() + format::read_entry_header(entry.header).padded_size};
}

std::optional<std::string> refit(std::span<const new_entry> entries,
                                 std::optional<std::size_t> room) {
  return fit(with_own_codecs(entries), room);
}

std::optional<std::string> refit_without_zstd(std::span<const new_entry> entries,
                                              std::optional<std::size_t> room) {
  std::size_t least = 0;
  for (const new_entry& each : entries) least += least_size_with_lz4(each);
  if (room && least > *room) return std::nullopt;

  std::vector<encoding> encodings = with_own_codecs(entries);
  for (const compression replaced : {compression::zstd, compression::none}) {
    for (encoding& each : encodings) {
      const format::fatbin_entry& old = *each.entry->old;
      if (each.codec != replaced || old.code.kind == code_kind::lto ||
          old.header.size() < sizeof(header_type))
        continue;
      each.codec = compression::lz4;
      if (!each.plain) each.plain = old.unpack();
    }
    if (auto made = fit(encodings, room)) return made;
  }
  return std::nullopt;
}

}  // namespace cudacompat::cli
