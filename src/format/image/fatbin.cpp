#include "format/image/fatbin.hpp"

#include <algorithm>

#include "format/base/bytes.hpp"
#include "format/base/limits.hpp"
#include "format/image/codec.hpp"

namespace cudacompat::format {
namespace {

constexpr std::size_t min_header_size = 16;
constexpr std::size_t min_entry_header_size = 48;

image describe(const fatbin_entry_header& header) {
  using field = fatbin_entry_header;
  require(header.sm <= max_sm, "an impossible architecture");
  image code;
  code.kind = header.kind == field::cubin ? code_kind::cubin
              : header.kind == field::ptx ? code_kind::ptx
                                          : code_kind::lto;
  code.target.sm = static_cast<int>(header.sm);
  if ((header.flags & field::family) != 0) code.target.features = feature_set::family;
  if ((header.flags & field::exact) != 0) code.target.features = feature_set::exact;
  if (code.kind == code_kind::ptx) code.isa = {header.major, header.minor};
  if ((header.flags & field::lz4) != 0) code.codec = compression::lz4;
  if ((header.flags & field::zstd) != 0) code.codec = compression::zstd;
  return code;
}

}  // namespace

std::string fatbin_entry::unpack() const {
  switch (code.codec) {
    case compression::zstd: return decompress_zstd(payload, plain_size);
    case compression::lz4: return decompress_lz4(payload, plain_size);
    default: return std::string(payload);
  }
}

std::string_view fatbin_entry::ptxas_options() const {
  const std::uint32_t place = read_entry_header(header).extra_offset;
  if (place == 0) return {};
  const std::string_view text = slice(header, read_at<std::uint32_t>(header, place),
                                      read_at<std::uint32_t>(header, place + 4));
  return text.substr(0, text.find('\0'));
}

fatbin_entry_header read_entry_header(std::string_view bytes) {
  fatbin_entry_header header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header;
}

bool is_fatbin(std::string_view bytes) { return bytes.starts_with(fatbin_magic); }

fatbin read_fatbin(std::string_view bytes) {
  require(is_fatbin(bytes), "it is not a fatbin");
  const std::size_t header_size = read_at<std::uint16_t>(bytes, 6);
  require(header_size >= min_header_size, "a fatbin's header is too short");
  std::string_view rest = slice(bytes, header_size, read_at<std::uint64_t>(bytes, 8));

  fatbin found{bytes.substr(0, header_size + rest.size()), {}};
  while (!rest.empty()) {
    const std::string_view raw = slice(rest, 0, read_at<std::uint32_t>(rest, 4));
    require(raw.size() >= min_entry_header_size, "an entry's header is too short");
    const fatbin_entry_header header = read_entry_header(raw);
    const std::string_view padded = slice(rest, raw.size(), header.padded_size);
    rest.remove_prefix(raw.size() + padded.size());
    if (header.kind != header.ptx && header.kind != header.cubin && header.kind != header.lto) {
      continue;  // Such as the index that newer toolkits add: the driver runs none of them.
    }
    const image code = describe(header);
    const bool is_plain = code.codec == compression::none;
    found.entries.push_back({code, raw,
                             is_plain ? padded : slice(padded, 0, header.compressed_size),
                             is_plain ? padded.size() : header.plain_size});
  }
  return found;
}

fatbin read_fatbin_at(const void* start) {
  const std::string_view header(static_cast<const char*>(start), min_header_size);
  require(is_fatbin(header), "it is not a fatbin");
  return read_fatbin(
      {header.data(), read_at<std::uint16_t>(header, 6) + read_at<std::uint64_t>(header, 8)});
}

std::vector<fatbin> read_fatbins(std::string_view bytes) {
  std::vector<fatbin> found;
  for (std::size_t at = bytes.find(fatbin_magic); at != std::string_view::npos;) {
    found.push_back(read_fatbin(bytes.substr(at)));
    at = bytes.find(fatbin_magic, at + found.back().bytes.size());
  }
  return found;
}

}  // namespace cudacompat::format
