#include "cli/toolkit/toolkit.hpp"

#include <cudacompat/rules.hpp>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "cli/toolkit/scratch.hpp"
#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "system/folders.hpp"
#include "system/process.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* nvcc_name = system::is_windows ? "nvcc.exe" : "nvcc";
constexpr const char* ptxas_name = system::is_windows ? "ptxas.exe" : "ptxas";
constexpr const char* runtime_header = "cuda_runtime.h";

std::vector<std::string> words_of(std::string_view command) {
  std::istringstream in{std::string(command)};
  std::vector<std::string> words;
  for (std::string word; in >> std::quoted(word, '"', '\0');) words.push_back(word);
  return words;
}

int number_after(std::string_view text, std::string_view label) {
  text = text_after(text, label);
  return std::max(take_number(text), 0);
}

/// Those of the command that are not about its target or its files.
std::vector<std::string> options_in_ptxas_command(const std::vector<std::string>& words) {
  std::vector<std::string> kept;
  for (std::size_t i = 1; i < words.size() && words[i] != "-o"; ++i) {
    if (!words[i].starts_with("-arch=") && !words[i].ends_with(".ptx")) kept.push_back(words[i]);
  }
  return kept;
}

/// The commands of a dry run, which are the lines with temporary files, without those. They show
/// what nvcc has made of options files, of the environment and of the host compiler.
std::string commands_in(std::string_view dry_run) {
  constexpr std::string_view temporary = "tmpxft_";
  std::string commands;
  for (const std::string_view line : split(dry_run, "\r\n")) {
    for (const std::string& word : words_of(line.contains(temporary) ? line : "")) {
      if (!word.contains(temporary)) commands += word + '\n';
    }
  }
  return commands;
}

/// Beside nvcc, or else where nvcc would look for it.
fs::path ptxas_of(const fs::path& nvcc, std::string_view dry_run) {
  std::string_view folders = text_after(dry_run, "#$ PATH=");
  fs::path found = nvcc.parent_path() / ptxas_name;
  for (const std::string_view folder :
       split(trim(take_line(folders)), system::is_windows ? ";" : ":")) {
    if (!system::is_present(found)) found = utf8_path(folder) / ptxas_name;
  }
  return found;
}

/// For an nvcc that leaves finding them to its host compiler.
fs::path folder_of_headers(const fs::path& nvcc, std::vector<std::string> options) {
  const scratch_folder scratch;
  options.insert(options.end(), {"-E", utf8(scratch.add("empty.cu", ""))});
  const system::finished_process done = system::run(nvcc, options);
  const std::string_view before =
      std::string_view(done.output).substr(0, done.output.find(cat('/', runtime_header, '"')));
  if (before.size() == done.output.size())
    fail(errc::invalid_argument, in_quotes(utf8(nvcc)), " does not find its headers:\n",
         done.output);
  return system::real_path(utf8_path(before.substr(before.rfind('"') + 1)));
}

/// With bare file names: under line info, ptxas records the name of its input.
tool_result run_ptxas(const toolkit& tools, const std::vector<std::string>& arguments,
                      std::string_view ptx) {
  return tools.earlier->get(cat(tools.identity, join(arguments, "\n"), ptx), [&] {
    const scratch_folder scratch;
    scratch.add("part.ptx", ptx);
    const system::finished_process done = system::run(tools.ptxas, arguments, scratch.path());
    const fs::path cubin = scratch.path() / "part.cubin";
    return tool_result{done.status == 0, done.output,
                       system::is_present(cubin) ? system::read_file(cubin) : ""};
  });
}

/// Through a link, nvcc would not find its nvcc.profile.
fs::path nvcc_at(const fs::path& place) {
  fs::path nvcc = system::real_path(fs::is_directory(place) ? place / "bin" / nvcc_name : place);
  if (!system::is_present(nvcc)) {
    fail(errc::invalid_argument, in_quotes(utf8(place)),
         " is not a CUDA toolkit: it has no bin/nvcc.");
  }
  return nvcc;
}

template <class Open>
std::vector<toolkit> open_each(const std::vector<std::string>& places, const Open& open) {
  std::vector<toolkit> opened;
  opened.reserve(places.size());
  for (const std::string& place : places) opened.push_back(open(utf8_path(place)));
  if (places.empty()) {
    std::vector<fs::path> found = system::absolute_folders_in("CUDACXX");
    if (found.empty()) found = find_programs("nvcc");
    if (!found.empty()) opened.push_back(open(found.front()));
  }
  std::ranges::stable_sort(opened, std::greater(), &toolkit::version);
  return opened;
}

}  // namespace

toolkit toolkit::for_ptxas(const fs::path& place) {
  toolkit found;
  found.nvcc = nvcc_at(place);
  found.ptxas = found.nvcc.parent_path() / ptxas_name;
  found.identity = stamp_of(found.ptxas);
  if (system::is_present(found.ptxas))
    found.version =
        version_after<cuda_version>(system::run(found.ptxas, {"--version"}).output, "release ");
  return found.version.known() ? found : toolkit(place, {});
}

