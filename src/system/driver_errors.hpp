#pragma once

#include "system/driver.hpp"

// One sentence for each way in which the driver can fail: the cause, and a remedy.
namespace cudacompat::system {

error missing_driver_error(std::string_view loader_problem);
error forked_error();

/// For a failure of `cuDriverGetVersion` or `cuInit`.
error start_error(const driver& cuda, int result);

error call_error(const driver& cuda, int result, std::string_view to);

/// Whether this result of a load blames the code, so that other code may still load.
bool blames_image(int result);

}  // namespace cudacompat::system
