#pragma once

#include <cudacompat/architecture.hpp>
#include <cudacompat/version.hpp>

#include <string>

namespace cudacompat {

/// Machine code for one GPU family, assembly for the driver to compile, CUDA C++ for NVRTC, or
/// input for a link-time optimiser, which no driver loads.
enum class code_kind : unsigned char { cubin, ptx, source, lto };

/// How a fatbin stores an entry. It matters only where the driver does the unpacking.
enum class compression : unsigned char { none, lz4, zstd };

/// What the rules need to know of one piece of GPU code.
struct image {
  code_kind kind = code_kind::cubin;
  architecture target = {};
  /// The toolkit that made it. For source, the one whose headers it carries, if it needs any.
  cuda_version toolkit = {};
  /// A cubin has one only if it needs more of the driver than its toolkit's major promises, as for
  /// large parameters. It then needs the first driver that reads this ISA.
  ptx_version isa = {};
  /// The `__CUDA_ARCH__` of a cubin that was assembled from PTX for a lower target; else 0.
  int virtual_sm = 0;
  /// The ISA is known to be the lowest that the code needs, so stamping it lower is futile.
  bool widened = false;
  compression codec = compression::none;
};

/// The architecture that the code's `#if`s saw.
constexpr architecture compiled_for(const image& code) {
  const bool from_lower_ptx = code.virtual_sm != 0 && code.virtual_sm != code.target.sm;
  return from_lower_ptx ? architecture{code.virtual_sm} : code.target;
}

/// The name of the enumerator.
constexpr const char* to_string(code_kind kind) {
  switch (kind) {
    case code_kind::cubin: return "cubin";
    case code_kind::ptx: return "ptx";
    case code_kind::source: return "source";
    default: return "lto";
  }
}

/// As nvcc spells it: "sm_90a" for a cubin, "compute_75" for PTX. Empty for source.
inline std::string target_name(const image& code) {
  if (code.target.sm == 0) return {};
  return to_string(code.target, code.kind == code_kind::cubin ? "sm_" : "compute_");
}

}  // namespace cudacompat
