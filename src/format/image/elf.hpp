#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// ELF64, as far as cubins and host files need it. <elf.h> does not exist on Windows.
namespace cudacompat::format {

inline constexpr std::string_view elf_magic = "\177ELF";
inline constexpr std::uint16_t elf_machine_cuda = 190;

struct elf_header {
  char magic[4];
  std::uint8_t word_size, byte_order, ident_version, os_abi, abi_version, padding[7];
  std::uint16_t type, machine;
  std::uint32_t version;
  std::uint64_t entry, segments_offset, sections_offset;
  std::uint32_t flags;
  std::uint16_t header_size, segment_size, segment_count, section_size, section_count, names_index;
};

struct elf_section {
  enum : std::uint32_t {
    data = 1,
    symbols = 2,
    strings = 3,
    dynamic = 6,
    no_bits = 8,
    dynamic_symbols = 11
  };

  std::uint32_t name, type;
  std::uint64_t flags, address, offset, size;
  std::uint32_t link, info;
  std::uint64_t alignment, entry_size;
};

struct elf_symbol {
  enum : std::uint8_t { object = 1, function = 2 };

  std::uint32_t name;
  std::uint8_t info, other;
  std::uint16_t section;
  std::uint64_t value, size;
};

/// A view of an ELF file whose section table has been checked against its size.
class elf_file {
 public:
  explicit elf_file(std::string_view bytes);

  const elf_header& header() const { return header_; }
  const std::vector<elf_section>& sections() const { return sections_; }
  const elf_section& section(std::size_t index) const;
  std::string_view name_of(const elf_section& section) const;
  std::string_view bytes_in(const elf_section& section) const;

  /// Null if there is none.
  const elf_section* find(std::string_view name) const;

  struct named_symbol : elf_symbol {
    std::string_view text;
  };
  /// The symbols of the first table of this type.
  std::vector<named_symbol> symbols(std::uint32_t table_type) const;

 private:
  std::string_view bytes_;
  elf_header header_;
  std::vector<elf_section> sections_;
  std::string_view names_;
};

}  // namespace cudacompat::format
