#pragma once

#include <cudacompat/image.hpp>
#include <cudacompat/verdict.hpp>

#include <cstddef>
#include <string>

namespace cudacompat {

/// Where code comes from, in the default order of preference.
enum class route : unsigned char { cubin, ptx, source };

/// What became of a candidate.
enum class outcome : unsigned char { not_tried, chosen, refused, failed_self_test };

/// One way to get code onto the GPU.
struct candidate {
  cudacompat::route route = cudacompat::route::cubin;
  image code;           ///< What the driver would be given; on the source route, NVRTC's output.
  cuda_version driver;  ///< The driver that it was judged for.
  cudacompat::verdict verdict;  ///< What the rules said before it was tried.
  std::size_t variant = 0;      ///< Its position among the variants given to `plan()`.
  bool serves_all = true;       ///< It would serve every kernel of the bundle.
  bool restamped = false;       ///< `code.isa` is the driver's, not the one that it was built with.
  bool cached = false;          ///< It is on disk already, so no compiler is needed.
  std::string nvrtc;            ///< The path of the compiler, on the source route.

  cudacompat::outcome outcome = cudacompat::outcome::not_tried;
  int driver_status = 0;    ///< The `CUresult` of a refusal.
  std::string detail;       ///< The words of whoever refused it, or the feature that holds its ISA.
  double milliseconds = 0;  ///< How long trying it took.
};

/// "cubin", "ptx" or "source".
constexpr const char* to_string(route kind) {
  return kind == route::cubin ? "cubin" : kind == route::ptx ? "ptx" : "source";
}

}  // namespace cudacompat
