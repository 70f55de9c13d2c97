#pragma once

#include <optional>
#include <string_view>

namespace cudacompat::format {

/// The value of a C++ expression of integer literals and sizes of plain types, in normal form.
/// Nothing unless every type would agree on it: all steps must stay within 0 to 2^31, though the
/// whole may be negated.
std::optional<long long> evaluate(std::string_view expression);

}  // namespace cudacompat::format
