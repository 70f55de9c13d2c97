#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "cli/toolkit/toolkit.hpp"
#include "format/image/fatbin.hpp"

namespace cudacompat::cli {

/// What becomes of PTX when our runtime lowers it for an old driver, as far as ptxas can tell.
class lowered_ptx {
 public:
  /// Of one entry, or of the inputs of a device link. Unless `is_complete`, more will join them.
  lowered_ptx(const std::vector<const format::fatbin_entry*>& entries, bool is_complete,
              const std::vector<toolkit>& toolkits);

  /// Symbols of kernels, by what they need.
  using lost_kernels = std::map<std::string, std::set<std::string>>;

  /// Those that a JIT of this ISA would refuse. Null if no ptxas can read the code.
  const lost_kernels* lost_under(ptx_version isa);

  /// The lowest ISA under which none is lost. Only after `lost_under` has given an answer.
  ptx_version floor_of_all() const;

 private:
  lost_kernels find_lost(ptx_version isa) const;

  const std::vector<toolkit>& toolkits_;
  struct unit {
    std::string text;
    std::optional<ptx_version> floor = {};
    std::string recent_option = {};
  };
  std::vector<unit> units_;
  std::string unresolved_;  ///< A linker's log, for a driver that supplies only what all do.
  ptx_version as_built_;
  std::map<ptx_version, lost_kernels> by_isa_;
};

}  // namespace cudacompat::cli
