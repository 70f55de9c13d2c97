#pragma once

#include <cudacompat/bundle.hpp>

#include <memory>

#include "format/bundle/reader.hpp"
#include "system/file.hpp"

namespace cudacompat::load {

using shared_reader = std::shared_ptr<const format::bundle_reader>;

/// What a bundle made at run time points to.
struct bundle_storage {
  shared_reader reader;
};

shared_reader reader_of(const bundle& code);

/// Each keeps its argument for as long as it lives.
shared_reader reader_owning(std::string bytes);
shared_reader reader_owning(const std::shared_ptr<const system::file>& file);

}  // namespace cudacompat::load
