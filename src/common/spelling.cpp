#include "common/spelling.hpp"

#include <cudacompat/driver_table.hpp>

#include "common/failure.hpp"

namespace cudacompat {
namespace {

/// From here on a number is a driver's branch or a year.
constexpr int beyond_cuda_majors = 50;

/// The first two numbers of "470.256.02"; not known unless the text is all numbers and dots.
cuda_version dotted_numbers(std::string_view text) {
  const auto numbers = take_version<cuda_version>(text);
  while (take_prefix(text, ".")) {
    if (take_number(text) < 0) return {};
  }
  return text.empty() ? numbers : cuda_version{};
}

}  // namespace

cuda_version parse_driver(std::string_view text) {
  const std::string lower = lower_case(trim(text));
  std::string_view rest = lower;
  take_prefix(rest, "r");
  const cuda_version numbers = dotted_numbers(rest);
  const bool is_future = numbers > newest_release.cuda &&
                         numbers.major <= newest_release.cuda.major + 1 && numbers.minor <= 9;
  if (numbers == release_of(numbers).cuda || is_future) return numbers;
  if (numbers.major < oldest_release.branch || numbers.major > newest_release.branch + 100) {
    fail(errc::invalid_argument, in_quotes(text), " is not a driver from ", oldest_release.branch,
         " (CUDA 7.0) on: write it as 470, 470.256.02 or 11.4.");
  }
  cuda_version found = oldest_release.cuda;
  for (const driver_release& release : driver_table) {
    if (release.branch <= numbers.major) found = release.cuda;
  }
  // A branch beyond the table gets a version beyond it, which the rules treat as unknown.
  if (numbers.major >= newest_release.branch + 5) ++found.minor;
  return found;
}

cuda_version parse_cuda_version(std::string_view text) {
  const cuda_version version = dotted_numbers(trim(text));
  if (!version.known() || version.major >= beyond_cuda_majors) {
    fail(errc::invalid_argument, in_quotes(text), " is not a CUDA version: write it as 12.9.");
  }
  return version;
}

cuda_version cuda_version_after(std::string_view text, std::string_view label) {
  const auto version = version_after<cuda_version>(text, label);
  return version.major < beyond_cuda_majors ? version : cuda_version{};
}

architecture parse_architecture(std::string_view text) {
  const std::string lower = lower_case(trim(text));
  std::string_view rest = lower;
  for (const char* prefix : {"sm_", "sm", "compute_"}) take_prefix(rest, prefix);
  architecture target{take_number(rest)};
  if (target.sm < 100 && take_prefix(rest, ".")) {
    const int minor = take_number(rest);
    target.sm = minor >= 0 && minor <= 9 ? target.sm * 10 + minor : 0;
  }
  if (take_prefix(rest, "a")) {
    target.features = feature_set::exact;
  } else if (take_prefix(rest, "f")) {
    target.features = feature_set::family;
  }
  if (target.sm < 20 || target.sm > 999 || !rest.empty()) {
    fail(errc::invalid_argument, in_quotes(text),
         " is not a GPU architecture: write it as sm_86, 86, 8.6 or 90a.");
  }
  return target;
}

std::string driver_name(cuda_version driver) {
  const driver_release release = release_of(driver);
  return release.cuda == driver ? cat(release.branch, " (CUDA ", driver, ")")
                                : cat("for CUDA ", driver);
}

std::string branch_range(int first, int last) {
  return first == last ? cat("driver ", first) : cat("drivers ", first, " to ", last);
}

std::string machine_name(const machine& host) {
  return cat(host.gpu.name, host.gpu.name.empty() ? "" : ", ", "sm_", host.gpu.sm, ", driver ",
             driver_name(host.driver));
}

}  // namespace cudacompat
