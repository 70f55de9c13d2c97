#pragma once

#include <cudacompat/detail/plan_source.hpp>

#include <algorithm>
#include <tuple>
#include <vector>

namespace cudacompat {
namespace detail {

/// Completes the verdict of a candidate whose code is a cubin or PTX.
inline void judge(candidate& way, const variant& from, const machine& host, architecture pinned) {
  if (rules::worth_restamping(way.code, host)) {
    way.code.isa = release_of(host.driver).ptx;
    way.restamped = true;
    way.verdict = both(verdict::uncertain(reason::restamped), way.verdict);
  }
  way.verdict = both(rules::image_on(way.code, host), way.verdict);
  if (pinned.sm != 0 && compiled_for(way.code) != pinned) {
    way.verdict = both(way.verdict, verdict::no(reason::other_target_pinned));
  }
  if (rules::isa_on_driver(from.isa_for_all, host.driver).runs == answer::no && from.code.widened) {
    way.serves_all = false;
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
inline auto rank(const candidate& way, const preferences& wishes) {
  const bool is_source = way.route == route::source;
  const image& code = way.code;
  const bool wanted_kind = (code.kind == code_kind::ptx) == wishes.split_source;
  // NVRTC can make either kind, so there the closer target counts first.
  const int closeness =
      is_source ? code.target.sm * 100 + static_cast<int>(code.target.features) * 10 + wanted_kind
                : rules::closeness(code);
  return std::make_tuple(way.verdict.runs, way.restamped, !way.serves_all,
                         is_source != wishes.prefer_source, is_source && !way.cached, -closeness,
                         way.verdict.why, -compiled_for(code).sm, -code.toolkit.major,
                         -code.toolkit.minor, -code.isa.major, -code.isa.minor);
}

}  // namespace detail

/// Ranks every way to run these variants on `host`: first the sure ones, then the uncertain, then
/// those that cannot work, each with its reason. It is pure, and needs no GPU and no linking.
inline std::vector<candidate> plan(const std::vector<variant>& variants, const machine& host,
                                   const preferences& wishes = {}) {
  std::vector<candidate> ways;
  ways.reserve(variants.size());
  for (std::size_t index = 0; index < variants.size(); ++index) {
    const variant& from = variants[index];
    candidate way;
    way.route = from.code.kind == code_kind::cubin ? route::cubin : route::ptx;
    if (from.code.kind == code_kind::source || from.cached) way.route = route::source;
    way.code = from.code;
    way.driver = host.driver;
    way.variant = index;
    way.serves_all = from.has_all;
    way.cached = from.cached;

    const std::size_t first = ways.size();
    if (from.code.kind == code_kind::source && wishes.allow_source) {
      detail::add_source_candidates(ways, way, host, wishes.pinned,
                                    detail::special_target(variants, host.gpu.sm));
    } else {
      ways.push_back(std::move(way));
    }
    for (std::size_t added = first; added < ways.size(); ++added) {
      candidate& each = ways[added];
      if (each.code.kind != code_kind::source) detail::judge(each, from, host, wishes.pinned);
      const auto unless = [&](bool holds, reason why) {
        if (!holds) each.verdict = both(each.verdict, verdict::no(why));
      };
      unless(from.has_wanted, reason::lacks_kernel);
      unless(from.definitions_match, reason::other_definitions);
      unless(wishes.allows(each.route), reason::route_forbidden);
    }
  }
  // An insertion sort: there are few, and std::stable_sort would add 40 KB to every app.
  const auto is_better = [&](const candidate& a, const candidate& b) {
    return detail::rank(a, wishes) < detail::rank(b, wishes);
  };
  for (auto next = ways.begin(); next != ways.end(); ++next) {
    std::rotate(std::upper_bound(ways.begin(), next, *next, is_better), next, next + 1);
  }
  return ways;
}

}  // namespace cudacompat
