#pragma once

#include <cudacompat/options.hpp>
#include <cudacompat/result.hpp>

namespace cudacompat {

/// For programs that launch with `<<<>>>`: whether every kernel that is linked into the program,
/// or into a library of its own that it has loaded, will run on the current device (or on
/// `options.device()`), and whether its CUDA runtime can start. It creates no context and loads no
/// code.
///
/// The report lists the images of the fatbin that decides the answer. What is uncertain counts as
/// success. It fails with `errc::no_compatible_code` or `errc::driver_too_old`, and as `probe`
/// does.
result<report> preflight(const options& options = {}) noexcept;

}  // namespace cudacompat
