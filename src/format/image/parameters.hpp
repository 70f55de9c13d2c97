#pragma once

#include <cudacompat/detail/signature.hpp>

#include <string>
#include <string_view>
#include <vector>

// A kernel's parameters as one string, which a bundle stores once for all kernels that share it:
// "i8/8 f4/4 b16/8" gives kind, size and alignment, and "b8@16" a size and an offset.
namespace cudacompat::format {

std::string encode_parameters(const std::vector<detail::parameter>& parameters);

std::vector<detail::parameter> decode_parameters(std::string_view encoded);

/// How many bytes they take, with the padding between them.
std::uint64_t size_of_parameters(std::string_view encoded);

/// Fails with the first difference in count, size, alignment, or float against integer.
void check_parameters(std::string_view kernel, std::string_view encoded,
                      const detail::signature& claimed);

/// Whether `check_parameters` would pass.
bool parameters_fit(std::string_view encoded, const detail::signature& claimed);

/// "(float const*,int)", in key form: the types as the app's compiler has named them.
std::string parameter_types(const detail::signature& claimed);

}  // namespace cudacompat::format
