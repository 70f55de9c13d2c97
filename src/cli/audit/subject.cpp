#include "cli/audit/subject.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/in_parallel.hpp"
#include "common/utf8.hpp"
#include "select/probe.hpp"
#include "system/driver.hpp"

namespace cudacompat::cli {
namespace {

namespace status = system::status;

constexpr int runtime_insufficient_driver = 35;

/// Bare PTX goes straight to the JIT, which looks at its version first.
int status_when_nothing_fits(const load::linked_fatbin& fatbin, cuda_version driver) {
  const image& first = fatbin.images().front();
  if (!fatbin.group->images.bytes.empty() || first.kind != code_kind::ptx)
    return status::no_binary_for_gpu;
  return rules::isa_on_driver(first.isa, driver).runs == answer::no
             ? status::unsupported_ptx_version
             : status::invalid_ptx;
}

problem fatbin_problem(const load::fatbin_finding& finding, const machine& host) {
  const rules::driver_choice& choice = finding.choice;
  if (choice.picked == nullptr) {
    problem found = nothing_fits(finding.fatbin->images(), host.gpu.sm);
    found.driver_status = status_when_nothing_fits(*finding.fatbin, host.driver);
    return found;
  }
  candidate candidate;
  candidate.code = *choice.picked;
  candidate.verdict = choice.verdict;
  candidate.detail = finding.needed_for;
  problem found{choice.verdict.runs, explain(candidate, host), {}, {}};
  switch (choice.verdict.why) {
    case reason::isa_newer_than_driver:
      if (!finding.needed_for.empty()) {
        found.remedy = cat("do without ", finding.needed_for);
        break;
      }
      found.remedy = "cudacompat widen (CMake: cudacompat_widen), or an older toolkit";
      found.driver_status = status::unsupported_ptx_version;
      break;
    case reason::compression_newer_than_driver:
      found.remedy = "nvcc --compress-mode=speed";
      found.driver_status = status::invalid_image;
      break;
    case reason::toolkit_newer_than_driver:
      found.remedy =
          "the driver never falls back from a cubin to PTX: ship only PTX (CUDA_ARCHITECTURES "
          "NN-virtual), use an older toolkit, or use cudacompat_add_bundle";
      found.driver_status = status::invalid_image;
      break;
    case reason::tegra_needs_own_cubin:
      found.remedy = cat("nvcc -gencode arch=compute_", host.gpu.sm, ",code=sm_", host.gpu.sm);
      break;
    default: break;
  }
  if (found.runs != answer::no) found.driver_status = 0;
  return found;
}

void judge_bundle(const format::bundle_reader& bundle, const std::string& file, const machine& host,
                  judgement& to) {
  const report planned = load::plan_report(bundle, std::nullopt, host);
  if (planned.candidates.empty()) return;
  const candidate& best = planned.candidates.front();
  if (best.verdict.runs != answer::no) {
    to.needs_jit |= best.route != route::cubin;
    to.code.insert(to_string(best));
  }
  if (best.verdict.runs == answer::yes) return;

  // What is said is about the code that came closest: that for this GPU, and PTX before a cubin.
  const candidate* closest = nullptr;
  for (const candidate& candidate : planned.candidates) {
    const bool is_for_gpu = candidate.verdict.why != reason::other_architecture &&
                            candidate.verdict.why != reason::no_nvrtc;
    if (is_for_gpu && (closest == nullptr ||
                       (closest->verdict.runs == answer::no && candidate.route == route::ptx)))
      closest = &candidate;
  }
  const std::string name = cat("bundle ", bundle.label(), ": ");
  const int target = first_of_generation(host.gpu.sm);
  if (closest == nullptr) {
    to.add({answer::no, name + "nothing in it was built for this GPU",
            cat("ARCHITECTURES ", target, toolkit_note(target)), file});
  } else {
    to.add({best.verdict.runs, name + explain(*closest, host),
            "MIN_DRIVER, which adds PTX or names what prevents it", file});
  }
}

}  // namespace

subject::subject(const std::vector<std::string>& names, const audit_settings& settings)
    : inputs_(open_inputs(names)),
      skips_bundles_(settings.skips_bundles),
      own_runtime_(inputs_, settings) {
  bool has_anything = skips_bundles_;
  for (const input_file& input : inputs_) {
    examined_file& file = files_.emplace_back(
        examined_file{&input, load::loadable_fatbins(input.contents),
                      host_floors(input.contents, !own_runtime_.needs_nvidias(input))});
    has_anything |= input.has_gpu_code() || !file.floors.empty() || own_runtime_.serves(input);

    with_subject(cat("Cannot read ", in_quotes(utf8(input.path))), [&] {
      in_parallel(utf8(input.path.filename()), file.fatbins.size(), 0,
                  [&](std::size_t i) { file.fatbins[i].images(); });
    });
  }
  if (!has_anything)
    fail(errc::invalid_argument, "There is no GPU code in ", in_quotes(join(names, ", ")),
         ", and no use of CUDA.");
}

judgement subject::on(const machine& host) const {
  judgement verdict;
  for (const examined_file& file : files_) {
    const std::string name = utf8(file.input->path.filename());
    for (const host_floor& floor : file.floors) {
      if (own_runtime_.is_optional(floor.what)) continue;
      if (host.driver < floor.driver) {
        verdict.add({answer::no,
                     floor.demand(),
                     floor.remedy,
                     name,
                     {},
                     floor.what.ends_with("runtime") ? runtime_insufficient_driver : 0});
      } else if (host.gpu.sm < floor.lowest_sm) {
        verdict.add({answer::no,
                     cat(floor.what, " has no code for GPUs before sm_", floor.lowest_sm),
                     floor.remedy, name});
      }
    }
    const bool has_own_runtime = own_runtime_.serves(*file.input);
    if (has_own_runtime) own_runtime_.judge(*file.input, host, verdict);
    for (const load::fatbin_finding& finding : has_own_runtime
                                                   ? std::vector<load::fatbin_finding>()
                                                   : load::judge_fatbins(file.fatbins, host)) {
      const image* picked = finding.choice.picked;
      if (finding.choice.verdict.runs != answer::yes) {
        problem found = fatbin_problem(finding, host);
        found.file = name;
        found.kernel_lists = {&finding.fatbin->kernels()};
        verdict.add(std::move(found));
      } else if (file.fatbins.size() > 64 || !finding.fatbin->kernels().empty()) {
        verdict.needs_jit |= picked->kind == code_kind::ptx;
        verdict.code.insert(cat(picked->kind, ' ', target_name(*picked)));
      }
    }
    for (const auto& bundle : file.input->bundles) {
      if (!skips_bundles_) judge_bundle(*bundle, name, host, verdict);
    }
  }
  std::ranges::stable_sort(verdict.problems,
                           [](const problem& a, const problem& b) { return a.runs > b.runs; });
  return verdict;
}

std::set<int> subject::targets() const {
  std::set<int> found;
  for (const examined_file& file : files_) {
    for (const load::linked_fatbin& fatbin : file.fatbins) {
      for (const image& code : fatbin.images()) found.insert(code.target.sm);
    }
    if (own_runtime_.serves(*file.input)) found.merge(own_runtime_.targets(*file.input));
    for (const auto& bundle : file.input->bundles) {
      for (std::uint32_t i = 0; i < bundle->variant_count(); ++i)
        found.insert(bundle->describe(i).target.sm);
    }
  }
  found.erase(0);
  return found;
}

}  // namespace cudacompat::cli
