#include "select/candidate_queue.hpp"

#include <cudacompat/plan.hpp>

namespace cudacompat::load {

candidate_queue::candidate_queue(const module_state& module, const request& wanted,
                                 source_route& source, report& log)
    : module_(module),
      wanted_(wanted),
      source_(source),
      log_(log),
      variants_(wanted.variants()),
      preferences_(wanted.preferences()),
      known_(wanted.has_source() && preferences_.allow_source ? knowledge::bundle
                                                              : knowledge::everything) {
  preferences_.pinned = module.pinned();
  if (preferences_.pinned.sm != 0) {  // The target is settled, so serving all counts no more.
    for (variant& each : variants_) {
      each.has_all = true;
      each.isa_for_all = {};
    }
  }
  log_.candidates.reserve(variants_.size());
  for (std::size_t index = 0; index < variants_.size(); ++index) add(index);
}

candidate* candidate_queue::next() {
  for (;; look_further()) {
    std::vector<candidate>& all = log_.candidates;
    detail::sort_by_rank(all, preferences_);
    const auto best = std::ranges::find_if(all, [](const candidate& each) {
      return each.outcome == outcome::not_tried && each.verdict.runs != answer::no;
    });
    if (best == all.end() && known_ == knowledge::everything) return nullptr;
    if (best == all.end()) continue;
    const bool is_unbeatable = best->verdict.runs == answer::yes && best->serves_all &&
                               (best->cached || !preferences_.prefer_source);
    if (is_unbeatable || known_ == knowledge::everything) return &*best;
  }
}

void candidate_queue::add(std::size_t variant) {
  const std::size_t first = log_.candidates.size();
  detail::add_candidates(log_.candidates, variants_, variant, log_.machine, preferences_);
  for (std::size_t i = first; i < log_.candidates.size(); ++i) wanted_.annotate(log_.candidates[i]);
}

void candidate_queue::look_further() {
  if (known_ == knowledge::bundle) {
    known_ = knowledge::disk_cache;
    std::size_t index = variants_.size();
    source_.add_cached(variants_);
    while (index < variants_.size()) add(index++);
    return;
  }
  known_ = knowledge::everything;
  log_.machine.nvrtc = module_.shared->sources->compilers(wanted_.settings.nvrtc_paths);
  // Until now, each source has stood in the plan as one candidate that lacks a compiler.
  const auto is_source = [](const auto& each) { return each.code.kind == code_kind::source; };
  std::vector<candidate>& all = log_.candidates;
  std::erase_if(all, is_source);
  for (std::size_t index = 0; index < variants_.size(); ++index) {
    if (is_source(variants_[index])) add(index);
  }
}

}  // namespace cudacompat::load
