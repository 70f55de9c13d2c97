#pragma once

#include <string_view>
#include <vector>

#include "format/bundle/build.hpp"
#include "format/bundle/reader.hpp"

// Turns ready code into builds. What it is comes from its bytes, never from a file's name.
namespace cudacompat::format {

/// One for each source in each variant. Parts stay compressed.
std::vector<build> builds_in(const bundle_reader& bundle);

/// From a cubin, PTX, a fatbin or a bundle. `name` is for a source whose name the bytes do not
/// have.
std::vector<build> builds_in(std::string_view bytes, const std::string& name = {});

}  // namespace cudacompat::format
