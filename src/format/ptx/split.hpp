#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/image/symbols.hpp"

namespace cudacompat::format {

/// A module of its own: a few kernels with all that they reach.
struct ptx_piece {
  std::string text;
  symbol_table symbols;
  std::string held_by = {};  ///< What kept it from being smaller, if anything did.
};

/// A larger piece makes the first kernel slower. A smaller one makes loading all of them slower,
/// since each module has a fixed cost; beside a JIT compile that cost is small. Only pieces for the
/// JIT import variables, so a cubin has nvcc's own machine code.
enum class grain { kernel, for_jit, for_cubins, whole };

struct split_options {
  std::string_view alone = {};  ///< A kernel to share its piece with nothing that it does not need.
  grain size = grain::for_jit;
  std::size_t modules = 1;  ///< How many like this one are loaded together.
  artefacts toolkits = artefacts::dropped;
};

/// Splits a module so that no kernel can tell, in time and space linear in its size.
///
/// Whatever has an address that a program can see is defined by one piece. Global data that several
/// pieces use gets a piece without kernels, from which they import it. Kernels that share anything
/// else stay together, and a module with anything that is not fully understood stays whole. Only
/// functions, shared memory and data that is merely read or printed are copied.
std::vector<ptx_piece> split_ptx(std::string_view text, split_options options = {});

}  // namespace cudacompat::format
