#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace cudacompat::cli {

/// For each part, the earlier one to compress it against, or `format::absent`.
///
/// A part is unpacked after its base, its base's base and so on, and may repeat from all of them.
/// Each gets the lineage that has most of its content, among those that are short enough to leave
/// a first kernel quick. The time is linear in the size of the parts.
std::vector<std::uint32_t> choose_bases(const std::vector<std::string_view>& parts);

}  // namespace cudacompat::cli
