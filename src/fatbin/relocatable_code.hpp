#pragma once

#include <cudacompat/candidate.hpp>

#include "format/image/fatbin.hpp"
#include "module/part_code.hpp"

namespace cudacompat::load {

/// The relocatable code in `entry`, as the plan's candidate would have it.
part_code relocatable_code(const format::fatbin_entry& entry, const candidate& planned);

}  // namespace cudacompat::load
