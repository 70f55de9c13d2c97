#include "cli/pack/promise.hpp"

#include <cudacompat/rules.hpp>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/pack/compile.hpp"
#include "common/spelling.hpp"
#include "format/bundle/reader.hpp"
#include "format/bundle/writer.hpp"

namespace cudacompat::cli {
namespace {

/// How a bundle serves one GPU. The promise covers the kernels that were built for that GPU.
class gpu_coverage {
 public:
  gpu_coverage(const std::vector<format::build>& builds, int sm, cuda_version min_driver)
      : bytes_(format::write_bundle(builds, "")), bundle_(bytes_), sm_(sm) {
    std::vector<std::uint32_t> fitting;
    std::set<std::uint32_t> kernels;
    for (std::uint32_t variant = 0; variant < bundle_.variant_count(); ++variant) {
      if (rules::image_on(bundle_.describe(variant), {newest_release.cuda, {sm}}).runs ==
          answer::no)
        continue;
      fitting.push_back(variant);
      for (std::uint32_t kernel = 0; kernel < bundle_.kernel_count(); ++kernel) {
        if (bundle_.entry(variant, kernel).part != format::absent) kernels.insert(kernel);
      }
    }
    std::ranges::copy_if(fitting, std::back_inserter(complete_), [&](std::uint32_t variant) {
      return bundle_.variant(variant).kernel_count == kernels.size();
    });
    for (const driver_release& release : driver_table) {
      const auto serves = [&](std::uint32_t variant) {
        return rules::image_on(bundle_.describe(variant), {release.cuda, {sm}}).runs == answer::yes;
      };
      if (release.cuda >= min_driver && driver_supports(release.cuda, sm) &&
          std::ranges::none_of(complete_, serves)) {
        holes.push_back(release);
      }
    }
  }

  /// What keeps the closest PTX from the drivers that are missed.
  std::string obstacle() const {
    std::optional<std::uint32_t> closest;
    for (const std::uint32_t variant : complete_) {
      const image code = bundle_.describe(variant);
      if (code.kind == code_kind::ptx && (!closest || code.isa < bundle_.describe(*closest).isa))
        closest = variant;
    }
    if (!closest) return "no PTX has all its kernels";
    std::vector<std::string> held;
    std::size_t count = 0;
    for (std::uint32_t kernel = 0; kernel < bundle_.kernel_count(); ++kernel) {
      const std::uint32_t index = bundle_.entry(*closest, kernel).part;
      if (index == format::absent) continue;
      const format::part_record part = bundle_.part(index);
      const auto isa = format::version_from<ptx_version>(part.isa);
      const std::string_view feature = bundle_.text(part.floor_feature);
      if (isa <= holes.front().ptx || ++count > 5) continue;
      held.push_back(cat("kernel ", in_quotes(bundle_.text(bundle_.kernel(kernel).name)),
                         " needs PTX ISA ", isa, " (driver ", first_release_with(isa).branch,
                         ") for ",
                         feature.empty() ? "target " + target_name(bundle_.describe(*closest))
                                         : cat('`', feature, '`')));
    }
    return cat(join(held, "; "),
               count > held.size() ? cat("; and ", count - held.size(), " more") : "");
  }

  std::string complaint() const {
    return cat("sm_", sm_, " would not run on ",
               branch_range(holes.front().branch, holes.back().branch), ": ", obstacle(), ".");
  }

  std::vector<driver_release> holes;

