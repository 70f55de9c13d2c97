#pragma once

#include <cudacompat/detail/plan_source.hpp>

#include <algorithm>
#include <tuple>
#include <vector>

namespace cudacompat {
namespace detail {

/// Completes the verdict of a candidate whose code is a cubin or PTX.
inline void judge(candidate& candidate, const variant& from, const machine& host,
                  architecture pinned) {
  if (rules::worth_restamping(candidate.code, host)) {
    candidate.code.isa = release_of(host.driver).ptx;
    candidate.restamped = true;
    candidate.verdict = both(verdict::uncertain(reason::restamped), candidate.verdict);
  }
  candidate.verdict = both(rules::image_on(candidate.code, host), candidate.verdict);
  if (pinned.sm != 0 && compiled_for(candidate.code) != pinned) {
    candidate.verdict = both(candidate.verdict, verdict::no(reason::other_target_pinned));
  }
  if (rules::isa_on_driver(from.isa_for_all, host.driver).runs == answer::no &&
      (from.code.widened || from.code.kind == code_kind::cubin)) {
    candidate.serves_all = false;
  }
}

/// The 'a' or 'f' target that the author built for this GPU: source is compiled for it too.
inline architecture special_target(const std::vector<variant>& variants, int sm) {
  architecture special;
  for (const variant& built : variants) {
    const architecture target = built.code.target;
    if (target.sm == sm && target.features > special.features && !built.cached) special = target;
  }
  return special;
}

/// Lower is better.
inline auto rank(const candidate& candidate, const preferences& preferences) {
  const bool is_source = candidate.route == route::source;
  const image& code = candidate.code;
  const bool wanted_kind = (code.kind == code_kind::ptx) == preferences.split_source;
  // NVRTC can make either kind, so there the closer target counts first.
  const int closeness =
      is_source ? code.target.sm * 100 + static_cast<int>(code.target.features) * 10 + wanted_kind
                : rules::closeness(code);
  return std::make_tuple(candidate.verdict.runs, candidate.restamped, !candidate.serves_all,
                         is_source != preferences.prefer_source, is_source && !candidate.cached,
                         -closeness, candidate.verdict.why, -compiled_for(code).sm,
                         -code.toolkit.major, -code.toolkit.minor, -code.isa.major,
                         -code.isa.minor);
}

/// Appends each way to run `variants[index]`, with its verdict.
inline void add_candidates(std::vector<candidate>& out, const std::vector<variant>& variants,
                           std::size_t index, const machine& host, const preferences& preferences) {
  const variant& from = variants[index];
  candidate made;
  made.route = from.code.kind == code_kind::cubin ? route::cubin : route::ptx;
  if (from.code.kind == code_kind::source || from.cached) made.route = route::source;
  made.code = from.code;
  made.driver = host.driver;
  made.variant = index;
  made.serves_all = from.has_all;
  made.cached = from.cached;

  const std::size_t first = out.size();
  if (from.code.kind == code_kind::source && preferences.allow_source) {
    add_source_candidates(out, made, host, preferences.pinned,
                          special_target(variants, host.gpu.sm));
  } else {
    out.push_back(std::move(made));
  }
  for (std::size_t added = first; added < out.size(); ++added) {
    candidate& each = out[added];
    if (each.code.kind != code_kind::source) judge(each, from, host, preferences.pinned);
    const auto unless = [&](bool holds, reason why) {
      if (!holds) each.verdict = both(each.verdict, verdict::no(why));
    };
    unless(from.has_wanted, reason::lacks_kernel);
    unless(from.definitions_match, reason::other_definitions);
    unless(preferences.allows(each.route), reason::route_forbidden);
  }
}

/// An insertion sort: there are few, and std::stable_sort would add 40 KB to every app.
inline void sort_by_rank(std::vector<candidate>& candidates, const preferences& preferences) {
  const auto is_better = [&](const candidate& a, const candidate& b) {
    return rank(a, preferences) < rank(b, preferences);
  };
  for (auto next = candidates.begin(); next != candidates.end(); ++next) {
    std::rotate(std::upper_bound(candidates.begin(), next, *next, is_better), next, next + 1);
  }
}

}  // namespace detail

/// Ranks every way to run these variants on `host`: first the sure ones, then the uncertain, then
/// those that cannot work, each with its reason. It is pure, and needs no GPU and no linking.
inline std::vector<candidate> plan(const std::vector<variant>& variants, const machine& host,
                                   const preferences& preferences = {}) {
  std::vector<candidate> candidates;
  candidates.reserve(variants.size());
  for (std::size_t index = 0; index < variants.size(); ++index) {
    detail::add_candidates(candidates, variants, index, host, preferences);
  }
  detail::sort_by_rank(candidates, preferences);
  return candidates;
}

}  // namespace cudacompat
