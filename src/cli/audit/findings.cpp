#include "cli/audit/findings.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "common/spelling.hpp"

namespace cudacompat::cli {
namespace {

char letter_of(std::size_t index) { return index < 26 ? static_cast<char>('a' + index) : '*'; }

/// "sm_75 sm_80 on drivers 470 to 575; sm_90 on driver 520".
std::string machines_text(const std::map<int, std::set<int>>& branches_by_gpu) {
  std::vector<std::pair<std::string, std::string>> groups;
  for (const auto& [sm, branches] : branches_by_gpu) {
    const std::string drivers = branch_range(*branches.begin(), *branches.rbegin());
    if (groups.empty() || groups.back().second != drivers) groups.emplace_back("", drivers);
    groups.back().first += cat("sm_", sm, ' ');
  }
  std::vector<std::string> phrases;
  phrases.reserve(groups.size());
  for (const auto& [gpus, drivers] : groups) phrases.push_back(cat(gpus, "on ", drivers));
  return join(phrases, "; ");
}

std::string kernels_text(const std::set<std::string>& kernels) {
  const std::size_t most_names = kernels.size() <= 8 ? 8 : 2;
  constexpr std::size_t longest_name = 80;
  std::vector<std::string> names;
  for (const std::string& kernel : kernels) {
    if (names.size() < most_names)
      names.push_back(kernel.size() > longest_name ? kernel.substr(0, longest_name) + "..."
                                                   : kernel);
  }
  return cat(count_of(kernels.size(), "kernel"), ": ", join(names, ", "),
             kernels.size() > most_names ? ", ..." : "");
}

}  // namespace

load::json to_json(const judged_machine& judged) {
  constexpr std::size_t most_names = 100;
  load::json problems = load::json::array();
  for (const problem& each : judged.verdict.problems) {
    const std::set<std::string> kernels = each.kernels();
    const std::vector<std::string> named(
        kernels.begin(), std::next(kernels.begin(), static_cast<std::ptrdiff_t>(
                                                        std::min(kernels.size(), most_names))));
    problems.push_back({{"runs", load::name_of(each.runs)},
                        {"file", each.file},
                        {"why", each.why},
                        {"remedy", each.remedy},
                        {"kernel_count", kernels.size()},
                        {"kernels", named}});
    if (each.driver_status != 0) problems.back()["driver_status"] = each.driver_status;
  }
  return {
      {"gpu", cat("sm_", judged.host.gpu.sm)}, {"driver", release_of(judged.host.driver).branch},
      {"cuda", to_string(judged.host.driver)}, {"runs", load::name_of(judged.verdict.runs)},
      {"status", judged.verdict.summary()},    {"code", judged.verdict.code},
      {"problems", std::move(problems)}};
}

char problem_list::add(const judged_machine& judged) {
  char worst = ' ';
  for (const problem& each : judged.verdict.problems) {
    auto known = std::ranges::find_if(entries_, [&](const entry& listed) {
      return listed.first.why == each.why && listed.first.file == each.file &&
             listed.first.runs == each.runs;
    });
    if (known == entries_.end()) {
      known = entries_.insert(known, {each, {}, {}});
      // Machines come oldest first, and the remedy for the oldest serves the others.
      if (!each.remedy.empty() && std::ranges::count(remedies_, each.remedy) == 0)
        remedies_.push_back(each.remedy);
    }
    known->branches_by_gpu[judged.host.gpu.sm].insert(release_of(judged.host.driver).branch);
    known->kernel_lists.insert(each.kernel_lists.begin(), each.kernel_lists.end());
    if (worst == ' ') worst = letter_of(static_cast<std::size_t>(known - entries_.begin()));
  }
  return worst;
}

void problem_list::print(bool with_machines) const {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    problem all = entries_[i].first;
    all.kernel_lists.assign(entries_[i].kernel_lists.begin(), entries_[i].kernel_lists.end());
    cli::print(cat("  ", letter_of(i), "  ", all.file, all.file.empty() ? "" : ": ", all.why,
                   all.driver_status != 0 ? cat(" (error ", all.driver_status, ")") : "",
                   all.runs == answer::uncertain ? " (uncertain)" : ""));
    if (with_machines) cli::print("     " + machines_text(entries_[i].branches_by_gpu));
    if (!all.kernel_lists.empty()) cli::print("     " + kernels_text(all.kernels()));
  }
  if (!remedies_.empty()) cli::print("To close the holes:");
  for (const std::string& remedy : remedies_) cli::print("  - " + remedy);
}

std::vector<std::string> problem_list::remedies() const { return remedies_; }

}  // namespace cudacompat::cli
