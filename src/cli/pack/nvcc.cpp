#include "cli/pack/nvcc.hpp"

#include <algorithm>

#include "cli/pack/preprocess.hpp"
#include "cli/toolkit/scratch.hpp"
#include "common/failure.hpp"
#include "format/ptx/reader.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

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
  const std::string name = to_string(target, "compute_");
  std::vector<std::string> options = {
      // Under plain -arch, nvcc -E leaves out the macros of an 'a' or 'f' target.
      cat("-gencode=arch=", name, ",code=", name), "-Wno-deprecated-gpu-targets",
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

tool_result compile_preprocessed(std::string_view unit, const toolkit& tools,
                                 std::vector<std::string> options) {
  const scratch_folder scratch;
  const fs::path output = scratch.path() / "unit.ptx";
  options.insert(options.begin(),
                 {"--ptx", scratch.add("unit.cup", unit).u8string(), "-o", output.u8string()});
  const system::finished_process done = system::run(tools.nvcc, options);
  return {done.status == 0, done.output, done.status == 0 ? system::read_file(output) : ""};
}

}  // namespace

compiled_source compile_to_ptx(const project& work, const source_unit& source, const toolkit& tools,
                               architecture target) {
  const auto output_of = [&](tool_result step) {
    if (!step.succeeded) {
      fail(errc::compile_failed, "nvcc ", tools.version, " failed on ",
           in_quotes(source.path.u8string()), " for ", target, ":\n", step.log);
    }
    work.notes.warn(step.log);
    return std::move(step.output);
  };
  // Only the preprocessed text tells for sure whether anything has changed since the last build.
  const std::vector<std::string> options = nvcc_options(work, tools, target);
  const std::string unit = output_of(preprocess(work, source, tools, options));
  const std::string ptx =
      output_of(tools.earlier->get(cat(tools.identity, join(options, "\n"), unit),
                                   [&] { return compile_preprocessed(unit, tools, options); }));
  return tidy(format::clean_ptx(ptx), source);
}

}  // namespace cudacompat::cli
