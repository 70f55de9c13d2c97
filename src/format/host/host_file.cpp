#include "format/host/host_file.hpp"

#include <algorithm>
#include <functional>

#include "format/bundle/reader.hpp"
#include "format/host/pe.hpp"
#include "format/image/cubin.hpp"
#include "format/image/elf.hpp"
#include "format/names/names.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::format {
namespace {

constexpr std::string_view archive_magic = "!<arch>\n";
constexpr std::string_view data_sections[] = {".rodata", ".rdata", ".lrodata", ".data", ".ldata"};

void add_section(file_contents& file, std::string_view member, std::string_view name,
                 std::string_view bytes) {
  const bool is_relocatable = name == "__nv_relfatbin" || name == "__nv_rel";
  if (is_relocatable || name == ".nv_fatbin" || name == ".nv_fatb") {
    for (fatbin& each : read_fatbins(bytes))
      file.groups.push_back({member, std::move(each), is_relocatable});
  } else if (name == ".nvFatBinSegment" || name == ".nvFatBi") {
    constexpr std::string_view linked_wrapper("\xB1\x43\x62\x46\2\0\0\0", 8);
    for (std::size_t at = 0; (at = bytes.find(linked_wrapper, at)) != std::string_view::npos; ++at)
      ++file.device_links;
  } else if (std::ranges::any_of(data_sections,
                                 [&](std::string_view each) { return name.starts_with(each); })) {
    file.data.push_back(bytes);
  }
}

void add_symbol(std::vector<std::string_view>& to, std::string_view symbol) {
  if (symbol.starts_with("cu") || symbol.starts_with("__cuda")) to.push_back(symbol);
}

void add_elf(file_contents& file, std::string_view member, std::string_view bytes, depth wanted) {
  constexpr std::uint64_t needed_library = 1;
  constexpr std::uint64_t own_name = 14;
  constexpr std::uint16_t object_file = 1;
  constexpr int weak = 2;
  const elf_file elf(bytes);
  file.is_linked = elf.header().type != object_file;
  if (elf.sections().empty()) file.data.push_back(bytes);  // Stripped even of its section table.
  for (const elf_section& section : elf.sections()) {
    const std::string_view contents = elf.bytes_in(section);
    add_section(file, member, elf.name_of(section), contents);
    for (std::size_t at = 0; section.type == section.dynamic && at + 16 <= contents.size();
         at += 16) {
      const auto tag = read_at<std::uint64_t>(contents, at);
      if (tag != needed_library && tag != own_name) continue;
      (tag == own_name ? file.soname : file.libraries.emplace_back()) = string_at(
          elf.bytes_in(elf.section(section.link)), read_at<std::uint64_t>(contents, at + 8));
    }
  }
  if (wanted == depth::code_only) return;
  for (const auto& symbol :
       elf.symbols(file.is_linked ? elf_section::dynamic_symbols : elf_section::symbols)) {
    if (symbol.section == 0 && symbol.info >> 4 != weak) add_symbol(file.imports, symbol.text);
    if (symbol.section != 0 && file.is_linked) add_symbol(file.exports, symbol.text);
  }
}

void add_pe(file_contents& file, std::string_view member, std::string_view bytes) {
  const pe_file pe(bytes);
  file.is_linked = bytes.starts_with("MZ");
  for (const pe_file::section& section : pe.sections())
    add_section(file, member, section.name, section.bytes);
  for (const pe_file::import& library : pe.imports()) {
    file.libraries.push_back(library.library);
    for (const std::string_view symbol : library.symbols) add_symbol(file.imports, symbol);
  }
  for (const std::string_view symbol : pe.exports()) add_symbol(file.exports, symbol);
}

void add_archive(file_contents& file, std::string_view bytes) {
  constexpr std::size_t header_size = 60;
  std::string_view long_names;
  for (std::uint64_t at = archive_magic.size(); at < bytes.size();) {
    const std::string_view header = slice(bytes, at, header_size);
    std::uint64_t size = 0;
    for (const char digit : trim(header.substr(48, 10))) {
      require(is_digit(digit), "an archive member has no size");
      size = size * 10 + static_cast<std::uint64_t>(digit - '0');
    }
    const std::string_view member = slice(bytes, at + header_size, size);
    at += header_size + round_up(size, 2);

    std::string_view name = trim(header.substr(0, 16));
    if (name == "//") long_names = member;
    if (name == "/" || name == "//" || name == "/SYM64/") continue;
    if (name.starts_with("/")) {
      name.remove_prefix(1);
      name = long_names.substr(
          std::min(static_cast<std::size_t>(take_number(name)), long_names.size()));
    }
    name = name.substr(0, name.find_first_of(std::string_view("/\n\0", 3)));
    if (is_64_bit_elf(member)) add_elf(file, name, member, depth::with_imports);
    if (is_pe(member)) add_pe(file, name, member);
  }
}

}  // namespace

code_group bare_image(const image& code, std::string_view bytes, code_place place) {
  return {{}, {{}, {{code, {}, bytes, bytes.size()}}}, false, place};
}

bool file_contents::has_in_data(std::string_view text) const {
  const std::boyer_moore_horspool_searcher searcher(text.begin(), text.end());
  return std::ranges::any_of(data, [&](std::string_view bytes) {
    return std::search(bytes.begin(), bytes.end(), searcher) != bytes.end();
  });
}

bool is_named_like_runtime_call(std::string_view symbol) {
  take_prefix(symbol, "__");
  return take_prefix(symbol, "cuda") && !symbol.empty() && symbol[0] >= 'A' && symbol[0] <= 'Z';
}

bool is_64_bit_elf(std::string_view bytes) {
  return bytes.starts_with(elf_magic) && bytes.substr(elf_magic.size()).starts_with("\2\1");
}

bool is_known_file(std::string_view bytes) {
  return bytes.starts_with(elf_magic) || bytes.starts_with(archive_magic) || is_pe(bytes) ||
         is_fatbin(bytes) || is_bundle(bytes) || is_ptx(bytes);
}

file_contents read_contents(std::string_view bytes, depth wanted) {
  file_contents file;
  if (is_bundle(bytes)) {
    file.data.push_back(bytes.substr(0, bundle_reader(bytes).header().total_size));
  } else if (is_cubin(bytes)) {
    file.groups.push_back(bare_image(describe_cubin(bytes), bytes, code_place::file));
  } else if (is_fatbin(bytes)) {
    for (fatbin& each : read_fatbins(bytes))
      file.groups.push_back({{}, std::move(each), false, code_place::file});
  } else if (is_ptx(bytes)) {
    file.groups.push_back(bare_image(describe_ptx(bytes), bytes, code_place::file));
  } else {
    if (bytes.starts_with(elf_magic)) {
      add_elf(file, {}, bytes, wanted);
    } else if (bytes.starts_with(archive_magic)) {
      add_archive(file, bytes);
    } else if (is_pe(bytes)) {
      add_pe(file, {}, bytes);
    } else {
      fail(errc::invalid_image,
           bytes.empty()
               ? "it is empty."
               : "it is not a program, library, object, archive, fatbin, cubin, PTX or bundle.");
    }
  }
  return file;
}

}  // namespace cudacompat::format
