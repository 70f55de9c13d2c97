#include "cli/pack/preprocess.hpp"

#include <algorithm>

#include "cli/toolkit/scratch.hpp"
#include "common/failure.hpp"
#include "system/process.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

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

/// From a line marker's string, which has C's escapes.
std::string unescaped(std::string_view text) {
  std::string plain;
  for (; !text.empty(); text.remove_prefix(1)) {
    char letter = text.front();
    if (text.size() > 1 && take_prefix(text, "\\")) {
      letter = text.front();
      if (text.size() >= 3 && is_digit(letter)) {
        letter = static_cast<char>(std::stoi(std::string(text.substr(0, 3)), nullptr, 8));
        text.remove_prefix(2);
      }
    }
    plain += letter;
  }
  return plain;
}

/// Asking nvcc for these would cost another run of the preprocessor.
void note_dependencies(const project& work, std::string_view preprocessed) {
  std::set<std::string_view> names;
  while (!preprocessed.empty()) {
    std::string_view line = trim(take_line(preprocessed));
    if ((take_prefix(line, "# ") || take_prefix(line, "#line ")) && take_number(line) >= 0 &&
        take_prefix(line, " \"")) {
      names.insert(line.substr(0, line.rfind('"')));
    }
  }
  for (const std::string_view name : names) {
    const fs::path file = fs::current_path() / fs::u8path(unescaped(name));
    std::error_code ignored;
    // A header that is a link stays one, so that the build sees it change its target.
    if (fs::is_regular_file(file, ignored))
      work.notes.depends_on(system::real_path(file.parent_path()) / file.filename());
  }
}

}  // namespace

tool_result preprocess(const project& work, const source_unit& source, const toolkit& tools,
                       std::vector<std::string> options) {
  const scratch_folder scratch;
  const fs::path output = scratch.path() / "unit.cup";
  const fs::path own =
      scratch.add("options", preprocessor_options(work, roots_of(work, source, tools)));
  options.insert(options.begin(),
                 {"-E", scratch.add("unit.cu", wrapper_of(source)).u8string(), "-o",
                  output.u8string(), "-Xcompiler", cat("\"@", own.generic_u8string(), '"')});
  const system::finished_process done = system::run(tools.nvcc, options);
  if (done.status != 0) return {false, done.output};

  std::string text = system::read_file(output);
  const std::string random = scratch.path().filename().u8string();
  for (std::size_t at = 0; (at = text.find(random, at)) != std::string::npos;)
    text.replace(at, random.size(), "<scratch>");
  note_dependencies(work, text);
  return {true, done.output, std::move(text)};
}

}  // namespace cudacompat::cli
