#pragma once

#include "format/bundle/reader.hpp"

namespace cudacompat::cli {

/// A few lines on what the bundle reaches without NVRTC, and what it leaves out.
void print_summary(const format::bundle_reader& bundle, bool as_json);

}  // namespace cudacompat::cli
