#include "cli/audit/judgement.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace cudacompat::cli {

std::set<std::string_view> problem::symbols() const {
  std::set<std::string_view> all;
  for (const std::set<std::string>* list : kernel_lists) all.insert(list->begin(), list->end());
  return all;
}

const char* judgement::summary() const {
  return runs == answer::no          ? "fails"
         : runs == answer::uncertain ? "uncertain"
         : needs_jit                 ? "JIT"
                                     : "native";
}

void judgement::add(problem added) {
  runs = std::max(runs, added.runs);
  for (problem& known : problems) {
    if (known.why != added.why || known.file != added.file) continue;
    std::ranges::copy(added.kernel_lists, std::back_inserter(known.kernel_lists));
    return;
  }
  const auto milder =
      std::ranges::upper_bound(problems, added.runs, std::greater(), &problem::runs);
  problems.insert(milder, std::move(added));
}

void judgement::add(judgement other) {
  for (problem& each : other.problems) add(std::move(each));
  needs_jit |= other.needs_jit;
  closest_sm = std::max(closest_sm, other.closest_sm);
  code.merge(other.code);
  std::ranges::move(other.served, std::back_inserter(served));
}

void judgement::add_running(const image& running) {
  needs_jit |= running.kind != code_kind::cubin;
  closest_sm = std::max(closest_sm, running.target.sm);
  code.insert(cat(running.kind, ' ', target_name(running)));
}

}  // namespace cudacompat::cli
