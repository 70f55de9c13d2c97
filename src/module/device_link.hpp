#pragma once

#include <vector>

#include "device/context.hpp"
#include "module/part_code.hpp"

namespace cudacompat::load {

/// Links relocatable code into one cubin for the GPU of `where`, compiling its PTX in parallel.
///
/// Kernels that the driver cannot compile or resolve are left out, so that the others run. Throws a
/// `refusal` if that does not help.
part_code link_device_code(const context& where, std::vector<part_code> inputs);

}  // namespace cudacompat::load
