#include "cli/pack/project.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "system/file.hpp"
#include "system/process.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

fs::path resolved(std::string_view path) {
  return system::real_path(fs::absolute(utf8_path(path)));
}

bool is_source(const fs::path& path) {
  const std::string extension = utf8(path.extension());
  return extension == ".cu" || extension == ".cuh" || extension == ".cpp" || extension == ".CU";
}

/// nvcc gets them from us, in their place among the others, and so must not read them again.
void take_from_environment(const char* variable, std::vector<std::string>& words) {
  for (std::string& word : load::split_options(system::environment(variable)))
    words.push_back(std::move(word));
  system::remove_from_environment(variable);
}

load::compiler_options options_of(const pack_arguments& arguments, build_notes& notes) {
  std::vector<std::string> words;
  take_from_environment("NVCC_PREPEND_FLAGS", words);
  const auto add_whole = [&](const char* option, std::string_view value) {
    words.insert(words.end(), {option, load::as_one_item(value)});
  };
  for (const std::string& folder : arguments.include_directories) add_whole("-I", folder);
  for (const std::string& definition : arguments.definitions) add_whole("-D", definition);
  words.insert(words.end(), arguments.nvcc_options.begin(), arguments.nvcc_options.end());
  take_from_environment("NVCC_APPEND_FLAGS", words);

  load::compiler_options options(words, [&](const std::string& file) {
    notes.depends_on(resolved(file));
    return system::read_file(utf8_path(file));
  });
  load::check_for_bundle(options);
  // Some steps run in another folder.
  for (std::string& each : options.pre_includes) {
    if (system::is_present(utf8_path(each))) each = generic_utf8(resolved(each));
  }
  for (std::string& each : options.others) {
    for (const std::string_view option : {"--compiler-bindir=", "--libdevice-directory="}) {
      std::string_view path = each;
      if (take_prefix(path, option) && utf8_path(path).has_parent_path())
        each = cat(option, utf8(fs::absolute(utf8_path(path))));
    }
  }
  return options;
}

/// The end of the path, with as few folders as no other of `all` ends in.
std::string distinct_name(const fs::path& path, const std::vector<fs::path>& all) {
  fs::path name = path.filename();
  const auto ends_alike = [&](const fs::path& other) {
    return other != path && generic_utf8(other).ends_with('/' + generic_utf8(name));
  };
  for (fs::path folder = path.parent_path();
       folder.has_relative_path() && std::ranges::any_of(all, ends_alike);
       folder = folder.parent_path()) {
    name = folder.filename() / name;
  }
  std::string text = generic_utf8(name);
  std::ranges::replace(text, ':', '_');  // It parts a source's name from a kernel's.
  return text;
}

}  // namespace

project::project(const pack_arguments& arguments) : jobs(arguments.jobs) {
  options = options_of(arguments, notes);
  for (const auto* list : {&options.include_directories, &options.system_include_directories}) {
    for (const std::string& folder : *list) include_directories.push_back(resolved(folder));
  }
  for (const std::string& definition : arguments.run_time_definitions)
    run_time_definitions.push_back(load::normal_definition(definition));

  std::vector<fs::path> paths;
  for (const std::string& input : arguments.inputs) paths.push_back(resolved(input));
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    const std::string& input = arguments.inputs[static_cast<std::size_t>(path - paths.begin())];
    system::file(*path, system::file::mode::read).size();
    if (*path == resolved(arguments.output) && path->extension() != ".ccb")
      fail(errc::invalid_argument, "The output would overwrite the input ", in_quotes(input), ".");
    notes.depends_on(*path);
    if (std::find(paths.begin(), path, *path) == path)
      (is_source(utf8_path(input)) ? sources : ready_images)
          .push_back({*path, distinct_name(*path, paths)});
  }

  toolkits = open_toolkits(arguments.toolkits, options.others);
  if (toolkits.empty() && !sources.empty()) {
    fail(errc::invalid_argument,
         "No CUDA toolkit was found: put nvcc on PATH, or name one with --toolkit (TOOLKITS).");
  }
  earlier = std::make_shared<earlier_results>(
      arguments.reuse_folder.empty() ? fs::path()
                                     : utf8_path(arguments.reuse_folder) / arguments.name);
  for (toolkit& tools : toolkits) {
    tools.earlier = earlier;
    notes.depends_on(tools.nvcc);
  }
}

void build_notes::depends_on(const std::filesystem::path& file) {
  const std::lock_guard lock(mutex_);
  dependencies_.insert(file);
}

void build_notes::warn(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (!trim(text).empty() && warnings_.insert(text).second) complain(text);
}

std::set<std::filesystem::path> build_notes::dependencies() const {
  const std::lock_guard lock(mutex_);
  return dependencies_;
}

}  // namespace cudacompat::cli
