#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/toolkit/toolkit.hpp"

namespace cudacompat::cli {

/// The lowest ISA version that a piece of PTX can be lowered to.
struct isa_floor {
  ptx_version isa;
  std::string feature = {};       ///< What holds it there; empty if only the target does.
  cuda_version verified_by = {};  ///< The oldest toolkit whose ptxas took the result.
  bool needs_rewrites = true;     ///< Otherwise a new `.version` is all that it takes.
};

/// How the PTX reaches the JIT.
struct ptx_use {
  std::string_view ptxas_options = {};
  bool is_linked = false;  ///< Other code defines what it only declares.
  /// Instructions are rewritten only as far as a JIT of this ISA needs it.
  ptx_version least_rewritten = {};

  /// The PTX as a JIT of this ISA would get it.
  std::string lower(std::string_view ptx, ptx_version isa) const;
};

/// `ptx` has no line info. The newest toolkit, which is the first, decides, and each older one that
/// could know the code checks too. Nothing if the newest cannot read it under any version.
///
/// What no old driver is known to have, be it a function or an option, holds the PTX at the ISA of
/// the toolkit that made it.
std::optional<isa_floor> find_isa_floor(std::string_view ptx, const std::vector<toolkit>& toolkits,
                                        const ptx_use& use);

/// What a JIT of the ISA that `ptx` names would complain of, in the words of ptxas; empty if
/// nothing.
std::string complaints_about(std::string_view ptx, const toolkit& tools);

}  // namespace cudacompat::cli
