#include "cli/pack/object_file.hpp"

#include "format/base/bytes.hpp"
#include "format/host/pe.hpp"
#include "format/image/elf.hpp"

namespace cudacompat::cli {
namespace {

using format::bytes_of;

std::string elf_object(std::uint16_t machine, const std::string& symbol, std::string_view bytes) {
  using format::elf_section;
  constexpr std::uint64_t alignment = 64;
  constexpr std::uint64_t allocated = 2;
  constexpr std::uint8_t global_object = 0x11;
  constexpr std::uint8_t hidden = 2;
  constexpr std::uint16_t ppc64 = 21;

  std::string names(1, '\0');
  const auto name = [&](std::string_view text) {
    const auto offset = static_cast<std::uint32_t>(names.size());
    names.append(text).push_back('\0');
    return offset;
  };
  const format::elf_symbol symbols[] = {{},
                                        {name(symbol), global_object, hidden, 1, 0, bytes.size()}};
  const std::uint64_t symbols_at = format::round_up(alignment + bytes.size(), 8);
  const std::uint64_t names_at = symbols_at + sizeof symbols;
  elf_section sections[] = {
      {},
      {name(".rodata.cudacompat"), elf_section::data, allocated, 0, alignment, bytes.size(), 0, 0,
       alignment, 0},
      // Without this section, the linker would make the stack executable.
      {name(".note.GNU-stack"), elf_section::data, 0, 0, alignment, 0, 0, 0, 1, 0},
      {name(".symtab"), elf_section::symbols, 0, 0, symbols_at, sizeof symbols, 4, 1, 8,
       sizeof symbols[0]},
      {name(".strtab"), elf_section::strings, 0, 0, names_at, 0, 0, 0, 1, 0}};
  names.resize(format::round_up(names.size(), 8));
  sections[4].size = names.size();

  const format::elf_header header{{'\177', 'E', 'L', 'F'},
                                  2,
                                  1,
                                  1,
                                  0,
                                  0,
                                  {},
                                  1,
                                  machine,
                                  1,
                                  0,
                                  0,
                                  names_at + names.size(),
                                  machine == ppc64 ? 2U : 0U,
                                  sizeof header,
                                  0,
                                  0,
                                  sizeof sections[0],
                                  5,
                                  4};
  std::string file = cat(bytes_of(header), bytes);
  file.resize(symbols_at);
  return std::move(file.append(bytes_of(symbols)).append(names).append(bytes_of(sections)));
}

std::string coff_object(std::uint16_t machine, const std::string& symbol, std::string_view bytes) {
  constexpr std::uint32_t read_only_aligned_to_64 = 0x40700040;
  constexpr std::uint32_t data_at = sizeof(format::coff_header) + sizeof(format::coff_section);
  if (bytes.size() > 0x7F000000)
    fail(errc::invalid_argument, "A Windows program cannot hold 2 GB; ship the .ccb beside it.");
  const auto size = static_cast<std::uint32_t>(bytes.size());
  const format::coff_header header{machine, 1, 0, data_at + size, 1, 0, 0};
  const format::coff_section section{".rdata", 0, 0, size, data_at,
                                     0,        0, 0, 0,    read_only_aligned_to_64};
  // The name at offset 4 of the string table; at offset 0 of section 1; external.
  constexpr std::string_view symbol_record("\0\0\0\0\4\0\0\0\0\0\0\0\1\0\0\0\2\0", 18);
  return cat(bytes_of(header), bytes_of(section), bytes, symbol_record,
             bytes_of(static_cast<std::uint32_t>(4 + symbol.size() + 1)), symbol, '\0');
}

}  // namespace

std::string make_object_file(std::string_view object_format, const std::string& symbol,
                             std::string_view bytes) {
  if (object_format == "elf-x86_64") return elf_object(62, symbol, bytes);
  if (object_format == "elf-aarch64") return elf_object(183, symbol, bytes);
  if (object_format == "elf-ppc64le") return elf_object(21, symbol, bytes);
  if (object_format == "coff-x86_64")
    return coff_object(format::coff_header::x86_64, symbol, bytes);
  if (object_format == "coff-aarch64")
    return coff_object(format::coff_header::aarch64, symbol, bytes);
  fail(errc::invalid_argument, in_quotes(object_format),
       " is not an object format: use elf-x86_64, elf-aarch64, elf-ppc64le, coff-x86_64 or "
       "coff-aarch64.");
}

}  // namespace cudacompat::cli
