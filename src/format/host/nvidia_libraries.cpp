#include "format/host/nvidia_libraries.hpp"

#include <algorithm>
#include <regex>

#include "common/text.hpp"

namespace cudacompat::format {
namespace {

struct library_family {
  std::string_view stem;
  /// How far the number in its name is behind the toolkit's major; negative if it has its own.
  int behind_toolkit = -1;
};

constexpr library_family library_families[] = {
    {"cudart", 0}, {"cublas", 0},   {"npp", 0},      {"nvjpeg", 0}, {"cupti", 0},
    {"cufft", 1},  {"cusparse", 0}, {"cusolver", 0}, {"curand", 0}, {"cudnn"},
    {"cutensor"},  {"nvrtc"},       {"nvjitlink"},   {"nccl"},      {"nvinfer"}};

/// Names that stayed the same from one major of the toolkit to the next.
constexpr struct {
  std::string_view stem;
  int number;
  int last_major;
} shared_names[] = {{"curand", 10, 13},   {"cusparse", 12, 13}, {"cusolver", 10, 11},
                    {"cusolver", 11, 12}, {"cufft", 10, 11},    {"cudnn", 8, 12},
                    {"cudnn", 9, 13},     {"nccl", 2, 13}};

/// CUPTI is numbered by the year. Its other releases belong to the toolkit before them here.
constexpr struct {
  cuda_version own, toolkit;
} cupti_releases[] = {
    {{2019, 1}, {10, 1}}, {{2020, 1}, {11, 0}}, {{2020, 2}, {11, 1}}, {{2020, 3}, {11, 2}},
    {{2021, 1}, {11, 3}}, {{2021, 2}, {11, 4}}, {{2021, 3}, {11, 5}}, {{2022, 1}, {11, 6}},
    {{2022, 2}, {11, 7}}, {{2022, 3}, {11, 8}}, {{2022, 4}, {12, 0}}, {{2023, 1}, {12, 1}},
    {{2023, 2}, {12, 2}}, {{2023, 3}, {12, 3}}, {{2024, 1}, {12, 4}}, {{2024, 2}, {12, 5}},
    {{2024, 3}, {12, 6}}, {{2025, 1}, {12, 8}}, {{2025, 2}, {12, 9}}, {{2025, 3}, {13, 0}},
    {{2025, 4}, {13, 1}}, {{2026, 1}, {13, 2}}};

cuda_version toolkit_of_cupti(cuda_version own) {
  cuda_version found;
  for (const auto& release : cupti_releases) {
    if (release.own <= own) found = release.toolkit;
  }
  return found;
}

/// From "libcublas.so.12", "libcudart.so.10.2", "cublas64_12.dll" or "cudart64_102.dll".
cuda_version number_in(std::string_view name) {
  name = name.substr(0, name.find(".dll"));
  const auto number = version_after<cuda_version>(name, name.contains(".so.") ? ".so." : "64_");
  if (number.major >= cupti_releases[0].own.major) return toolkit_of_cupti(number);
  return number.major >= 70 ? cuda_version{number.major / 10, number.major % 10} : number;
}

std::string_view without_lib(std::string_view name) {
  return name.substr(name.starts_with("lib") ? 3 : 0);
}

}  // namespace

std::string family_of(std::string_view file_name) {
  constexpr std::size_t longest = 100;
  const std::string lower = lower_case(file_name.substr(0, longest));
  const auto starts_it = [&](const library_family& each) {
    return without_lib(lower).starts_with(each.stem);
  };
  if (std::ranges::none_of(library_families, starts_it)) return {};  // Spares making the pattern.
  const auto stems = [] {
    std::vector<std::string_view> all;
    for (const library_family& each : library_families) all.push_back(each.stem);
    return join(all, "|");
  };
  static const std::regex nvidias(
      "(?:lib)?(" + stems() +
      ")"
      "(lt|mg|w|c|s|i[a-z]{0,3}|-builtins|_(plugin|lean|dispatch|graph|heuristic|engines_[a-z_]+)|"
      "_(adv|cnn|ops)(_infer|_train)?)?"
      R"((64)?(_[\d.]+)*(-[\da-f]{8,32})?(\.so[.\d]*|\.dll))");  // auditwheel adds the hash.
  std::smatch match;
  return std::regex_match(lower, match, nvidias) ? match[1].str() : "";
}

cuda_version toolkit_of_library(std::string_view name) {
  const cuda_version number = number_in(name);
  for (const auto& [stem, behind_toolkit] : library_families) {
    if (!without_lib(name).starts_with(stem) || name.contains("cusparseLt")) continue;
    if (stem == "cudnn" && number.major >= 9) return {11, 0};
    if (behind_toolkit < 0) break;
    if (stem == "cupti") return number;
    if (stem == "cusolver" && number.major >= 12) return {number.major + 1, 0};
    return number.major >= 11 ? cuda_version{number.major + behind_toolkit, 0} : number;
  }
  return {};
}

cuda_version last_toolkit_of_library(std::string_view name) {
  for (const auto& [stem, number, last_major] : shared_names) {
    if (without_lib(name).starts_with(stem) && number_in(name).major == number)
      return {last_major, 0};
  }
  return {};
}

bool is_runtime_library(std::string_view name) { return without_lib(name).starts_with("cudart"); }

}  // namespace cudacompat::format
