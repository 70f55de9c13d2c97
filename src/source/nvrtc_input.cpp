#include "source/nvrtc_input.hpp"

#include <set>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "source/directives.hpp"
#include "source/host_types.hpp"
#include "source/prelude.hpp"
#include "source/standard_headers.hpp"
#include "system/file.hpp"

namespace cudacompat::load {
namespace {

namespace fs = std::filesystem;

constexpr const char* prelude = "cudacompat/prelude.h";

// The toolkit's headers would take the host compiler's macros for a sign that its library is there.
// So those macros are switched off while the user's files include one.
constexpr const char* macros_on = "cudacompat/host_macros.h";
constexpr const char* macros_off = "cudacompat/no_host_macros.h";
constexpr const char* without_macros = "cudacompat/toolkit/";

std::vector<source_file> macro_switches(const std::vector<std::string>& macros) {
  std::string on = "\n";
  std::string off = "\n";
  for (const std::string_view each : macros) {
    const std::string_view name = each.substr(0, each.find('='));
    const std::string is_ours = cat("CUDACOMPAT_DEFINED_", name);
    on += cat("#ifndef ", name, "\n#define ", name, ' ', text_after(each, "="), "\n#define ",
              is_ours, "\n#endif\n");
    off += cat("#ifdef ", is_ours, "\n#undef ", name, "\n#undef ", is_ours, "\n#endif\n");
  }
  return {{macros_on, on}, {macros_off, off}};
}

std::vector<fs::path> include_folders_beside(const fs::path& nvrtc) {
  const fs::path root = nvrtc.parent_path().parent_path();
  std::vector<fs::path> folders;
  for (const fs::path& folder : {root / "include", root / "include" / "cccl"}) {
    if (system::is_present(folder / "cuda_fp16.h") || system::is_present(folder / "cub"))
      folders.push_back(folder);
  }
  return folders;
}

std::string name_beside(std::string_view includer, std::string_view header) {
  return generic_utf8((utf8_path(includer).parent_path() / utf8_path(header)).lexically_normal());
}

}  // namespace

nvrtc_input::nvrtc_input(const format::source_package& source,
                         const std::vector<std::string>& late_definitions, const fs::path& nvrtc,
                         cuda_version version) {
  const std::vector<source_file> standard = standard_headers();
  std::set<std::string> supplied;
  for (const auto* list : {&source.files, &standard}) {
    for (const source_file& file : *list) supplied.insert(file.name);
  }
  std::set<std::string> names;
  const auto add = [&](source_file file) {  // The first of each name counts: the user's own.
    if (names.insert(file.name).second) files.push_back(std::move(file));
  };

  // A name in quotes would be looked for in the working directory too, unknown to the cache.
  std::set<std::string> from_toolkit;
  bool has_computed_include = false;
  for (const source_file& file : source.files) {
    const auto redirect = [&](const directive& each) -> std::optional<std::string> {
      has_computed_include |= each.keyword == "include" && each.included.empty();
      if (each.included.empty()) return std::nullopt;
      const std::string header(each.header());
      const std::string beside = each.is_quoted() ? name_beside(file.name, header) : header;
      if (supplied.contains(beside)) return including(each, beside);
      if (supplied.contains(header)) return including(each, header);
      from_toolkit.insert(header);
      return including(each, source.host_macros.empty() ? header : without_macros + header);
    };
    add({file.name, with_directives(file.text, redirect)});
  }
  if (has_computed_include && version >= cuda_version{11, 8})
    options.emplace_back("--no-source-include");

  for (const std::string& header : from_toolkit) {
    add({without_macros + header, cat("#include <", macros_off, ">\n#include <", header,
                                      ">\n#include <", macros_on, ">\n")});
  }
  add({prelude, prelude_for(source, late_definitions)});
  options.push_back(cat("--pre-include=", prelude));
  if (!source.host_macros.empty()) {
    for (source_file& each : macro_switches(source.host_macros)) add(std::move(each));
    options.push_back(cat("--pre-include=", macros_on));
  }
  for (const std::string& name : source.pre_includes) options.push_back("--pre-include=" + name);

  for (const source_file& header : source.toolkit_headers) {
    const bool has_integers = header.name.contains("stdint") || header.name.contains("_helpers.h");
    add({header.name, has_integers ? with_host_integers(header.text) : header.text});
  }
  const bool reads_toolkit =
      !source.carries_includes && (has_computed_include || !from_toolkit.empty());
  for (const fs::path& folder :
       reads_toolkit ? include_folders_beside(nvrtc) : std::vector<fs::path>()) {
    options.push_back("-I" + utf8(folder));
    for (const char* name : headers_with_own_integers) {
      if (system::is_present(folder / name))
        add({name, with_host_integers(system::read_file(folder / name))});
    }
  }
  for (const source_file& header : standard) add(header);
}

}  // namespace cudacompat::load