toolkit::toolkit(const fs::path& place, const std::vector<std::string>& nvcc_options)
    : nvcc(nvcc_at(place)) {
  std::vector<std::string> arguments = {"--dryrun", "--cubin", "any.cu"};
  arguments.insert(arguments.end(), nvcc_options.begin(), nvcc_options.end());
  const system::finished_process steps = system::run(nvcc, arguments);
  version = {number_after(steps.output, "__CUDACC_VER_MAJOR__="),
             number_after(steps.output, "__CUDACC_VER_MINOR__=")};
  if (steps.status != 0 || !version.known()) {
    fail(errc::invalid_argument, in_quotes(utf8(nvcc)), " does not work with these options:\n",
         steps.output);
  }

  ptxas = ptxas_of(nvcc, steps.output);
  hashes_source_path = steps.output.contains("--orig_src_path_name");
  identity = cat(stamp_of(nvcc), stamp_of(ptxas), commands_in(steps.output));
  for (std::string_view line : split(steps.output, "\r\n")) {
    line.remove_prefix(std::min<std::size_t>(3, line.size()));  // "#$ "
    if (line.starts_with("ptxas ")) ptxas_options = options_in_ptxas_command(words_of(line));
    if (!line.starts_with("INCLUDES=") && !line.starts_with("SYSTEM_INCLUDES=")) continue;
    for (const std::string& word : words_of(line.substr(line.find('=') + 1))) {
      const fs::path folder = utf8_path(word.starts_with("-I") ? word.substr(2) : word);
      if (fs::is_directory(folder)) include_directories.push_back(system::real_path(folder));
    }
  }
  const auto has_runtime = [](const fs::path& each) {
    return system::is_present(each / runtime_header);
  };
  if (std::ranges::none_of(include_directories, has_runtime)) {
    include_directories.push_back(folder_of_headers(nvcc, nvcc_options));
    shares_include_directory = true;
  }
}

bool toolkit::owns_header(const fs::path& file) const {
  if (!shares_include_directory) return true;
  const std::string first = utf8(*file.lexically_relative(include_directories.back()).begin());
  if (std::string_view(" .. cooperative_groups crt cub cuda nv thrust ")
          .contains(cat(' ', first, ' ')))
    return true;
  return first == file.filename() && system::read_file(file).contains("NVIDIA");
}

bool toolkit::builds(architecture target) const {
  return model_of(target.sm) != nullptr ? toolkit_builds(version, target)
                                        : version > newest_release.cuda;
}

std::vector<architecture> toolkit::targets(bool with_tegra) const {
  return targets_of(version, with_tegra);
}

std::vector<architecture> targets_of(cuda_version version, bool with_tegra) {
  std::vector<architecture> found;
  for (const gpu_model& model : gpu_table) {
    if (toolkit_builds(version, {model.sm}) && (with_tegra || !model.tegra))
      found.push_back({model.sm});
  }
  return found;
}

std::string toolkit::assemble(std::string_view ptx, architecture target, std::string& log) const {
  std::vector<std::string> arguments = ptxas_options;
  arguments.insert(arguments.end(), {cat("-arch=", target), "part.ptx", "-o", "part.cubin"});
  tool_result made = run_ptxas(*this, arguments, ptx);
  if (!made.succeeded)
    fail(errc::compile_failed, "ptxas ", version, " failed for ", target, ":\n", made.log);
  log += made.log;
  return std::move(made.output);
}

std::optional<std::string> toolkit::check(std::string_view ptx, architecture target) const {
  // ptxas reads the PTX of targets that it can no longer build, if it is asked about a later one.
  const std::vector<architecture> known = targets();
  if (!builds(target) && !known.empty() && target.sm < known.front().sm) target = known.front();
  tool_result made = run_ptxas(*this, {"-arch=" + to_string(target, "compute_"), "part.ptx"}, ptx);
  // Before 12.9, ptxas takes an 'a' target only for a real compile.
  if (!made.succeeded && made.log.contains("gpu architecture") && builds(target))
    made = run_ptxas(*this, {cat("-arch=", target), "--compile-only", "-O0", "part.ptx"}, ptx);
  return made.succeeded ? std::nullopt : std::optional(std::move(made.log));
}

std::vector<fs::path> find_programs(const char* name, const fs::path& root) {
  const std::string file = cat(name, system::is_windows ? ".exe" : "");
  std::vector<fs::path> places;
  for (const fs::path& folder : system::absolute_folders_in("PATH"))
    places.push_back(folder / file);
  for (const fs::path& folder : system::usual_toolkit_folders(root))
    places.push_back(folder / "bin" / file);

  std::vector<fs::path> found;
  for (const fs::path& place : places) {
    const auto is_same = [&](const fs::path& known) {
      return system::real_path(known) == system::real_path(place);
    };
    if (system::is_present(place) && std::ranges::none_of(found, is_same)) found.push_back(place);
  }
  return found;
}

std::vector<toolkit> open_toolkits(const std::vector<std::string>& places,
                                   const std::vector<std::string>& nvcc_options) {
  return open_each(places, [&](const fs::path& place) { return toolkit(place, nvcc_options); });
}

std::vector<toolkit> open_assemblers(const std::vector<std::string>& places) {
  return open_each(places, toolkit::for_ptxas);
}

}  // namespace cudacompat::cli
