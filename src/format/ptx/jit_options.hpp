#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

/// The options of ptxas that change the code, and so must go with PTX to the driver's JIT. Line and
/// debug info are not among them: the PTX itself tells of those.
struct jit_options {
  int max_registers = 0;
  std::string others = {};  ///< Separated by spaces.
};

/// From the words of a ptxas command.
jit_options jit_options_in(const std::vector<std::string_view>& ptxas_words);
/// The same, where spaces part the words.
jit_options jit_options_in(std::string_view ptxas_options);

/// The first of these options that may be unknown to a driver older than the toolkit; else empty.
std::string_view recent_option_in(std::string_view options);

}  // namespace cudacompat::format
