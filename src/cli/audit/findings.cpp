#include "cli/audit/findings.hpp"

#include <algorithm>
#include <ranges>

#include "cli/console.hpp"
#include "common/spelling.hpp"
#include "format/names/names.hpp"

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

/// "sm_60 to sm_90".
std::string span_text(const std::map<int, std::set<int>>& branches_by_gpu) {
  const int first = branches_by_gpu.begin()->first;
  const int last = branches_by_gpu.rbegin()->first;
  return cat("sm_", first, first == last ? "" : cat(" to sm_", last));
}

/// The first in the order of their symbols, since demangling all can take seconds.
std::vector<std::string> first_names(const std::set<std::string_view>& symbols, std::size_t most) {
  std::vector<std::string> names;
  for (const std::string_view symbol : symbols | std::views::take(most))
    names.push_back(format::readable_name(symbol));
  std::ranges::sort(names);
  return names;
}

std::string kernels_text(const std::set<std::string_view>& symbols, std::size_t most,
                         std::size_t longest) {
  std::vector<std::string> names = first_names(symbols, most);
  for (std::string& name : names) {
    if (name.size() > longest) name = name.substr(0, longest) + "...";
  }
  return cat(count_of(symbols.size(), "kernel"), ": ", join(names, ", "),
             symbols.size() > most && !names.back().ends_with("...") ? ", ..." : "");
}

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (!item.empty() && std::ranges::find(list, item) == list.end()) list.push_back(item);
}

}  // namespace

load::json to_json(const judged_machine& judged) {
  constexpr std::size_t most_names = 100;
  load::json problems = load::json::array();
  for (const problem& each : judged.verdict.problems) {
    const std::set<std::string_view> kernels = each.symbols();
    problems.push_back({{"runs", load::name_of(each.runs)},
                        {"file", each.file},
                        {"why", each.why},
                        {"remedy", each.remedy},
                        {"kernel_count", kernels.size()},
                        {"kernels", first_names(kernels, most_names)}});
    if (each.driver_status != 0) problems.back()["driver_status"] = each.driver_status;
  }
  load::json served = load::json::object();
  for (const served_set& each : judged.verdict.served) served[each.set] = each.members;
  return {
      {"gpu", cat("sm_", judged.host.gpu.sm)}, {"driver", release_of(judged.host.driver).branch},
      {"cuda", to_string(judged.host.driver)}, {"runs", load::name_of(judged.verdict.runs)},
      {"status", judged.verdict.summary()},    {"code", judged.verdict.code},
      {"served_by", std::move(served)},        {"problems", std::move(problems)}};
}

char finding_list::add(const judged_machine& judged) {
  const int sm = judged.host.gpu.sm;
  const int branch = release_of(judged.host.driver).branch;
  for (const served_set& each : judged.verdict.served) {
    if (judged.verdict.runs != answer::no)
      served_[each.set][each.members.front()][sm].insert(branch);
  }
  char worst = ' ';
  for (const problem& each : judged.verdict.problems) {
    auto known = std::ranges::find_if(entries_, [&](const entry& listed) {
      return listed.first.why == each.why && listed.first.runs == each.runs;
    });
    if (known == entries_.end()) known = entries_.insert(known, {each});
    known->machines[sm].insert(branch);
    if (scope_ == scope::grid && known->machines.size() == 1) known->first.remedy = each.remedy;
    add_once(known->files, each.file);
    known->kernel_lists.insert(each.kernel_lists.begin(), each.kernel_lists.end());
    if (worst != ' ') continue;
    if (known->letter == 0) known->letter = letter_of(letters_++);
    worst = known->letter;
  }
  return worst;
}

void finding_list::print_served() const {
  for (const auto& [set, members] : served_) {
    std::multimap<int, std::string> by_gpu;
    for (const auto& [member, machines] : members) {
      by_gpu.emplace(machines.begin()->first,
                     scope_ == scope::named_machines && members.size() == 1
                         ? member
                         : cat(member, " for ",
                               with_details_ ? machines_text(machines) : span_text(machines)));
    }
    cli::print(cat("One ", set, " is enough: ", join(by_gpu | std::views::values, "; ")));
  }
}

void finding_list::print_problem(const entry& listed) const {
  problem all = listed.first;
  all.kernel_lists.assign(listed.kernel_lists.begin(), listed.kernel_lists.end());
  const std::string files = some_of(listed.files, with_details_ ? listed.files.size() : 1);
  cli::print(cat("  ", listed.letter != 0 ? listed.letter : '+', "  ", files,
                 files.empty() ? "" : ": ", all.why,
                 all.driver_status != 0 ? cat(" (error ", all.driver_status, ")") : "",
                 all.runs == answer::uncertain ? " (uncertain)" : ""));
  if (!all.is_on_every_machine &&
      (scope_ == scope::gate || (scope_ == scope::grid && with_details_)))
    cli::print("     " + machines_text(listed.machines));
  const std::set<std::string_view> symbols = all.symbols();
  if (symbols.empty() || (scope_ == scope::grid && !with_details_)) return;
  cli::print("     " +
             (with_details_ ? kernels_text(symbols, 100, 300) : kernels_text(symbols, 1, 70)));
}

void finding_list::print() const {
  print_served();
  std::vector<entry> shown = entries_;
  std::ranges::stable_sort(shown, {}, [](const entry& each) {
    return std::pair(each.letter == 0,
                     each.letter != 0 ? each.letter : !each.first.is_on_every_machine);
  });
  // A grid's letters must all be explained, and what holds everywhere shows in no cell.
  const auto is_needed = [&](const entry& each) {
    return scope_ == scope::grid && (each.letter != 0 || each.first.is_on_every_machine);
  };
  const std::size_t most = scope_ == scope::named_machines ? 6 : 4;
  while (!with_details_ && shown.size() > most && !is_needed(shown.back())) shown.pop_back();

  for (const entry& each : shown) print_problem(each);
  if (shown.size() < entries_.size())
    cli::print(cat("  --details adds ", count_of(entries_.size() - shown.size(), "finding"), "."));
  if (!remedies().empty()) cli::print("To close the holes:");
  for (const std::string& remedy : remedies()) cli::print("  - " + remedy);
}

std::vector<std::string> finding_list::remedies() const {
  std::vector<std::string> found;
  for (const entry& each : entries_) add_once(found, each.first.remedy);
  return found;
}

}  // namespace cudacompat::cli
