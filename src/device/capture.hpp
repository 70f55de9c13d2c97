#pragma once

#include <memory>
#include <string_view>

#include "system/driver.hpp"

// Keeps alive what a graph will need when it is launched. Before driver 465 a graph cannot say when
// it ends, so there all of it is kept for good.
namespace cudacompat::load {

bool is_capturing(const system::driver& cuda, CUstream_st* stream);

/// Holds `owner` for as long as the graph that `stream` is capturing, or any copy of it, lives.
/// Does nothing if `owner` is null or the stream is not capturing.
void hold_for_graph(const system::driver& cuda, CUstream_st* stream,
                    const std::shared_ptr<const void>& owner);

/// A copy of `bytes` that lasts as long as the graph that `stream` is capturing.
const void* copy_for_graph(const system::driver& cuda, CUstream_st* stream, std::string_view bytes);

/// Lets go of what no graph holds any longer, or of everything. That can unload code, which neither
/// a launch nor the driver's own thread may do.
void release_ended_graphs() noexcept;
void release_all_graphs() noexcept;

}  // namespace cudacompat::load
