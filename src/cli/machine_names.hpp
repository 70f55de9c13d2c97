#pragma once

#include <cudacompat/version.hpp>

#include <string_view>

// Machines as their owners name them. Each parser fails with errc::invalid_argument and the forms
// that it takes.
namespace cudacompat::cli {

/// What `parse_driver` takes, and also "CUDA 12.4", Device Manager's "31.0.15.3623", "L4T 35.4.1"
/// and "JetPack 5.1.2". The last two need no word before them, unless they could be CUDA's.
cuda_version parse_any_driver(std::string_view text);

/// The SM of what `parse_architecture` takes, or of a name such as "GeForce RTX 3060 Laptop GPU".
/// A name that was sold with two kinds of chip is refused.
int parse_any_gpu(std::string_view text);

}  // namespace cudacompat::cli
