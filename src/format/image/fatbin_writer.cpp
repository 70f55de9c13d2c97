#include "format/base/bytes.hpp"
#include "format/image/fatbin.hpp"

// Apart from the reader, so that an app that reads no fatbin does not link LZ4.
namespace cudacompat::format {

std::string wrap_in_fatbin(std::string_view ptx, const image& code,
                           std::string_view ptxas_options) {
  using field = fatbin_entry_header;
  constexpr std::uint64_t is_64_bit = 0x1;
  const std::uint32_t options_at[] = {sizeof(field) + 8,
                                      static_cast<std::uint32_t>(ptxas_options.size())};
  field header{};
  header.kind = field::ptx;
  header.version = 0x101;
  header.header_size = static_cast<std::uint32_t>(round_up(options_at[0] + options_at[1] + 1, 8));
  header.padded_size = round_up(ptx.size() + 1, 8);
  header.extra_offset = sizeof header;
  header.minor = static_cast<std::uint16_t>(code.isa.minor);
  header.major = static_cast<std::uint16_t>(code.isa.major);
  header.sm = static_cast<std::uint32_t>(code.target.sm);
  header.flags = is_64_bit;
  if (code.target.features == feature_set::exact) header.flags |= field::exact;
  if (code.target.features == feature_set::family) header.flags |= field::family;

  std::string entry = cat(bytes_of(header), bytes_of(options_at), ptxas_options);
  entry.resize(header.header_size);
  entry += ptx;
  entry.resize(header.header_size + header.padded_size);
  constexpr std::uint16_t version_and_size[] = {1, 16};
  return cat(fatbin_magic, bytes_of(version_and_size), bytes_of(std::uint64_t{entry.size()}),
             entry);
}

}  // namespace cudacompat::format
