#include "format/image/elf.hpp"

#include "format/base/bytes.hpp"

namespace cudacompat::format {

elf_file::elf_file(std::string_view bytes) : bytes_(bytes), header_(read_at<elf_header>(bytes, 0)) {
  require(bytes.starts_with(elf_magic), "it is not an ELF file");
  if (header_.word_size != 2 || header_.byte_order != 1) {
    fail(errc::unsupported_format, "only 64-bit little-endian ELF files can be read.");
  }
  if (header_.sections_offset == 0) return;
  require(header_.section_size == sizeof(elf_section), "an odd section size");

  // Counts that outgrow the header's 16 bits are kept in the first section's entry.
  const auto first = read_at<elf_section>(bytes, header_.sections_offset);
  const std::uint64_t count = header_.section_count != 0 ? header_.section_count : first.size;
  require(count != 0 && count <= bytes.size(), "an impossible number of sections");
  const std::string_view table = slice(bytes, header_.sections_offset, count * sizeof first);
  sections_.resize(count);
  std::memcpy(sections_.data(), table.data(), table.size());
  names_ = bytes_in(section(header_.names_index != 0xFFFF ? header_.names_index : first.link));
}

const elf_section& elf_file::section(std::size_t index) const {
  require(index < sections_.size(), "it names a section that it does not have");
  return sections_[index];
}

std::string_view elf_file::name_of(const elf_section& section) const {
  return string_at(names_, section.name);
}

std::string_view elf_file::bytes_in(const elf_section& section) const {
  const bool is_empty = section.type == elf_section::no_bits || section.type == 0;
  return is_empty ? std::string_view() : slice(bytes_, section.offset, section.size);
}

const elf_section* elf_file::find(std::string_view name) const {
  for (const elf_section& each : sections_) {
    if (name_of(each) == name) return &each;
  }
  return nullptr;
}

std::vector<elf_file::named_symbol> elf_file::symbols(std::uint32_t table_type) const {
  std::vector<named_symbol> found;
  for (const elf_section& table : sections_) {
    if (table.type != table_type) continue;
    const std::string_view entries = bytes_in(table);
    const std::string_view names = bytes_in(section(table.link));
    for (std::size_t at = 0; at < entries.size(); at += sizeof(elf_symbol)) {
      const auto symbol = read_at<elf_symbol>(entries, at);
      found.push_back({symbol, string_at(names, symbol.name)});
    }
    break;
  }
  return found;
}

}  // namespace cudacompat::format
