#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

// Windows programs, libraries and objects, as far as finding GPU code in them needs.
namespace cudacompat::format {

struct coff_header {
  enum : std::uint16_t { x86_64 = 0x8664, aarch64 = 0xAA64 };

  std::uint16_t machine, section_count;
  std::uint32_t time, symbols_offset, symbol_count;
  std::uint16_t optional_size, flags;
};

struct coff_section {
  char name[8];
  std::uint32_t memory_size, address, size, offset, relocations_offset, lines_offset;
  std::uint16_t relocation_count, line_count;
  std::uint32_t flags;
};

/// A program, a DLL or a 64-bit object.
bool is_pe(std::string_view bytes);

class pe_file {
 public:
  explicit pe_file(std::string_view bytes);

  struct section {
    std::string_view name;  ///< In a linked file, only its first eight letters.
    std::uint32_t address;
    std::string_view bytes;
  };
  const std::vector<section>& sections() const { return sections_; }

  struct import {
    std::string_view library;
    std::vector<std::string_view> symbols;
  };
  std::vector<import> imports() const;

  /// Those that have a name.
  std::vector<std::string_view> exports() const;

 private:
  /// From that address to the end of its section.
  std::string_view at_address(std::uint64_t address) const;

  /// The same for the table of this index in the header; empty if the file has none.
  std::string_view directory(std::size_t index) const;

  std::string_view optional_header_;
  std::vector<section> sections_;
};

}  // namespace cudacompat::format
