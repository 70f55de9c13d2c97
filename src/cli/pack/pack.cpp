#include <algorithm>
#include <utility>

#include "cli/console.hpp"
#include "cli/machine_names.hpp"
#include "cli/pack/arguments.hpp"
#include "cli/pack/compression.hpp"
#include "cli/pack/embed_source.hpp"
#include "cli/pack/includes.hpp"
#include "cli/pack/linking.hpp"
#include "cli/pack/outputs.hpp"
#include "cli/pack/promise.hpp"
#include "cli/pack/summary.hpp"
#include "cli/pack/widening.hpp"
#include "common/spelling.hpp"
#include "common/utf8.hpp"
#include "format/bundle/ingest.hpp"
#include "format/bundle/writer.hpp"
#include "system/file.hpp"

namespace cudacompat::cli {
namespace {

std::vector<format::build> ready_builds(const project& work) {
  std::vector<format::build> builds;
  for (const source_unit& input : work.ready_images) {
    system::file file(input.path, system::file::mode::read);
    for (format::build& each : with_subject(cat("Cannot use ", in_quotes(utf8(input.path))), [&] {
           return format::builds_in(file.map(), input.name);
         })) {
      check_is_linked(each, work.toolkits);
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
    if (each.code.target.sm != 0 && std::ranges::count(gpus, each.code.target) == 0)
      gpus.push_back(each.code.target);
  }
  if (gpus.empty())
    fail(errc::invalid_argument,
         "--min-driver promises to run without NVRTC, so it needs architectures.");
  return gpus;
}

}  // namespace

int pack(const pack_arguments& arguments) {
  check_bundle_name(arguments.name);
  const cuda_version min_driver =
      arguments.min_driver.empty() ? cuda_version{} : parse_any_driver(arguments.min_driver);
  project work(arguments);
  assign_instantiations(work, arguments.instantiations);

  std::vector<format::build> ready = ready_builds(work);
  const std::vector<build_target> targets =
      work.sources.empty() ? std::vector<build_target>()
                           : plan_targets(arguments.architectures, work.toolkits);
  // With no architectures, the source is all that there is to ship.
  const bool embeds_source = !work.sources.empty() && (arguments.embed_source || targets.empty());
  if (embeds_source) load::keep_for_source(work.options);  // It fails before the long steps.
  compiled_targets built = compile_targets(work, targets);
  note_unbuilt_templates(work, built, embeds_source);
  std::move(ready.begin(), ready.end(), std::back_inserter(built.builds));
  if (min_driver.known())
    keep_promise(work, min_driver, promised_gpus(arguments, built.builds), built.builds);
  if (embeds_source) embed_sources(work, targets, built);

  const std::string bytes = compressed_bundle(
      format::write_bundle(std::exchange(built.builds, {}), arguments.name), work);
  const format::bundle_reader bundle(bytes);
  const auto has_template = [&](const source_unit& source) {
    return format::mentions(users_files(work, source), "__global__");
  };
  if (bundle.kernel_count() == 0 && !work.sources.empty() &&
      std::ranges::none_of(work.sources, has_template)) {
    fail(errc::kernel_not_found, "The input has no kernel.");
  }
  write_outputs(arguments, bytes, work.notes.dependencies());
  work.earlier->drop_unused();
  print_summary(bundle, arguments.json);
  return exit_status::yes;
}

}  // namespace cudacompat::cli
