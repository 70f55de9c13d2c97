#pragma once

#include <cudacompat/version.hpp>
#include <string>
#include <vector>

#include "format/host/host_file.hpp"

namespace cudacompat::cli {

inline constexpr cuda_version oldest_toolkit_served = {12, 0};
inline constexpr const char* own_runtime_remedy =
    "cudacompat_use_runtime with MIN_DRIVER, which links our runtime and adds PTX for it to lower";
inline constexpr const char* library_remedy =
    "link that library from an older toolkit, since each keeps the floor of its own; or raise "
    "MIN_DRIVER; or name it as OPTIONAL";

/// Something on the host side that needs a driver of some age, whatever the kernels need.
struct host_floor {
  cuda_version driver;
  std::string what;  ///< "the CUDA 13 runtime".
  std::string remedy;
  bool is_runtime = false;
  int lowest_sm = 0;          ///< For a library, the oldest GPU that it has code for.
  bool is_uncertain = false;  ///< Only some of the libraries that have this name need as much.

  /// "the CUDA 13 runtime needs driver 580".
  std::string demand() const;
};

/// From the runtime that is linked, the CUDA libraries and the driver's symbols; the highest first.
/// Our own runtime has no floor.
std::vector<host_floor> host_floors(const format::file_contents& file,
                                    bool has_own_runtime = false);

}  // namespace cudacompat::cli
