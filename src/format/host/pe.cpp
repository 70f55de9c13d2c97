#include "format/host/pe.hpp"

#include "format/base/bytes.hpp"

namespace cudacompat::format {

bool is_pe(std::string_view bytes) {
  if (bytes.starts_with("MZ")) return true;
  if (bytes.size() < sizeof(coff_header)) return false;
  const auto header = read_at<coff_header>(bytes, 0);
  return (header.machine == header.x86_64 || header.machine == header.aarch64) &&
         header.optional_size == 0;
}

pe_file::pe_file(std::string_view bytes) {
  constexpr std::uint64_t symbol_size = 18;
  std::uint64_t at = 0;
  if (bytes.starts_with("MZ")) {
    at = read_at<std::uint32_t>(bytes, 0x3C);
    require(slice(bytes, at, 4) == std::string_view("PE\0\0", 4), "it is not a Windows program");
    at += 4;
  }
  const auto header = read_at<coff_header>(bytes, at);
  optional_header_ = slice(bytes, at + sizeof header, header.optional_size);
  at += sizeof header + header.optional_size;

  for (int i = 0; i < header.section_count; ++i, at += sizeof(coff_section)) {
    const auto stored = read_at<coff_section>(bytes, at);
    std::string_view name = slice(bytes, at, sizeof stored.name);
    name = name.substr(0, name.find('\0'));
    if (name.starts_with("/")) {  // A long name, in the table behind the symbols.
      name.remove_prefix(1);
      const auto offset = static_cast<std::uint32_t>(take_number(name));
      name = string_at(bytes, header.symbols_offset + header.symbol_count * symbol_size + offset);
    }
    sections_.push_back(
        {name, stored.address, stored.offset != 0 ? slice(bytes, stored.offset, stored.size) : ""});
  }
}

std::string_view pe_file::at_address(std::uint64_t address) const {
  for (const section& each : sections_) {
    if (address - each.address < each.bytes.size())
      return each.bytes.substr(address - each.address);
  }
  damaged("a table lies outside every section");
}

std::string_view pe_file::directory(std::size_t index) const {
  constexpr std::uint16_t is_64_bit = 0x20B;
  const std::size_t place = 112 + 8 * index;
  if (optional_header_.size() < place + 8 ||
      read_at<std::uint16_t>(optional_header_, 0) != is_64_bit)
    return {};
  const auto address = read_at<std::uint32_t>(optional_header_, place);
  return address != 0 ? at_address(address) : std::string_view();
}

std::vector<std::string_view> pe_file::exports() const {
  std::vector<std::string_view> found;
  const std::string_view table = directory(0);
  const std::uint32_t count = table.empty() ? 0 : read_at<std::uint32_t>(table, 24);
  if (count == 0) return found;
  const std::string_view names = at_address(read_at<std::uint32_t>(table, 32));
  for (std::size_t i = 0; i < count; ++i)
    found.push_back(string_at(at_address(read_at<std::uint32_t>(names, 4 * i)), 0));
  return found;
}

std::vector<pe_file::import> pe_file::imports() const {
  constexpr std::size_t descriptor_size = 20;
  constexpr std::size_t most_imports = 1 << 20;
  std::vector<import> found;
  const std::string_view table = directory(1);
  if (table.empty()) return found;
  std::size_t count = 0;
  for (std::size_t at = 0;; at += descriptor_size) {
    const auto name = read_at<std::uint32_t>(table, at + 12);
    if (name == 0) break;
    import& library = found.emplace_back(import{string_at(at_address(name), 0), {}});
    const auto lookup = read_at<std::uint32_t>(table, at);
    const std::string_view entries =
        at_address(lookup != 0 ? lookup : read_at<std::uint32_t>(table, at + 16));
    for (std::size_t entry = 0;; entry += 8) {
      const auto hint = read_at<std::uint64_t>(entries, entry);
      if (hint == 0) break;
      require(++count < most_imports, "too many imports");
      const bool is_by_number = hint >> 63 != 0;
      if (!is_by_number) library.symbols.push_back(string_at(at_address(hint), 2));
    }
  }
  return found;
}

}  // namespace cudacompat::format
