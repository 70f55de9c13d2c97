#pragma once

#include <string>
#include <string_view>

namespace cudacompat::cli {

/// Declares anew, in a scope around each basic block, the registers that only this block uses. Each
/// register stays one of its own, so the machine code is the same. But their numbers start again at
/// 0, so like blocks become equal text, which compresses a fifth better. `ptx` has no line info.
std::string with_block_registers(std::string_view ptx);

}  // namespace cudacompat::cli
