#include "format/host/linked_runtime.hpp"

#include "common/text.hpp"

namespace cudacompat::format {
namespace {

/// The number in the name of each of these follows the toolkit's major, less an offset.
struct library_family {
  std::string_view prefix;
  int behind_toolkit;
};

constexpr library_family library_families[] = {{"cudart", 0},   {"cublas", 0},   {"npp", 0},
                                               {"nvjpeg", 0},   {"cupti", 0},    {"cufft", 1},
                                               {"cusparse", 0}, {"cusolver", 0}, {"curand", 0}};

/// A string that the static runtime has from this version on. Each is in two pieces here, since an
/// app that links this file would otherwise be taken for the runtime.
struct runtime_mark {
  cuda_version since;
  const char* start;
  const char* rest;
};

constexpr runtime_mark any_runtime = {{}, "cudaError", "InsufficientDriver"};
constexpr runtime_mark runtime_marks[] = {{{13, 0}, "cu", "MemDiscardBatchAsync"},
                                          {{12, 0}, "cudaError", "CdpNotSupported"},
                                          {{11, 0}, "cu", "CtxResetPersistingL2Cache"},
                                          {{10, 2}, "cudaError", "GraphExecUpdateFailure"},
                                          {{10, 1}, "cudaError", "CompatNotSupportedOnDevice"},
                                          {{10, 0}, "cudaError", "StreamCaptureUnsupported"},
                                          {{9, 0}, "cudaError", "CooperativeLaunchTooLarge"},
                                          {{8, 0}, "cudaError", "NvlinkUncorrectable"}};

bool has_mark(const file_contents& file, const runtime_mark& mark) {
  return file.has_in_data(cat(mark.start, mark.rest, '\0'));
}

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

cuda_version toolkit_of_library(std::string_view name) {
  const cuda_version number = number_in(name);
  for (const library_family& family : library_families) {
    if (!without_lib(name).starts_with(family.prefix) || name.contains("cusparseLt")) continue;
    if (family.prefix == "cupti") return number;
    if (family.prefix == "cusolver" && number.major >= 12) return {number.major + 1, 0};
    return number.major >= 11 ? cuda_version{number.major + family.behind_toolkit, 0} : number;
  }
  return without_lib(name).starts_with("cudnn") && number.major >= 9 ? cuda_version{11, 0}
                                                                     : cuda_version{};
}

cuda_version last_toolkit_of_library(std::string_view name) {
  constexpr struct {
    std::string_view prefix;
    int number;
    int last_major;
  } shared_names[] = {{"curand", 10, 13},   {"cusparse", 12, 13}, {"cusolver", 10, 11},
                      {"cusolver", 11, 12}, {"cufft", 10, 11},    {"cudnn", 8, 12},
                      {"cudnn", 9, 13},     {"nccl", 2, 13}};
  for (const auto& [prefix, number, last_major] : shared_names) {
    if (without_lib(name).starts_with(prefix) && number_in(name).major == number)
      return {last_major, 0};
  }
  return {};
}

bool is_runtime_library(std::string_view name) { return without_lib(name).starts_with("cudart"); }

cuda_version linked_runtime(const file_contents& file) {
  for (const std::string_view library : file.libraries) {
    if (is_runtime_library(library)) return toolkit_of_library(library);
  }
  if (!has_mark(file, any_runtime)) return {};  // Ours makes the names of errors at run time.
  for (const runtime_mark& mark : runtime_marks) {
    if (has_mark(file, mark)) return mark.since;
  }
  return {};
}

}  // namespace cudacompat::format
