#pragma once

#include "format/bundle/reader.hpp"

namespace cudacompat::format {

/// Unpacks parts, each after the bases that it was compressed against. It keeps the last part's,
/// so parts that come in the order of their `lineage` cost only their own bytes.
class part_unpacker {
 public:
  /// The result lives until the next call. Fails if the part or one of its bases is damaged.
  std::string_view unpack(const bundle_reader& bundle, std::uint32_t part);

 private:
  friend std::string unpack_part(const bundle_reader& bundle, std::uint32_t part);

  const bundle_reader* bundle_ = nullptr;
  std::vector<std::uint32_t> parts_;
  std::string bytes_;  ///< Those of `parts_`, one after the other.
};

/// The bases of a part from the first on, and then the part itself.
std::vector<std::uint32_t> lineage(const bundle_reader& bundle, std::uint32_t part);

/// For one part alone. It fails in the same way.
std::string unpack_part(const bundle_reader& bundle, std::uint32_t part);

}  // namespace cudacompat::format
