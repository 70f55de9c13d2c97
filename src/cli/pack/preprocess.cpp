#include "cli/pack/preprocess.hpp"

#include <algorithm>

#include "cli/toolkit/scratch.hpp"
#include "common/checksum.hpp"
#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "system/process.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

std::string include_line(const std::string& path) {
  if (path.find_first_of("\"\n\r") != std::string::npos) {
    fail(errc::invalid_argument, in_quotes(path),
         " cannot be compiled: its path has a quote or a line end.");
  }
  return cat("#include \"", path, "\"\n");
}

// nvcc hands its arguments to a shell, and splits them at commas. So the user's paths and
// definitions reach the compiler only through files: this one, and the preprocessor's options.
std::string wrapper_of(const project& work, const source_unit& source) {
  // Anonymous namespaces are named after the first external symbol, or else after the process.
  // Sources that are linked together must differ in it.
  const std::string own = work.options.linking == load::device_linking::none
                              ? ""
                              : '_' + digest(source.name).substr(0, 8);
  std::string text = cat("int cudacompat_anchor", own, " = 0;\n");
  for (const std::string& header : work.options.pre_includes) text += include_line(header);
  text += include_line(generic_utf8(source.path));
  for (std::size_t i = 0; i < source.instantiations.size(); ++i) {
    text += cat("__device__ void* ", instance_prefix, i, own, " = (void*)&",
                source.instantiations[i], ";\n");
  }
  return text;
}

std::string preprocessor_options(const project& work) {
  std::string lines;
  const auto add = [&](const std::string& option) {
    lines += '"';
    for (const char c : option) {
      if (c == '"' || (c == '\\' && !system::is_windows)) lines += '\\';
      lines += c;
    }
    lines += "\"\n";
  };
  for (std::size_t i = 0; i < work.include_directories.size(); ++i) {
    const bool is_system = i >= work.options.include_directories.size() && !system::is_windows;
    add((is_system ? "-isystem" : "-I") + generic_utf8(work.include_directories[i]));
  }
  for (const std::string& definition : work.options.definitions) add("-D" + definition);
  for (const std::string& name : work.options.undefinitions) add("-U" + name);
  return lines;
}

