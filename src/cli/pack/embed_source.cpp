#include "cli/pack/embed_source.hpp"

#include <algorithm>

#include "cli/in_parallel.hpp"
#include "cli/pack/headers_read.hpp"
#include "cli/pack/host_macros.hpp"
#include "cli/pack/preprocess.hpp"
#include "common/failure.hpp"
#include "common/refusal.hpp"
#include "common/utf8.hpp"
#include "format/bundle/ingest.hpp"
#include "format/bundle/writer.hpp"
#include "source/compiler.hpp"
#include "source/one_kernel.hpp"
#include "system/nvrtc_search.hpp"

namespace cudacompat::cli {
namespace {

struct checked_source {
  format::source_package package;
  std::string listing;
};

nvrtc_info nvrtc_of(const toolkit& tools) {
  for (const nvrtc_info& copy :
       system::find_nvrtc({utf8(tools.nvcc.parent_path().parent_path())})) {
    if (copy.version == tools.version && copy.problem.empty()) return copy;
  }
  fail(errc::invalid_argument, "Embedding source needs NVRTC ", tools.version,
       " to check it; install that toolkit's NVRTC, or name it in CUDACOMPAT_NVRTC.");
}

/// The highest that the author lists; with none listed, the toolkit's lowest and then its highest.
std::vector<architecture> targets_to_check(const toolkit& tools,
                                           const std::vector<build_target>& targets) {
  const auto listed = std::find_if(targets.rbegin(), targets.rend(), [&](const build_target& each) {
    return tools.builds(each.target);
  });
  if (listed != targets.rend()) return {listed->target};
  return {tools.targets().front(), tools.targets().back()};
}

/// With few kernels, reading the headers a second time would cost more than the first has saved.
std::vector<std::string> worth_separating(const format::source_package& source,
                                          const format::build& made) {
  std::vector<std::string> names;
  for (const format::part& piece : made.parts) {
    const auto separable = load::separable_kernels(piece.bytes);
    if (!separable) return {};
    names.insert(names.end(), separable->begin(), separable->end());
  }
  if (names.size() <= load::few_kernels || format::mentions(source, "__COUNTER__")) return {};
  return names;
}

/// The output is a bundle without code that lists the kernels, or empty if there are none. The log
/// has a line for each that can be compiled alone.
tool_result listing_of(const format::source_package& source, const candidate& candidate) {
  std::vector<format::build> made = {load::compile_source(source, {}, candidate)};
  const std::string separable = join(worth_separating(source, made.front()), "\n");
  bool has_kernel = false;
  for (format::part& piece : made.front().parts) {
    piece.bytes.clear();
    has_kernel |= !piece.symbols.kernels.empty();
  }
  return {true, separable, has_kernel ? format::write_bundle(made, "") : ""};
}

checked_source check(const project& work, const source_unit& source, const nvrtc_info& nvrtc,
                     format::source_package package, const std::vector<architecture>& targets) {
  candidate compiler;
  compiler.nvrtc = nvrtc.path;
  std::string first_log;
  for (const architecture target : targets) {
    try {
      compiler.code = {code_kind::ptx, target, nvrtc.version};
      const std::string recipe = cat("listing " CUDACOMPAT_VERSION, stamp_of(utf8_path(nvrtc.path)),
                                     target, format::write_source_package(package));
      tool_result listed = work.earlier->get(recipe, [&] { return listing_of(package, compiler); });
      for (const std::string_view kernel : split(listed.log, "\n"))
        package.separable_kernels.emplace_back(kernel);
      return {std::move(package), std::move(listed.output)};
    } catch (const load::refusal& refused) {
      if (first_log.empty()) first_log = refused.detail;
    }
  }
  fail(errc::compile_failed, "NVRTC ", nvrtc.version, " cannot compile ",
       in_quotes(utf8(source.path)),
       ", so it cannot be embedded; put host code and host headers under #ifndef __CUDACC_RTC__:\n",
       first_log);
}

}  // namespace

void embed_sources(const project& work, const std::vector<build_target>& targets,
                   compiled_targets& built) {
  for (const toolkit& tools : work.toolkits) {
    const nvrtc_info nvrtc = nvrtc_of(tools);
    const std::vector<std::string> host_macros = arithmetic_macros(predefinitions(work, tools));
    std::vector<checked_source> checked(work.sources.size());
    in_parallel("checking with NVRTC", checked.size(), work.jobs, [&](std::size_t i) {
      const source_unit& source = work.sources[i];
      checked[i] =
          check(work, source, nvrtc, package_for_nvrtc(work, source, tools, nvrtc, host_macros),
                targets_to_check(tools, targets));
    });

    const bool needs_headers = std::ranges::any_of(
        checked, [](const checked_source& each) { return !each.package.toolkit_headers.empty(); });
    for (std::size_t i = 0; i < checked.size(); ++i) {
      if (targets.empty() && !checked[i].listing.empty())
        note_kernels(work, i, format::builds_in(checked[i].listing).front(), built.sources);
      const format::part whole{format::write_source_package(checked[i].package),
                               {built.sources[i].kernels, {}}};
      built.builds.push_back(
          {{code_kind::source, {}, needs_headers ? tools.version : cuda_version{}},
           {whole},
           work.options.definitions,
           work.sources[i].name,
           built.sources[i].glossary});
    }
    if (!needs_headers) return;
  }
}

}  // namespace cudacompat::cli
