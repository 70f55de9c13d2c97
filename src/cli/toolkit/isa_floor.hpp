#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/toolkit/toolkit.hpp"

namespace cudacompat::cli {

/// The lowest ISA version that a piece of PTX needs.
struct isa_floor {
  ptx_version isa;
  std::string feature = {};             ///< What holds it there; empty if only the target does.
  std::string evidence = {};            ///< A word that PTX with that feature contains.
  std::vector<std::string> hints = {};  ///< Pragmas that alone would hold it higher.
  cuda_version verified_by = {};        ///< The oldest toolkit whose ptxas took the result.

  /// The PTX under this version, without those hints.
  std::string apply_to(std::string_view ptx) const;
};

/// `ptx` has no line info. The newest toolkit, which is the first, decides, and each older one that
/// could know the code checks too. Nothing if the newest cannot read it under any version.
std::optional<isa_floor> find_isa_floor(std::string_view ptx, const std::vector<toolkit>& toolkits);

/// What a JIT of the ISA that `ptx` names would complain of, in the words of ptxas; empty if
/// nothing.
std::string complaints_about(std::string_view ptx, const toolkit& tools);

}  // namespace cudacompat::cli
