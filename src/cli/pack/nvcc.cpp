#include "cli/pack/nvcc.hpp"

#include <algorithm>

#include "cli/toolkit/scratch.hpp"
#include "common/failure.hpp"
#include "format/ptx.hpp"
#include "system/process.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view instance_prefix = "cudacompat_instance_";

// nvcc hands its arguments to a shell, and splits them at commas. So the user's paths and
// definitions reach the compiler only through files: this one, and the preprocessor's options.
std::string wrapper_of(const source_unit& source) {
  const std::string path = source.path.generic_u8string();
  if (path.find_first_of("\"\n\r") != std::string::npos) {
    fail(errc::invalid_argument, in_quotes(path),
         " cannot be compiled: its path has a quote or a line end.");
  }
  // Anonymous namespaces are named after the first external symbol, or else after the process.
  std::string text = cat("int cudacompat_anchor = 0;\n#include \"", path, "\"\n");
  for (std::size_t i = 0; i < source.instantiations.size(); ++i) {
    text += cat("__device__ void* ", instance_prefix, i, " = (void*)&", source.instantiations[i],
                ";\n");
  }
  return text;
}

/// The folders whose paths must not show in the code, the deepest last.
std::vector<std::string> roots_of(const project& work, const source_unit& source,
                                  const toolkit& tools) {
  std::vector<std::string> roots = {source.path.parent_path().generic_u8string() + '/'};
  for (const auto* folders : {&work.include_directories, &tools.include_directories}) {
    for (const fs::path& folder : *folders) roots.push_back(folder.generic_u8string() + '/');
  }
  roots.push_back(tools.nvcc.parent_path().generic_u8string() + "/../");
  std::sort(roots.begin(), roots.end());
  return roots;
}

std::string preprocessor_options(const project& work, const std::vector<std::string>& roots) {
  std::string lines;
  const auto add = [&](const std::string& option) {
    lines += '"';
    for (const char c : option) {
      if (c == '"' || (c == '\\' && !system::is_windows)) lines += '\\';
      lines += c;
    }
    lines += "\"\n";
  };
  for (const fs::path& folder : work.include_directories) add("-I" + folder.generic_u8string());
  for (const std::string& definition : work.definitions) add("-D" + definition);
  for (const std::string& root : roots) {  // For __FILE__, which `assert` puts into the code.
    add(system::is_windows ? "-d1trimfile:" + fs::u8path(root).make_preferred().u8string() + '\\'
                           : cat("-fmacro-prefix-map=", root, '='));
  }
  return lines;
}

/// Line info keeps only the name of each file.
std::string without_folder(std::string_view file_directive) {
  const std::size_t open = file_directive.find('"');
  const std::size_t close = file_directive.rfind('"');
  const std::size_t slash = file_directive.find_last_of("/\\", close);
  const std::size_t name = slash != std::string_view::npos && slash > open ? slash : open;
  return cat(file_directive.substr(0, open + 1), file_directive.substr(name + 1, close - name),
             '\n');
}

compiled_source tidy(std::string_view ptx, const source_unit& source) {
  compiled_source made;
  made.ptx.reserve(ptx.size());
  while (!ptx.empty()) {
    const std::string_view line = take_line(ptx);
    const std::size_t instance =
        starts_with(line, ".global") ? line.find(instance_prefix) : line.npos;
    if (instance != line.npos && contains(line, "=")) {
      std::string_view number = line.substr(instance + instance_prefix.size());
      made.instantiations.emplace(
          split(line, " =;\n").back(),
          source.instantiations.at(static_cast<std::size_t>(take_number(number))));
    } else {
      made.ptx +=
          starts_with(line, "\t.file") && contains(line, "\"") ? without_folder(line) : line;
    }
  }
  return made;
}

void note_dependencies(const project& work, const fs::path& depfile, const fs::path& scratch) {
  const std::string rule = system::read_file(depfile);
  for (std::string_view line : split(rule, "\r\n")) {
    if (ends_with(line, "\\")) line.remove_suffix(1);
    std::string name(trim(line));
    for (std::size_t at = 0; (at = name.find("\\ ", at)) != std::string::npos;) name.erase(at, 1);
    const fs::path file = fs::absolute(fs::u8path(name.empty() ? "." : name)).lexically_normal();
    if (file.parent_path() != scratch && fs::is_regular_file(file)) work.notes.depends_on(file);
  }
}

}  // namespace

compiled_source compile_to_ptx(const project& work, const source_unit& source, const toolkit& tools,
                               architecture target) {
  const scratch_folder scratch;
  const fs::path output = scratch.path() / "unit.ptx";
  const fs::path depfile = scratch.path() / "unit.d";
  std::vector<std::string> arguments = {
      "--ptx", "-arch=" + to_string(target, "compute_"), "-Wno-deprecated-gpu-targets",
      scratch.add("unit.cu", wrapper_of(source)).u8string(), "-o", output.u8string(), "-MD", "-MF",
      depfile.u8string(), "-Xcompiler",
      '@' + scratch.add("options", preprocessor_options(work, roots_of(work, source, tools)))
                .u8string(),
      // The names of internal symbols hold a hash of this path.
      "-Xcicc", "--orig_src_path_name", "-Xcicc", "unit.cu"};
  const auto sets_dialect = [](const std::string& option) {
    return starts_with(option, "-std") || starts_with(option, "--std");
  };
  if (tools.version.major >= 11 &&
      std::none_of(work.nvcc_options.begin(), work.nvcc_options.end(), sets_dialect)) {
    arguments.emplace_back("-std=c++17");
  }
  arguments.insert(arguments.end(), work.nvcc_options.begin(), work.nvcc_options.end());

  const system::finished_process done = system::run(tools.nvcc, arguments);
  if (done.status != 0) {
    fail(errc::compile_failed, "nvcc ", tools.version, " failed on ",
         in_quotes(source.path.u8string()), " for ", target, ":\n", done.output);
  }
  work.notes.warn(done.output);
  note_dependencies(work, depfile, scratch.path());
  return tidy(format::clean_ptx(system::read_file(output)), source);
}

}  // namespace cudacompat::cli
