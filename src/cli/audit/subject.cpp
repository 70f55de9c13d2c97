#include "cli/audit/subject.hpp"

#include <algorithm>
#include <map>

#include "cli/audit/code_problems.hpp"
#include "cli/audit/link_problems.hpp"
#include "cli/in_parallel.hpp"
#include "cli/inputs/archive.hpp"
#include "cli/inputs/cuda_use.hpp"
#include "format/host/nvidia_libraries.hpp"

namespace cudacompat::cli {
namespace {

constexpr int runtime_insufficient_driver = 35;

std::string last_part(const std::string& path) { return path.substr(path.rfind('/') + 1); }

/// Lower is better. Among those that fail, the one with the least to mend.
auto rank_of(const judgement& verdict) {
  const auto faults = std::ranges::count(verdict.problems, answer::no, &problem::runs);
  const bool has_code_for_gpu = !verdict.code.empty();
  return std::tuple(verdict.runs, faults, !has_code_for_gpu, verdict.needs_jit,
                    -verdict.closest_sm);
}

}  // namespace

subject::subject(const std::vector<std::string>& names, const audit_settings& settings)
    : inputs_(open_inputs(names,
                          [&](const std::string& name, const error& cause) {
                            unreadable_.emplace_back(last_part(name), cause.message());
                          })),
      skips_bundles_(settings.skips_bundles),
      own_runtime_(inputs_, settings) {
  bool has_anything = skips_bundles_ || !unreadable_.empty();
  for (const input_file& input : inputs_) {
    has_anything |= input.has_gpu_code() || own_runtime_.serves(input) || uses_cuda(input);
    // Under our runtime the patterns name kernels, and a program is often named like one.
    if (!own_runtime_.serves(input) &&
        (own_runtime_.is_optional(input.file_name()) ||
         (!input.contents.soname.empty() && own_runtime_.is_optional(input.contents.soname))))
      continue;
    with_subject(cat("Cannot read ", in_quotes(input.name)), [&] {
      examined_file& file = files_.emplace_back(examined_file{
          &input, load::loadable_fatbins(input.contents.groups, input.contents.device_links),
          load::loadable_fatbins(input.in_data),
          host_floors(input.contents, !own_runtime_.needs_nvidias(input)),
          link_problems(input, inputs_, own_runtime_),
          alternatives_of(input, settings.alternatives)});
      std::erase_if(file.floors, [&](const host_floor& each) {
        return each.is_uncertain && shipped_as(each.what, input, inputs_) != nullptr;
      });
      for (host_floor& each : file.floors) {
        if (each.is_runtime && is_nvidias(input) && !format::is_runtime_library(input.file_name()))
          each.remedy = library_remedy;
      }
      // A bundle's promise has no OPTIONAL, and is not about what the app opens by itself.
      if (skips_bundles_ && !own_runtime_.serves(input))
        std::erase_if(file.on_any_machine,
                      [](auto& each) { return each.runs == answer::uncertain; });
      for (const auto* fatbins : {&file.fatbins, &file.in_data}) {
        in_parallel(input.file_name(), fatbins->size(), 0, [&](std::size_t i) {
          (*fatbins)[i].images();
          (*fatbins)[i].symbols();
          (*fatbins)[i].is_unlinked();
        });
      }
    });
  }
  if (!has_anything)
    fail(errc::invalid_argument, "There is no GPU code in ", in_quotes(join(names, ", ")),
         ", and no use of CUDA.");
  doubt_files_without_code();

  file_list all;
  all.reserve(files_.size());
  for (const examined_file& file : files_) all.push_back(&file);
  arrange(all, 0, all_);
}

void subject::arrange(const file_list& files, std::size_t level, arrangement& into) {
  std::map<std::string, std::map<std::string, file_list>> sets;
  for (const examined_file* file : files) {
    (level < file->places.size() ? sets[file->places[level].set][file->places[level].member]
                                 : into.required)
        .push_back(file);
  }
  const auto has_code = [](const auto& member) {
    return std::ranges::any_of(member.second, &examined_file::shows_code);
  };
  for (const auto& [set, members] : sets) {
    // A member without kernels cannot stand in for one that has some.
    const auto with_code = std::ranges::count_if(members, has_code);
    const bool is_choice = with_code > 1 || (with_code == 0 && members.size() > 1);
    std::vector<arrangement> choices;
    for (const auto& member : members) {
      const bool is_needed = !is_choice || (with_code != 0 && !has_code(member));
      arrange(member.second, level + 1,
              is_needed ? into : choices.emplace_back(arrangement{last_part(member.first)}));
    }
    if (is_choice) into.sets.emplace_back(last_part(set), std::move(choices));
  }
}

bool subject::examined_file::shows_code() const {
  return !input->bundles.empty() || !in_data.empty() ||
         std::ranges::any_of(fatbins, &load::linked_fatbin::defines_anything);
}

void subject::doubt_files_without_code() {
  const bool any_shows_code = std::ranges::any_of(files_, &examined_file::shows_code);
  const bool has_code_files = std::ranges::any_of(files_, [](const examined_file& file) {
    return file.input->has_gpu_code() && !file.input->contents.is_linked;
  });
  for (examined_file& file : files_) {
    const input_file& input = *file.input;
    if (file.shows_code() || is_nvidias(input) || own_runtime_.is_optional(input.file_name()))
      continue;
    // Our runtime names the driver's loaders, and its marks tell whether the program calls one.
    const bool loads =
        own_runtime_.serves(input) ? own_runtime_.loads_code(input) : loads_code(input);
    const bool is_unexplained = !own_runtime_.serves(input) && !any_shows_code &&
                                (input.has_gpu_code() || uses_cuda(input));
    if (!is_unexplained && (!loads || has_code_files)) continue;
    file.on_any_machine.push_back(
        {answer::uncertain, "it uses CUDA, but shows no kernel that could be judged",
         "audit it together with the code that it loads; if it has none, name it with --optional",
         input.file_name()});
  }
}

judgement subject::judge(const examined_file& file, const machine& host) const {
  judgement verdict;
  const std::string name = file.input->file_name();
  bool needs_own_runtime = false;
  for (const host_floor& floor : file.floors) {
    if (own_runtime_.is_optional(floor.what)) continue;
    if (host.driver < floor.driver) {
      needs_own_runtime |= floor.remedy == own_runtime_remedy;
      verdict.add({floor.is_uncertain ? answer::uncertain : answer::no,
                   floor.demand(),
                   floor.remedy,
                   name,
                   {},
                   floor.is_runtime ? runtime_insufficient_driver : 0});
    } else if (host.gpu.sm < floor.lowest_sm) {
      verdict.add({answer::no, cat(floor.what, " has no code for GPUs before sm_", floor.lowest_sm),
                   floor.remedy, name});
    }
  }
  // Nothing about the kernels of NVIDIA's library is of use to one who cannot build it.
  if (verdict.runs == answer::no && is_nvidias(*file.input)) return verdict;
  const auto add_findings = [&](const std::vector<load::linked_fatbin>& fatbins, answer at_worst) {
    for (const load::fatbin_finding& finding : load::judge_fatbins(fatbins, host)) {
      if (finding.choice.verdict.runs == answer::yes) {
        if (!finding.fatbin->symbols().empty()) verdict.add_running(*finding.choice.picked);
        continue;
      }
      problem found = fatbin_problem(finding, host, needs_own_runtime);
      if (finding.choice.picked == nullptr && found.runs > at_worst)
        found = {
            at_worst, "none of the code among its data is for this GPU; it may do without", {}, {}};
      if (found.remedy.contains("cudacompat widen") &&
          (is_archive_name(name) || file.input->is_in_stream(*finding.fatbin->group)))
        found.remedy += ", before the code is compressed";
      found.file = name;
      found.kernel_lists = {&finding.fatbin->symbols()};
      verdict.add(std::move(found));
    }
  };
  if (own_runtime_.serves(*file.input)) {
    own_runtime_.judge(*file.input, file.fatbins, host, verdict);
  } else {
    add_findings(file.fatbins, answer::no);
  }
  // Beside other kernels, code among the data is often a faster way for some GPUs.
  const bool has_other_kernels = std::ranges::any_of(
      file.fatbins, [](const load::linked_fatbin& each) { return !each.symbols().empty(); });
  add_findings(file.in_data, has_other_kernels ? answer::uncertain : answer::no);
  for (const auto& bundle : file.input->bundles) {
    if (!skips_bundles_) verdict.add(judge_bundle(*bundle, name, host));
  }
  for (problem each : file.on_any_machine) {
    each.is_on_every_machine = true;
    verdict.add(std::move(each));
  }
  return verdict;
}

judgement subject::judge(const arrangement& files, const machine& host) const {
  judgement verdict;
  for (const examined_file* file : files.required) verdict.add(judge(*file, host));
  for (const auto& [set, members] : files.sets) {
    std::vector<std::pair<judgement, std::string>> judged;
    judged.reserve(members.size());
    for (const arrangement& member : members) judged.emplace_back(judge(member, host), member.name);
    std::ranges::stable_sort(judged, {}, [](const auto& each) { return rank_of(each.first); });
    judgement& best = judged.front().first;
    served_set served{set, {}};
    for (const auto& [each, member] : judged) {
      if (each.runs == best.runs && each.runs != answer::no) served.members.push_back(member);
    }
    if (best.runs != answer::no) verdict.served.push_back(std::move(served));
    verdict.add(std::move(best));
  }
  return verdict;
}

judgement subject::on(const machine& host) const {
  judgement verdict = judge(all_, host);
  for (const auto& [name, why] : unreadable_) {
    if (!own_runtime_.is_optional(name))
      verdict.add(
          {answer::uncertain, why, "mend the file, or name it with --optional", {}, {}, 0, true});
  }
  return verdict;
}

std::set<int> subject::targets() const {
  const auto is_library = [](const examined_file& file) { return is_nvidias(*file.input); };
  const bool has_others = !std::ranges::all_of(files_, is_library);
  std::set<int> found;
  for (const examined_file& file : files_) {
    if (has_others && is_library(file)) continue;  // It serves more GPUs than the product need.
    for (const load::linked_fatbin& fatbin : file.fatbins) {
      if (fatbin.role == load::link_role::none && !fatbin.defines_anything()) continue;
      for (const image& code : fatbin.images()) found.insert(code.target.sm);
    }
    for (const load::linked_fatbin& fatbin : file.in_data) {
      for (const image& code : fatbin.images()) found.insert(code.target.sm);
    }
    for (const auto& bundle : file.input->bundles) {
      for (std::uint32_t i = 0; i < bundle->variant_count(); ++i)
        found.insert(bundle->describe(i).target.sm);
    }
  }
  found.erase(0);
  return found;
}

}  // namespace cudacompat::cli
