#pragma once

#include "cli/doctor/facts.hpp"

namespace cudacompat::cli {

struct finding {
  bool is_problem;  ///< Else a note: nothing is broken, but someone may wonder.
  const char* id;
  std::string text;
  std::string remedy = {};
};

/// The problems first.
std::vector<finding> diagnose(const machine_facts& facts);

}  // namespace cudacompat::cli
