#include "cli/pack/nvcc.hpp"

#include <algorithm>

#include "cli/pack/preprocess.hpp"
#include "cli/toolkit/scratch.hpp"
#include "common/failure.hpp"
#include "common/utf8.hpp"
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
    const std::size_t instance = line.starts_with(".global") || line.starts_with(".visible .global")
                                     ? line.find(instance_prefix)
                                     : line.npos;
    if (instance != line.npos && line.contains("=")) {
      std::string_view number = line.substr(instance + instance_prefix.size());
      made.instantiations.emplace(
          split(line, " =;\n").back(),
          source.instantiations.at(static_cast<std::size_t>(take_number(number))));
    } else {
      made.ptx += line.starts_with("\t.file") && line.contains("\"") ? without_folder(line) : line;
    }
  }
  return made;
}

/// `phase` tells what to make: "--ptx".
tool_result compile_preprocessed(std::string_view unit, const toolkit& tools, const char* phase,
                                 std::vector<std::string> options) {
  return tools.earlier->get(cat(tools.identity, phase, join(options, "\n"), unit), [&] {
    const scratch_folder scratch;
    const fs::path output = scratch.path() / "unit.out";
    // Internal symbols hold a hash of the path, and debug info holds the name.
    const char* const path = tools.hashes_source_path ? "--orig_src_path_name,unit.cu," : "";
    options.insert(options.begin(), {phase, utf8(scratch.add("unit.cup", unit)), "-o", utf8(output),
                                     "-Xcicc", cat(path, "--orig_src_file_name,unit.cu")});
    // Debug info names the working directory.
    const system::finished_process done =
        system::run(tools.nvcc, options, scratch.path().root_path());
    return tool_result{done.status == 0, done.output,
                       done.status == 0 ? system::read_file(output) : ""};
  });
}

}  // namespace

compiled_source compile_to_ptx(const project& work, const source_unit& source, const toolkit& tools,
                               architecture target, bool wants_lto) {
  // Only the preprocessed text tells for sure whether anything has changed since the last build.
  const preprocessed_source unit = preprocess(work, source, tools, target);
  std::vector<std::string> options = nvcc_options(work, tools, target);
  // Here ptxas only parses, and would warn that it ignores them.
  const auto is_for_ptxas = [](const std::string& each) {
    return each.starts_with("--ptxas-options=");
  };
  std::erase_if(options, is_for_ptxas);

  const tool_result done = compile_preprocessed(unit.text, tools, "--ptx", options);
  if (!done.succeeded) nvcc_failed(source, tools, target, unit.with_paths(done.log));
  work.notes.warn(unit.with_paths(done.log));
  compiled_source made = tidy(format::clean_ptx(done.output), source);
  made.declared = read_declarations(unit);
  if (wants_lto) {
    options.front() =
        cat("-gencode=arch=", to_string(target, "compute_"), ",code=", to_string(target, "lto_"));
    tool_result lto = compile_preprocessed(unit.text, tools, "--fatbin", options);
    if (!lto.succeeded) nvcc_failed(source, tools, target, unit.with_paths(lto.log));
    made.lto = std::move(lto.output);
  }
  return made;
}

}  // namespace cudacompat::cli