tool_result run_preprocessor(const project& work, const toolkit& tools, architecture target,
                             const scratch_folder& scratch, std::string_view source,
                             std::string_view more_options) {
  const fs::path output = scratch.path() / "unit.cup";
  const fs::path own = scratch.add("options", cat(preprocessor_options(work), more_options));
  std::vector<std::string> options = nvcc_options(work, tools, target);
  options.insert(options.begin(), {"-E", utf8(scratch.add("unit.cu", source)), "-o", utf8(output),
                                   "-Xcompiler", cat("\"@", generic_utf8(own), '"')});
  const system::finished_process done = system::run(tools.nvcc, options);
  return {done.status == 0, done.output, done.status == 0 ? system::read_file(output) : ""};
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

/// Gives each file that the preprocessor has read a name that does not depend on where it is.
class file_namer {
 public:
  file_namer(const project& work, const source_unit& source, const toolkit& tools,
             const fs::path& scratch)
      : work_(work), tools_(tools), scratch_(scratch) {
    const auto add_root = [&](const fs::path& folder, file_owner owner) {
      roots_[generic_utf8(folder) + '/'] = owner;
    };
    add_root(source.path.parent_path(), file_owner::user);
    for (const fs::path& folder : work.include_directories) add_root(folder, file_owner::user);
    for (const fs::path& folder : tools.include_directories) add_root(folder, file_owner::toolkit);
  }

  /// `spelling` is as in a line marker. The file becomes a dependency.
  const std::string& name_of(std::string_view spelling, bool is_system) {
    if (const auto known = names_.find(spelling); known != names_.end()) return known->second;
    const std::string path = unescaped(spelling);
    const fs::path file = fs::current_path() / utf8_path(path);
    std::error_code ignored;
    if (!fs::is_regular_file(file, ignored))  // As "<built-in>", or what a #line has said.
      return names_.emplace(spelling, spelling).first->second;
    // A header that is a link stays one, so that the build sees it change its target.
    const fs::path real = system::real_path(file.parent_path()) / file.filename();
    if (file.parent_path() != scratch_) work_.notes.depends_on(real);

    std::string name = utf8(file.filename());
    file_owner owner = is_system ? file_owner::system : file_owner::user;
    const std::string whole = generic_utf8(real);
    for (const auto& [root, its_owner] : roots_) {  // The deepest comes last.
      if (!whole.starts_with(root) ||
          (its_owner == file_owner::toolkit && !tools_.owns_header(real)))
        continue;
      name = whole.substr(root.size());
      owner = its_owner;
    }
    std::replace_if(
        name.begin(), name.end(), [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
    const preprocessed_source::file named{utf8(real), owner};
    while (files.try_emplace(name, named).first->second.path != named.path)
      name.insert(0, "other/");
    names_.emplace(path, name);  // `__FILE__` has fewer escapes.
    return names_.emplace(spelling, name).first->second;
  }

  /// The line, with the short name in each string that is the path of a file, as `__FILE__` is.
  std::string with_short_names(std::string_view line) const {
    std::string changed;
    for (std::size_t quote; (quote = line.find('"')) != std::string_view::npos;) {
      changed += line.substr(0, quote + 1);
      line.remove_prefix(quote + 1);
      const auto known = names_.find(line.substr(0, line.find('"')));
      if (known == names_.end() || !utf8_path(known->first).is_absolute()) continue;
      changed += known->second;
      line.remove_prefix(known->first.size());
    }
    return changed += line;
  }

  std::map<std::string, preprocessed_source::file, std::less<>> files;

 private:
  const project& work_;
  const toolkit& tools_;
  const fs::path& scratch_;
  std::map<std::string, file_owner> roots_;
  std::map<std::string, std::string, std::less<>> names_;
};

}  // namespace

std::string preprocessed_source::with_paths(std::string_view log) const {
  std::string changed;
  while (!log.empty()) {
    std::string_view line = take_line(log);
    const std::size_t number = line.substr(0, line.find("): ")).rfind('(');
    if (const auto named = files.find(line.substr(0, number)); named != files.end()) {
      changed += named->second.path;
      line.remove_prefix(named->first.size());
    }
    changed += line;
  }
  return changed;
}

std::string_view file_in_line_marker(std::string_view line) {
  const bool is_marker = (take_prefix(line, "# ") || take_prefix(line, "#line ")) &&
                         take_number(line) >= 0 && take_prefix(line, " \"");
  return is_marker ? line.substr(0, line.rfind('"')) : std::string_view();
}

std::vector<std::string> nvcc_options(const project& work, const toolkit& tools,
                                      architecture target) {
  const std::string name = to_string(target, "compute_");
  // Under plain -arch, nvcc -E leaves out the macros of an 'a' or 'f' target.
  std::vector<std::string> options = {cat("-gencode=arch=", name, ",code=", name),
                                      "-Wno-deprecated-gpu-targets"};
  const std::vector<std::string>& given = work.options.others;
  const auto sets_dialect = [](const std::string& option) { return option.starts_with("--std="); };
  if (tools.version.major >= 11 && std::ranges::none_of(given, sets_dialect))
    options.emplace_back("-std=c++17");
  options.insert(options.end(), given.begin(), given.end());
  return options;
}

preprocessed_source preprocess(const project& work, const source_unit& source, const toolkit& tools,
                               architecture target) {
  const scratch_folder scratch;
  const tool_result done =
      run_preprocessor(work, tools, target, scratch, wrapper_of(work, source), "");
  if (!done.succeeded) nvcc_failed(source, tools, target, done.log);
  work.notes.warn(done.log);

  file_namer namer(work, source, tools, scratch.path());
  std::string text;
  text.reserve(done.output.size());
  for (std::string_view rest = done.output; !rest.empty();) {
    const std::string_view line = take_line(rest);
    const std::string_view file = file_in_line_marker(line);
    if (file.empty()) {
      text += namer.with_short_names(line);
      continue;
    }
    const auto start = static_cast<std::size_t>(file.data() - line.data());
    const std::string_view flags = line.substr(start + file.size());
    text.append(line.substr(0, start))
        .append(namer.name_of(file, flags.contains(" 3")))
        .append(flags);
  }
  return {std::move(text), std::move(namer.files)};
}

std::string predefinitions(const project& work, const toolkit& tools) {
  const scratch_folder scratch;
  const architecture target = tools.targets().at(0);
  tool_result done = run_preprocessor(work, tools, target, scratch, "",
                                      system::is_windows ? "-Zc:preprocessor -PD" : "-dM");
  if (!done.succeeded) nvcc_failed(work.sources.front(), tools, target, done.log);
  return std::move(done.output);
}

void nvcc_failed(const source_unit& source, const toolkit& tools, architecture target,
                 std::string_view log) {
  fail(errc::compile_failed, "nvcc ", tools.version, " failed on ", in_quotes(utf8(source.path)),
       " for ", target, ":\n", log);
}

}  // namespace cudacompat::cli
