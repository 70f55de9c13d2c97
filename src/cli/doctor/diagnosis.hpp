#pragma once

#include "cli/doctor/facts.hpp"

namespace cudacompat::cli {

enum class severity {
  problem,
  warning,  ///< Something may be broken.
  note,     ///< Nothing is broken, but someone may wonder.
};

constexpr const char* name_of(severity level) {
  return level == severity::problem ? "problem" : level == severity::warning ? "warning" : "note";
}

struct finding {
  severity level;
  const char* id;
  std::string text;
  std::string remedy = {};
};

/// The most severe first.
std::vector<finding> diagnose(const machine_facts& facts);

}  // namespace cudacompat::cli