 private:
  std::string bytes_;
  format::bundle_reader bundle_;
  int sm_;
  std::vector<std::uint32_t> complete_;
};

/// What might reach older drivers, the fastest code first.
std::vector<build_target> helpers_for(architecture gpu, const std::vector<toolkit>& toolkits) {
  std::vector<build_target> helpers;
  for (const toolkit& tools : toolkits) {
    const std::vector<architecture> known = tools.targets(is_tegra(gpu.sm));
    const auto above =
        std::ranges::find_if(known, [&](architecture each) { return each.sm > gpu.sm; });
    if (above == known.begin()) continue;
    const architecture nearest = *(above - 1);
    if (gpu.features != feature_set::portable && tools.builds(gpu))
      helpers.push_back({&tools, gpu, false, true});
    helpers.push_back({&tools, nearest, false, true});
    if (nearest != known.front()) helpers.push_back({&tools, known.front(), false, true});
    if (rules::cubin_on_gpu(nearest, gpu.sm).runs == answer::yes)
      helpers.push_back({&tools, nearest, true, false});
  }
  return helpers;
}

bool could_help(const build_target& helper, const std::vector<driver_release>& holes, int sm) {
  const image most_portable{helper.cubin ? code_kind::cubin : code_kind::ptx, helper.target,
                            helper.tools->version, first_ptx(helper.target)};
  return std::ranges::any_of(holes, [&](const driver_release& hole) {
    return rules::image_on(most_portable, {hole.cuda, {sm}}).runs == answer::yes;
  });
}

bool is_built(const build_target& helper, const std::vector<format::build>& builds) {
  return std::ranges::any_of(builds, [&](const format::build& each) {
    return each.code.target == helper.target && each.code.toolkit == helper.tools->version &&
           (each.code.kind == code_kind::cubin) == helper.cubin;
  });
}

void close_holes(const project& work, cuda_version min_driver, architecture gpu,
                 std::vector<format::build>& builds) {
  std::vector<driver_release> holes = gpu_coverage(builds, gpu.sm, min_driver).holes;
  for (const build_target& helper : helpers_for(gpu, work.toolkits)) {
    if (work.sources.empty() || !could_help(helper, holes, gpu.sm) || is_built(helper, builds))
      continue;
    result<compiled_targets> made = guarded([&] { return compile_targets(work, {helper}); });
    if (!made && made.error().code() != errc::compile_failed) throw failure{made.error()};
    if (!made) continue;  // The source need not suit a target that its author did not list.

    const std::size_t before = builds.size();
    for (format::build& each : made.value().builds) {
      // Inline assembly for a later GPU gets through nvcc, and only ptxas sees it.
      if (helper.cubin || each.code.widened) builds.push_back(std::move(each));
    }
    std::vector<driver_release> left = gpu_coverage(builds, gpu.sm, min_driver).holes;
    // PTX for the GPU itself stays in any case: if the promise fails, it tells why.
    const bool explains =
        helper.ptx && helper.target.sm == gpu.sm && helper.tools == &work.toolkits.front();
    if (left.size() < holes.size()) {
      holes = std::move(left);
    } else if (!explains) {
      builds.resize(before);
    }
  }
}

}  // namespace

void keep_promise(const project& work, cuda_version min_driver,
                  const std::vector<architecture>& gpus, std::vector<format::build>& builds) {
  for (const architecture gpu : gpus) close_holes(work, min_driver, gpu, builds);

  std::set<std::string> complaints;
  cuda_version last_hole;
  cuda_version first_hole = newest_release.cuda;
  for (const architecture gpu : gpus) {
    const gpu_coverage coverage(builds, gpu.sm, min_driver);
    if (coverage.holes.empty()) continue;
    complaints.insert(coverage.complaint());
    first_hole = std::min(first_hole, coverage.holes.front().cuda);
    last_hole = std::max(last_hole, coverage.holes.back().cuda);
  }
  if (complaints.empty()) return;
  const auto enough = std::ranges::find_if(
      driver_table, [&](const driver_release& each) { return each.cuda > last_hole; });
  fail(errc::no_compatible_code, "The promise of driver ", driver_name(min_driver),
       " does not hold. ", join(complaints, " "), " Ways out: ",
       enough != std::end(driver_table) ? cat("raise MIN_DRIVER to ", enough->branch, "; ") : "",
       "add a CUDA ", first_hole.major >= 11 ? cat(first_hole.major, ".x") : to_string(first_hole),
       " toolkit with TOOLKITS (--toolkit); avoid the feature; or move the kernel to a bundle of "
       "its own.");
}

}  // namespace cudacompat::cli
