#pragma once

#include <cudacompat/version.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "format/ptx/draft.hpp"

// Says in older PTX what a newer instruction says. Each rewrite gives the same bits, and orders
// memory at least as strongly; one that could not is not here.
namespace cudacompat::format {

struct ptx_rewrite {
  ptx_version since;            ///< The first ISA that has the newer form.
  std::string_view operations;  ///< Those that it looks at, with a space on both sides of each.
  /// It leaves alone what is not of that form. Null for a rewrite of more than one instruction.
  void (*apply)(draft&);
  const char* newer;  ///< This and `older` are for the manual.
  const char* older;
};

/// The newest first, so that what one rewrite makes can be taken further by the next.
std::vector<ptx_rewrite> ptx_rewrites();

/// Whether some rewrite of this PTX could depend on more than the instruction that it replaces.
bool rewrites_look_at_bodies(std::string_view ptx);

/// Applies the rewrites that a JIT of this ISA needs, and no others. The `.version` stays. What has
/// no rewrite stays too, for the JIT to refuse. `ptx` has no line info.
std::string rewrite_for(std::string_view ptx, ptx_version isa);

}  // namespace cudacompat::format
