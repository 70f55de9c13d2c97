#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cudacompat::cli {

inline constexpr const char* usual_min_driver = "470";

struct widen_arguments {
  std::string file;
  std::string output;
  std::optional<std::string> min_driver;
  std::vector<std::string> toolkits;
  bool is_best_effort = false;
  bool json = false;
};

/// Writes the output even if some PTX stays too new, and then returns `exit_status::no`.
int widen(const widen_arguments& arguments);

}  // namespace cudacompat::cli
