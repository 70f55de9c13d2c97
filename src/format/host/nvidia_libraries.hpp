#pragma once

#include <cudacompat/version.hpp>
#include <string_view>

// What the file name of one of NVIDIA's libraries tells.
namespace cudacompat::format {

struct library_family {
  std::string_view stem;
  /// How far the number in its name is behind the toolkit's major; negative if it has its own.
  int behind_toolkit = -1;
};

inline constexpr library_family library_families[] = {
    {"cudart", 0}, {"cublas", 0},   {"npp", 0},      {"nvjpeg", 0}, {"cupti", 0},
    {"cufft", 1},  {"cusparse", 0}, {"cusolver", 0}, {"curand", 0}, {"cudnn"},
    {"cutensor"},  {"nvrtc"},       {"nvjitlink"},   {"nccl"},      {"nvinfer"}};

/// Whether the name starts as those of a family do.
bool is_in_library_family(std::string_view name);

/// The oldest toolkit that has a CUDA library of this file name; not known for any other library.
cuda_version toolkit_of_library(std::string_view name);

/// The newest one, if the name is shared by toolkits of several majors; else not known.
cuda_version last_toolkit_of_library(std::string_view name);

bool is_runtime_library(std::string_view name);

}  // namespace cudacompat::format
