#pragma once

#include <memory>
#include <string>

#include "format/bundle/reader.hpp"
#include "system/file.hpp"

namespace cudacompat::format {

/// Each keeps its argument for as long as it lives.
shared_reader reader_owning(std::string bytes);
shared_reader reader_owning(const std::shared_ptr<const system::file>& file);

}  // namespace cudacompat::format
