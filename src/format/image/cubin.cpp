#include "format/image/cubin.hpp"

#include <map>

#include "format/base/bytes.hpp"
#include "format/base/limits.hpp"
#include "format/image/elf.hpp"
#include "format/image/parameters.hpp"
#include "format/names/names.hpp"
#include "format/names/normal_form.hpp"

namespace cudacompat::format {
namespace {

constexpr std::size_t note_descriptor = 24;

cuda_version from_tenths(std::uint32_t version) {
  return {static_cast<int>(version / 10 % 100), static_cast<int>(version % 10)};
}

/// Walks the records of an .nv.info or .nv.compat section: `visit(attribute, value bytes)`.
template <class Visit>
void for_each_attribute(std::string_view records, const Visit& visit) {
  constexpr std::uint8_t sized_format = 4;
  for (std::size_t at = 0; at < records.size();) {
    const bool is_sized = read_at<std::uint8_t>(records, at) == sized_format;
    const std::size_t size = is_sized ? read_at<std::uint16_t>(records, at + 2) : 0;
    visit(read_at<std::uint8_t>(records, at + 1),
          is_sized ? slice(records, at + 4, size) : slice(records, at + 2, 2));
    at += 4 + size;
  }
}

void describe_abi_7(const elf_header& header, image& code) {
  code.target.sm = static_cast<int>(header.flags & 0xFF);
  code.virtual_sm = static_cast<int>(header.flags >> 16 & 0xFF);
  if ((header.flags & 0x800) != 0) code.target.features = feature_set::exact;
  if (header.version > 1) code.toolkit = from_tenths(header.version);
}

void describe_abi_8(const elf_file& file, image& code) {
  const auto contents = [&](const char* name) {
    const elf_section* section = file.find(name);
    return section != nullptr ? file.bytes_in(*section) : std::string_view();
  };
  const std::string_view tool = contents(".note.nv.tkinfo");
  code.target.sm = static_cast<int>(file.header().flags >> 8 & 0xFF);

  bool is_exact = false;
  if (const std::string_view info = contents(".note.nv.cuinfo"); !info.empty()) {  // 13.x
    code.virtual_sm = read_at<std::uint16_t>(info, note_descriptor + 2);
    code.toolkit = from_tenths(read_at<std::uint32_t>(info, note_descriptor + 4));
    for_each_attribute(contents(".nv.compat"), [&](int attribute, std::string_view value) {
      if (attribute == 9) is_exact = value.starts_with("\1");
    });
  } else if (const std::string_view old = contents(".note.nv.cuver"); !old.empty()) {  // 12.8, 12.9
    code.virtual_sm = read_at<std::uint16_t>(old, note_descriptor + 2);
    if (!tool.empty()) code.toolkit = from_tenths(read_at<std::uint32_t>(tool, note_descriptor));
    is_exact = (file.header().flags & 0x8) != 0;
  }
  if (is_exact) {
    code.target.features = feature_set::exact;
  } else if (tool.contains(cat("sm_", code.target.sm, "f"))) {  // Only ptxas's arguments say so.
    code.target.features = feature_set::family;
  }
}

std::string read_parameters(std::string_view info) {
  constexpr int parameter_info = 0x17;
  constexpr int large_parameter_info = 0x45;
  std::vector<detail::parameter> parameters;
  for_each_attribute(info, [&](int attribute, std::string_view value) {
    if (attribute != parameter_info && attribute != large_parameter_info) return;
    const std::size_t ordinal = read_at<std::uint16_t>(value, 4);
    const auto packed = read_at<std::uint32_t>(value, 8);
    require(ordinal < max_parameters && ordinal < info.size(), "too many parameters");
    if (ordinal >= parameters.size()) parameters.resize(ordinal + 1);
    parameters[ordinal].offset = read_at<std::uint16_t>(value, 6);
    parameters[ordinal].size = attribute == parameter_info ? packed >> 18 : packed & 0xFFFF;
  });
  return encode_parameters(parameters);
}

/// Returns where the last thing ends that the file points at.
std::size_t check_extents(const elf_file& file, std::string_view bytes) {
  const elf_header& header = file.header();
  std::size_t end = header.sections_offset + file.sections().size() * sizeof(elf_section);
  const auto include = [&](std::string_view piece) {
    if (!piece.empty())
      end = std::max(end, static_cast<std::size_t>(piece.data() - bytes.data()) + piece.size());
    return piece;
  };
  for (std::size_t i = 0; i < header.segment_count; ++i) {
    const std::string_view segment = include(
        slice(bytes, header.segments_offset + i * header.segment_size, header.segment_size));
    include(slice(bytes, read_at<std::uint64_t>(segment, 8), read_at<std::uint64_t>(segment, 32)));
  }
  for (const elf_section& section : file.sections()) {
    // Memory that starts out empty takes no room in the file, whatever its type says.
    const std::string_view name = file.name_of(section);
    const bool is_memory = name.contains(".nv.shared") || name.contains(".nv.local") ||
                           name.ends_with(".nv.global") || name == ".nv_debug.shared";
    if (!is_memory) include(file.bytes_in(section));
  }
  return end;
}

}  // namespace

bool is_cubin(std::string_view bytes) {
  return bytes.starts_with(elf_magic) && bytes.size() >= 20 &&
         read_at<std::uint16_t>(bytes, 18) == elf_machine_cuda;
}

image describe_cubin(std::string_view bytes) {
  require(is_cubin(bytes), "it is not a cubin");
  const elf_file file(bytes);
  image code;
  if (file.header().abi_version <= 7) {
    describe_abi_7(file.header(), code);
  } else {
    describe_abi_8(file, code);
  }
  require(code.target.sm != 0, "it names no architecture");
  return code;
}

std::size_t check_cubin_extents(std::string_view bytes) {
  return check_extents(elf_file(bytes), bytes);
}

symbol_table read_cubin_symbols(std::string_view bytes, artefacts toolkits) {
  constexpr std::uint8_t is_entry_point = 0x10;
  constexpr std::uint8_t is_managed = 0x04;
  constexpr std::uint8_t cuda_object = 13;
  constexpr std::uint16_t first_reserved_section = 0xFF00;
  const elf_file file(bytes);
  check_extents(file, bytes);

  std::map<std::string_view, const elf_section*> info_of;
  for (const elf_section& section : file.sections()) {
    const std::string_view name = file.name_of(section);
    if (name.starts_with(".nv.info.")) info_of[name.substr(9)] = &section;
  }
  symbol_table table;
  std::vector<bool> is_visible;
  for (const auto& symbol : file.symbols(elf_section::symbols)) {
    if (symbol.section == 0) continue;
    require(symbol.text.size() <= max_name_bytes, "a name is too long");
    const int type = symbol.info & 0xF;
    if (type == elf_symbol::function && (symbol.other & is_entry_point) != 0) {
      if (!is_offered(symbol.text, toolkits)) continue;
      is_visible.push_back(symbol.info >> 4 != 0);
      const auto info = info_of.find(symbol.text);
      table.kernels.push_back(
          {std::string(symbol.text),
           info != info_of.end() ? read_parameters(file.bytes_in(*info->second)) : ""});
    } else if ((type == elf_symbol::object || type == cuda_object) &&
               symbol.section < first_reserved_section &&
               !is_compiler_data(symbol.text, symbol.size)) {
      const std::string_view section_name = file.name_of(file.section(symbol.section));
      // The bank of the user's constants is 2 on Fermi and 3 since.
      const bool is_constant = section_name == ".nv.constant3" || section_name == ".nv.constant2";
      if (!is_constant && !section_name.starts_with(".nv.global")) continue;
      const memory_space space = is_constant                        ? memory_space::constant
                                 : (symbol.other & is_managed) != 0 ? memory_space::managed
                                                                    : memory_space::device;
      table.variables.push_back(
          {std::string(symbol.text), normal_form(readable_name(symbol.text)), space, symbol.size});
    }
  }
  for (std::size_t i = 0; i < table.kernels.size(); ++i) {
    kernel_symbol& kernel = table.kernels[i];
    kernel.linkage = linkage_of(kernel.symbol, is_visible[i], !table.variables.empty());
  }
  return table;
}

driver_need read_cubin_need(std::string_view bytes) {
  const elf_file file(bytes);
  driver_need highest;
  for (const auto& symbol : file.symbols(elf_section::symbols)) {
    if (symbol.section == 0) highest.raise_to(need_of_call(symbol.text));
  }
  for (const elf_section& section : file.sections()) {
    if (file.name_of(section).starts_with(".nv.info."))
      highest.raise_to(
          need_of_parameters(size_of_parameters(read_parameters(file.bytes_in(section)))));
  }
  return highest;
}

bool is_unlinked_cubin(std::string_view bytes) {
  constexpr std::uint16_t relocatable = 1;
  return elf_file(bytes).header().type == relocatable;
}

}  // namespace cudacompat::format
