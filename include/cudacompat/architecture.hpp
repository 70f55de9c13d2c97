#pragma once

#include <string>

namespace cudacompat {

/// Which instructions code may use beyond those that every later GPU keeps.
enum class feature_set : unsigned char {
  portable,  ///< sm_90
  family,    ///< sm_100f
  exact,     ///< sm_90a
};

/// What code is compiled for. `sm` is ten times the major compute capability plus the minor.
struct architecture {
  int sm = 0;
  feature_set features = feature_set::portable;

  friend constexpr bool operator==(architecture a, architecture b) {
    return a.sm == b.sm && a.features == b.features;
  }
  friend constexpr bool operator!=(architecture a, architecture b) { return !(a == b); }
};

/// "sm_90a", or with another prefix "compute_90a".
inline std::string to_string(architecture target, const char* prefix = "sm_") {
  std::string name = prefix + std::to_string(target.sm);
  if (target.features == feature_set::family) name += 'f';
  if (target.features == feature_set::exact) name += 'a';
  return name;
}

}  // namespace cudacompat
