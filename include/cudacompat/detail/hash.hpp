#pragma once

#include <cstdint>
#include <string_view>

// The hot path's hashing is constexpr, so that a literal name or a signature costs nothing.
namespace cudacompat::detail {

inline constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

/// One-to-one in each argument.
constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  const std::uint64_t product = (seed + value + 1) * golden_ratio;
  return product ^ (product >> 32);
}

/// Picks a bucket only: names are compared in full afterwards. Kernel names tend to differ at
/// their ends, so the last bytes suffice and a long name costs no more than a short one.
constexpr std::uint64_t bucket_hash(std::string_view name) {
  std::uint64_t hash = name.size();
  for (std::size_t i = name.size() > 16 ? name.size() - 16 : 0; i < name.size(); ++i) {
    hash = hash * 33 + static_cast<unsigned char>(name[i]);
  }
  return hash;
}

}  // namespace cudacompat::detail
