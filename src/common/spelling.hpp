#pragma once

#include <cudacompat/architecture.hpp>
#include <cudacompat/machine.hpp>
#include <cudacompat/version.hpp>

#include <string>
#include <string_view>

// How people write drivers and GPUs. Each parser fails with the forms that it takes.
namespace cudacompat {

/// "470", "470.256.02", "551.61", or a CUDA version such as "11.4". That must exist, or be of
/// the newest major or the next.
cuda_version parse_driver(std::string_view text);

/// "12.9".
cuda_version parse_cuda_version(std::string_view text);

/// As in "release 12.9, V12.9.86". It does not fail: the result is not known if there is none.
cuda_version cuda_version_after(std::string_view text, std::string_view label);

/// "sm_86", "SM_86", "compute_86", "86", "8.6" or "90a".
architecture parse_architecture(std::string_view text);

/// "470 (CUDA 11.4)".
std::string driver_name(cuda_version driver);

/// "driver 520", or "drivers 470 to 575".
std::string branch_range(int first, int last);

/// "NVIDIA H100, sm_90, driver 580 (CUDA 13.0)".
std::string machine_name(const machine& host);

}  // namespace cudacompat
