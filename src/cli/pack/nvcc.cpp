#include "cli/pack/nvcc.hpp"

#include <algorithm>

#include "cli/pack/depfile.hpp"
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

/// For a file of options.
std::string option_line(std::string_view option) {
  std::string line = "\"";
  for (const char c : option) {
    if (c == '"' || (c == '\\' && !system::is_windows)) line += '\\';
    line += c;
  }
  return line + "\"\n";
}

std::string preprocessor_options(const project& work, const std::vector<std::string>& roots) {
  std::string lines;
  const auto add = [&](const std::string& option) { lines += option_line(option); };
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

std::vector<std::string> nvcc_options(const project& work, const toolkit& tools,
                                      architecture target) {
  std::vector<std::string> options = {"--ptx", "-arch=" + to_string(target, "compute_"),
                                      "-Wno-deprecated-gpu-targets",
                                      // The names of internal symbols hold a hash of this path.
                                      "-Xcicc", "--orig_src_path_name", "-Xcicc", "unit.cu"};
  const auto sets_dialect = [](const std::string& option) {
    return starts_with(option, "-std") || starts_with(option, "--std");
  };
  if (tools.version.major >= 11 &&
      std::none_of(work.nvcc_options.begin(), work.nvcc_options.end(), sets_dialect)) {
    options.emplace_back("-std=c++17");
  }
  options.insert(options.end(), work.nvcc_options.begin(), work.nvcc_options.end());
  return options;
}

/// All that one run of nvcc is told.
struct nvcc_input {
  std::string unit;
  std::string preprocessor_options;
  std::vector<std::string> options;
};

tool_result run_nvcc(const toolkit& tools, nvcc_input input, std::string_view subject) {
  const scratch_folder scratch;
  const fs::path output = scratch.path() / "unit.ptx";
  const std::string depfile = (scratch.path() / "unit.d").u8string();
  // Asked of nvcc, the headers cost a second run of the preprocessor. MSVC writes no Makefile rule.
  for (const std::string& word : {std::string("-MD"), std::string("-MF"), depfile}) {
    if (system::is_windows) {
      input.options.push_back(word);
    } else {
      input.preprocessor_options += option_line(word);
    }
  }
  input.options.insert(
      input.options.begin(),
      {scratch.add("unit.cu", input.unit).u8string(), "-o", output.u8string(), "-Xcompiler",
       '@' + scratch.add("options", input.preprocessor_options).u8string()});
  const system::finished_process done = system::run(tools.nvcc, input.options);
  if (done.status != 0)
    fail(errc::compile_failed, "nvcc ", tools.version, " failed on ", subject, ":\n", done.output);

  tool_result made{system::read_file(output), done.output};
  for (const fs::path& named : read_depfile(system::read_file(fs::u8path(depfile)))) {
    const fs::path file = fs::absolute(named);
    if (file.parent_path() != scratch.path() && fs::is_regular_file(file))
      made.files_read.push_back(file);
  }
  return made;
}

}  // namespace

compiled_source compile_to_ptx(const project& work, const source_unit& source, const toolkit& tools,
                               architecture target) {
  const nvcc_input input{wrapper_of(source),
                         preprocessor_options(work, roots_of(work, source, tools)),
                         nvcc_options(work, tools, target)};
  const tool_result made = tools.earlier->get(
      cat(tools.identity, input.unit, input.preprocessor_options, join(input.options, "\n")), [&] {
        return run_nvcc(tools, input, cat(in_quotes(source.path.u8string()), " for ", target));
      });
  work.notes.warn(made.log);
  for (const fs::path& file : made.files_read) work.notes.depends_on(file.lexically_normal());
  return tidy(format::clean_ptx(made.output), source);
}

}  // namespace cudacompat::cli
