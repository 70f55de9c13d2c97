#pragma once

#include <cudacompat/candidate.hpp>

namespace cudacompat {

/// One build of a bundle's kernels, as seen by one request.
struct variant {
  image code;                    ///< `code.isa` is what the wanted kernels need.
  ptx_version isa_for_all = {};  ///< What all of its kernels need, if that is more.
  bool has_wanted = true;
  bool has_all = true;
  bool definitions_match = true;
  bool cached = false;  ///< An earlier result of NVRTC.
};

/// What the app allows and prefers.
struct preferences {
  bool allow_cubin = true;
  bool allow_ptx = true;
  bool allow_source = true;
  bool prefer_source = false;
  /// Ask NVRTC for PTX before a cubin. PTX can be split, so that only what is wanted is assembled.
  bool split_source = false;
  /// If set, only code compiled for this architecture will do.
  architecture pinned = {};

  constexpr bool allows(route kind) const {
    return kind == route::cubin ? allow_cubin : kind == route::ptx ? allow_ptx : allow_source;
  }
};

}  // namespace cudacompat
