#pragma once

#include <optional>
#include <span>
#include <string>

#include "format/image/fatbin.hpp"

namespace cudacompat::cli {

/// An entry of a fatbin, and the PTX that is to stand in its place.
struct new_entry {
  const format::fatbin_entry* old;
  std::string ptx = {};  ///< Empty if the code stays as it is.
  ptx_version isa = {};
};

/// From the entry's header to the end of its padding.
std::string_view extent_of(const format::fatbin_entry& entry);

/// New bytes for entries that lie one after another: exactly `room` of them, since nothing in a
/// host file may move, or as many as it takes if there is no such bound. Nothing if they do not
/// fit.
std::optional<std::string> refit(std::span<const new_entry> entries,
                                 std::optional<std::size_t> room);

/// The same with LZ4, which every driver reads, in place of zstd. Cubins that were not compressed
/// are, if that makes the room.
std::optional<std::string> refit_without_zstd(std::span<const new_entry> entries,
                                              std::optional<std::size_t> room);

}  // namespace cudacompat::cli
