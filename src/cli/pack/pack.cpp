#include <algorithm>

#include "cli/compress.hpp"
#include "cli/console.hpp"
#include "cli/in_parallel.hpp"
#include "cli/pack/arguments.hpp"
#include "cli/pack/embed_source.hpp"
#include "cli/pack/includes.hpp"
#include "cli/pack/outputs.hpp"
#include "cli/pack/promise.hpp"
#include "cli/pack/summary.hpp"
#include "cli/pack/widening.hpp"
#include "common/spelling.hpp"
#include "format/bundle/ingest.hpp"
#include "format/bundle/writer.hpp"
#include "source/compiler_options.hpp"
#include "system/file.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

bool is_source(const fs::path& path) {
  const std::string extension = path.extension().u8string();
  return extension == ".cu" || extension == ".cuh" || extension == ".cpp" || extension == ".CU";
}

void check_nvcc_options(const std::vector<std::string>& options) {
  for (const std::string& option : options) {
    for (const char* own :
         {"-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"}) {
      if (starts_with(option, own)) {
        fail(errc::invalid_argument,
             "Name architectures with --architectures (ARCHITECTURES), not with ", own, ".");
      }
    }
    if (option == "-dc" || option == "-dlto" || option == "-rdc=true" ||
        option == "--relocatable-device-code=true") {
      fail(errc::invalid_argument, "A bundle cannot hold relocatable code (", option,
           "): include the device functions in the source, or pack a linked cubin as an image.");
    }
  }
}

void describe_project(const pack_arguments& arguments, project& work) {
  std::vector<std::string> words;
  for (const std::string& folder : arguments.include_directories)
    words.insert(words.end(), {"-I", folder});
  for (const std::string& definition : arguments.definitions)
    words.insert(words.end(), {"-D", definition});
  words.insert(words.end(), arguments.nvcc_options.begin(), arguments.nvcc_options.end());
  const format::compiler_options options(words);
  check_nvcc_options(options.others);

  for (const std::string& folder : options.include_directories) {
    if (!folder.empty())
      work.include_directories.push_back(system::real_path(fs::absolute(fs::u8path(folder))));
  }
  work.definitions = format::last_of_each(options.definitions);
  work.nvcc_options = options.others;
  work.max_registers = options.max_registers;
  work.jobs = arguments.jobs;
  for (const std::string& input : arguments.inputs) {
    const fs::path path = system::real_path(fs::absolute(fs::u8path(input)));
    system::file(path, system::file::mode::read).size();
    if (path == system::real_path(fs::absolute(fs::u8path(arguments.output))) &&
        path.extension() != ".ccb") {
      fail(errc::invalid_argument, "The output would overwrite the input ", in_quotes(input), ".");
    }
    work.notes.depends_on(path);
    const auto is_same = [&](const source_unit& known) { return known.path == path; };
    if (is_source(fs::u8path(input)) &&
        std::none_of(work.sources.begin(), work.sources.end(), is_same)) {
      work.sources.push_back({path});
    }
  }
  work.toolkits = open_toolkits(arguments.toolkits, work.nvcc_options);
  if (work.toolkits.empty() && !work.sources.empty()) {
    fail(errc::invalid_argument,
         "No CUDA toolkit was found: put nvcc on PATH, or name one with --toolkit (TOOLKITS).");
  }
  work.earlier = std::make_shared<earlier_results>(
      arguments.reuse_folder.empty() ? fs::path()
                                     : fs::u8path(arguments.reuse_folder) / arguments.name);
  for (toolkit& tools : work.toolkits) {
    tools.earlier = work.earlier;
    work.notes.depends_on(tools.nvcc);
  }
  assign_instantiations(work, arguments.instantiations);
}

std::vector<format::build> ready_builds(const pack_arguments& arguments, const project& work) {
  std::vector<format::build> builds;
  for (const std::string& input : arguments.inputs) {
    if (is_source(fs::u8path(input))) continue;
    system::file file(fs::u8path(input), system::file::mode::read);
    for (format::build& each : with_subject(cat("Cannot use ", in_quotes(input)),
                                            [&] { return format::builds_in(file.map()); })) {
      builds.push_back(std::move(each));
    }
  }
  widen_builds(builds, work);
  return builds;
}

std::vector<architecture> promised_gpus(const pack_arguments& arguments,
                                        const std::vector<format::build>& builds) {
  std::vector<architecture> gpus = listed_architectures(arguments.architectures);
  if (!gpus.empty()) return gpus;
  for (const format::build& each : builds) {
    if (each.code.target.sm != 0 && std::count(gpus.begin(), gpus.end(), each.code.target) == 0)
      gpus.push_back(each.code.target);
  }
  if (gpus.empty())
    fail(errc::invalid_argument,
         "--min-driver promises to run without NVRTC, so it needs architectures.");
  return gpus;
}

void compress_parts(std::vector<format::build>& builds, unsigned jobs) {
  // A smaller part takes longer to unpack than to read.
  constexpr std::size_t worth_compressing = 8192;
  constexpr std::size_t large = std::size_t{4} << 20;
  std::vector<format::part*> parts;
  for (format::build& each : builds) {
    for (format::part& piece : each.parts) {
      if (piece.plain_size == 0 && piece.bytes.size() >= worth_compressing) parts.push_back(&piece);
    }
  }
  in_parallel("compressing", parts.size(), jobs, [&](std::size_t i) {
    format::part& piece = *parts[i];
    piece.plain_size = piece.bytes.size();
    piece.bytes = compress(compression::zstd, piece.bytes,
                           piece.plain_size > large ? effort::quick : effort::usual);
  });
}

}  // namespace

int pack(const pack_arguments& arguments) {
  check_bundle_name(arguments.name);
  const cuda_version min_driver =
      arguments.min_driver.empty() ? cuda_version{} : parse_driver(arguments.min_driver);
  project work;
  describe_project(arguments, work);

  std::vector<format::build> ready = ready_builds(arguments, work);
  const std::vector<build_target> targets =
      work.sources.empty() ? std::vector<build_target>()
                           : plan_targets(arguments.architectures, work.toolkits);
  compiled_targets built = compile_targets(work, targets);
  std::move(ready.begin(), ready.end(), std::back_inserter(built.builds));
  compress_parts(built.builds, work.jobs);
  if (min_driver.known())
    keep_promise(work, min_driver, promised_gpus(arguments, built.builds), built.builds);
  // With no architectures, the source is all that there is to ship.
  if (!work.sources.empty() && (arguments.embed_source || targets.empty()))
    embed_sources(work, targets, built);
  compress_parts(built.builds, work.jobs);

  const std::string bytes = format::write_bundle(built.builds, arguments.name);
  const format::bundle_reader bundle(bytes);
  const auto has_template = [&](const source_unit& source) {
    return format::mentions(include_collector(work, source, nullptr).package, "__global__");
  };
  if (bundle.kernel_count() == 0 && !work.sources.empty() &&
      std::none_of(work.sources.begin(), work.sources.end(), has_template)) {
    fail(errc::kernel_not_found, "The input has no kernel.");
  }
  write_outputs(arguments, bytes, work.notes.dependencies());
  work.earlier->drop_unused();
  print_summary(bundle, arguments.json);
  return exit_status::yes;
}

}  // namespace cudacompat::cli
