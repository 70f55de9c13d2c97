#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "format/ptx/function_body.hpp"

// Follows the address of a symbol through one function's registers. Whatever is not recognised
// counts as an escape, so each answer errs on the side of keeping code together.
namespace cudacompat::format {

/// Whether the function only reads the literal, or gives it to `printf` or `assert` as their text.
bool only_prints(const function_body& body, std::string_view literal);

/// The instructions that read these constants or make generic pointers to them. Nothing if an
/// offset into the constant bank goes anywhere else, or mixes with one of another origin.
std::optional<std::vector<std::size_t>> accesses_to_constants(
    const function_body& body, const std::vector<std::string_view>& constants);

/// Whether a register could stand wherever the function names this variable.
bool could_be_register(const function_body& body, std::string_view variable);

}  // namespace cudacompat::format
