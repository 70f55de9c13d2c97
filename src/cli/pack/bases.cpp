#include "cli/pack/bases.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "common/checksum.hpp"
#include "format/base/limits.hpp"
#include "format/bundle/layout.hpp"

namespace cudacompat::cli {
namespace {

/// Sorted hashes of about one in 32 of a text's short stretches. The choice goes by content, so
/// two texts that share a stretch agree on it.
using sketch = std::vector<std::uint64_t>;

sketch sketch_of(std::string_view bytes) {
  constexpr std::size_t stretch = 12;
  sketch hashes;
  for (std::size_t at = 0; at + stretch <= bytes.size(); ++at) {
    const std::uint64_t hash = checksum(bytes.substr(at, stretch));
    if (hash % 32 == 0) hashes.push_back(hash);
  }
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
  return hashes;
}

/// The most that may be unpacked to get at a part of this size.
std::uint64_t allowance_for(std::uint64_t size) {
  return std::clamp<std::uint64_t>(size * 4, 512 << 10, format::max_image_bytes);
}

/// Weighs what is left to store against the time to unpack. A lineage that is long for little
/// gain would also leave no room for the parts that come later.
double cost_of(std::size_t new_stretches, std::uint64_t size, std::uint64_t lineage_bytes) {
  const double share =
      static_cast<double>(lineage_bytes) / static_cast<double>(allowance_for(size));
  return static_cast<double>(new_stretches + 1) * (1 + share * share);
}

class base_forest {
 public:
  /// Returns the part's base.
  std::uint32_t add(std::string_view bytes) {
    node added{sketch_of(bytes), format::absent, bytes.size()};
    double lowest = cost_of(added.hashes.size(), bytes.size(), bytes.size());
    for (const std::uint32_t each : likely_bases(added.hashes, bytes.size())) {
      const double cost = cost_of(count_missing(added.hashes, each), bytes.size(),
                                  bytes.size() + nodes_[each].lineage_bytes);
      if (cost >= lowest) continue;
      lowest = cost;
      added.base = each;
    }
    if (added.base != format::absent) {
      added.lineage_bytes += nodes_[added.base].lineage_bytes;
      added.depth += nodes_[added.base].depth;
    }
    for (const std::uint64_t hash : added.hashes)
      holders_[hash].push_back(static_cast<std::uint32_t>(nodes_.size()));
    return nodes_.emplace_back(std::move(added)).base;
  }

 private:
  struct node {
    sketch hashes;
    std::uint32_t base;
    std::uint64_t lineage_bytes;
    std::size_t depth = 1;
  };

  /// A few that have room for the part, and most of its rarer stretches.
  std::vector<std::uint32_t> likely_bases(const sketch& hashes, std::uint64_t size) const {
    constexpr std::size_t few = 16;
    std::map<std::uint32_t, std::uint64_t> votes;
    for (const std::uint64_t hash : hashes) {
      const auto found = holders_.find(hash);
      if (found == holders_.end()) continue;
      // The first holders have the shortest lineages, and the last are the part's neighbours.
      const std::vector<std::uint32_t>& all = found->second;
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (i == few) i = std::max(i, all.size() - few);
        const node& holder = nodes_[all[i]];
        if (holder.depth < format::max_lineage &&
            holder.lineage_bytes + size <= allowance_for(size))
          votes[all[i]] += (1U << 30) / all.size();
      }
    }
    std::vector<std::uint32_t> best;
    best.reserve(votes.size());
    for (const auto& each : votes) best.push_back(each.first);
    std::ranges::stable_sort(best, std::greater(), [&](std::uint32_t each) { return votes[each]; });
    best.resize(std::min(best.size(), few));
    return best;
  }

  /// How many of the hashes are nowhere in the lineage of `last`.
  std::size_t count_missing(sketch hashes, std::uint32_t last) const {
    for (std::uint32_t each = last; each != format::absent; each = nodes_[each].base) {
      std::erase_if(hashes, [&](std::uint64_t hash) {
        return std::ranges::binary_search(nodes_[each].hashes, hash);
      });
    }
    return hashes.size();
  }

  std::vector<node> nodes_;
  std::unordered_map<std::uint64_t, std::vector<std::uint32_t>> holders_;
};

}  // namespace

std::vector<std::uint32_t> choose_bases(const std::vector<std::string_view>& parts) {
  base_forest chosen;
  std::vector<std::uint32_t> bases;
  bases.reserve(parts.size());
  for (const std::string_view each : parts) bases.push_back(chosen.add(each));
  return bases;
}

}  // namespace cudacompat::cli
