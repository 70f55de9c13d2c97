#pragma once

#include <cudacompat/candidate.hpp>
#include <cudacompat/machine.hpp>

#include <string>
#include <vector>

namespace cudacompat {

/// The whole log of one decision.
struct report {
  cudacompat::machine machine;        ///< `machine.nvrtc` stays empty if no compiler was needed.
  std::string bundle;                 ///< Its name.
  std::string kernel;                 ///< Empty if every kernel was wanted.
  std::vector<candidate> candidates;  ///< The best first.
  std::string error;                  ///< The sentence, on failure.
  double milliseconds = 0;            ///< How long the selection took.

  /// Null on failure.
  const candidate* chosen() const {
    for (const candidate& candidate : candidates) {
      if (candidate.outcome == outcome::chosen) return &candidate;
    }
    return nullptr;
  }

  /// For a person: the machine, and a line for each candidate with its reason.
  std::string text() const;
  /// The same for a program.
  std::string json() const;
};

/// "cubin sm_90a (CUDA 13.0)".
std::string to_string(const candidate& candidate);

/// Why a candidate won, lost or is in doubt on this machine, as a phrase.
std::string explain(const candidate& candidate, const machine& host);

}  // namespace cudacompat
