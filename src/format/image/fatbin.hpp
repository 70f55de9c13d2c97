#pragma once

#include <cudacompat/image.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

inline constexpr std::string_view fatbin_magic = "\x50\xED\x55\xBA";

struct fatbin_entry_header {
  enum : std::uint16_t { ptx = 1, cubin = 2, lto = 8 };
  enum : std::uint64_t { lz4 = 0x2000, zstd = 0x8000, exact = 0x100000, family = 0x200000 };

  std::uint16_t kind, version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t compressed_size, extra_offset;
  std::uint16_t minor, major;  ///< Of the ISA, for PTX; of the ELF ABI, for a cubin.
  std::uint32_t sm, name_offset, name_size;
  std::uint64_t flags, reserved, plain_size;
};

struct fatbin_entry {
  image code;               ///< As far as the header tells: that leaves out the toolkit.
  std::string_view header;  ///< This and the payload point into the fatbin.
  std::string_view payload;
  std::uint64_t plain_size;

  /// The cubin or PTX.
  std::string unpack() const;
  /// What nvcc would have told ptxas, which the driver tells its JIT.
  std::string_view ptxas_options() const;
};

struct fatbin {
  std::string_view bytes;
  std::vector<fatbin_entry> entries;
};

/// Older toolkits write a shorter header, whose missing fields are 0.
fatbin_entry_header read_entry_header(std::string_view bytes);

/// A fatbin of this PTX alone. It is the only way to give the JIT any option of ptxas.
std::string wrap_in_fatbin(std::string_view ptx, const image& code, std::string_view ptxas_options);

bool is_fatbin(std::string_view bytes);

/// Reads the fatbin at the start of `bytes`, which may go on beyond it. Nothing is decompressed.
fatbin read_fatbin(std::string_view bytes);

/// The same for one that is linked into this process, and so is trusted to know its own size.
fatbin read_fatbin_at(const void* start);

/// Reads fatbins that follow each other with padding between them, as in a host file's section.
std::vector<fatbin> read_fatbins(std::string_view bytes);

}  // namespace cudacompat::format
