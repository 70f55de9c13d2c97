#include "cli/widen/zip_writer.hpp"

#include <zlib.h>

#include <algorithm>
#include <limits>

#include "format/base/bytes.hpp"

namespace cudacompat::cli {
namespace {

template <class Field>
std::string zip_field(std::uint64_t value) {
  if (value >= std::numeric_limits<Field>::max())  // That value itself announces ZIP64.
    fail(errc::unsupported_format, "A wheel can be written only up to 4 GiB and 65,534 files.");
  return std::string(format::bytes_of(static_cast<Field>(value)));
}

constexpr auto two_bytes = zip_field<std::uint16_t>;
constexpr auto four_bytes = zip_field<std::uint32_t>;

/// Without the header and the checksum that zlib puts around it.
std::string deflated(std::string_view bytes) {
  uLongf size = compressBound(static_cast<uLong>(bytes.size()));
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(bytes.data()), static_cast<uLong>(bytes.size()),
                Z_DEFAULT_COMPRESSION) != Z_OK)
    throw std::bad_alloc();
  return packed.substr(2, size - 6);
}

std::string dos_time(std::time_t time) {
  const std::tm* const known = std::localtime(&time);
  const std::tm local = known != nullptr ? *known : std::tm{};
  return two_bytes(local.tm_hour << 11 | local.tm_min << 5 | local.tm_sec / 2) +
         two_bytes(std::clamp(local.tm_year - 80, 0, 127) << 9 | (local.tm_mon + 1) << 5 |
                   local.tm_mday);
}

}  // namespace

void zip_writer::add(std::string_view name, std::uint32_t mode, std::time_t time,
                     std::string_view bytes) {
  constexpr int version = 20;
  constexpr int made_on_unix = 3 << 8;
  constexpr int name_is_utf8 = 1 << 11;
  const std::string size = four_bytes(bytes.size());
  const std::string packed = bytes.empty() ? "" : deflated(bytes);
  const auto crc = static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
  const std::string shared =
      cat(two_bytes(version), two_bytes(name_is_utf8), two_bytes(bytes.empty() ? 0 : Z_DEFLATED),
          dos_time(time), format::bytes_of(crc), four_bytes(packed.size()), size,
          two_bytes(name.size()), two_bytes(0));
  directory_ += cat("PK\1\2", two_bytes(made_on_unix | version), shared, std::string(6, '\0'),
                    four_bytes(mode << 16), four_bytes(members_.size()), name);
  members_ += cat("PK\3\4", shared, name, packed);
  ++count_;
}

std::string zip_writer::finish() && {
  members_ += cat(directory_, "PK\5\6", four_bytes(0), two_bytes(count_), two_bytes(count_),
                  four_bytes(directory_.size()), four_bytes(members_.size()), two_bytes(0));
  return std::move(members_);
}

}  // namespace cudacompat::cli
