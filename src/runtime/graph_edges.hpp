#pragma once

#include "runtime/toolkit.hpp"

// Edges have had data since 12.3. A plain edge, whose data is all zero, is what older drivers know.
namespace cudacompat::runtime {

/// True of null too.
bool are_plain(const cudaGraphEdgeData* edges, size_t count);

/// At least this many plain edges, valid for good.
const cudaGraphEdgeData* plain_edges(size_t count);

}  // namespace cudacompat::runtime
