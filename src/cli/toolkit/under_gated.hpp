#pragma once

#include <cudacompat/version.hpp>

#include <string_view>

namespace cudacompat::cli {

/// An instruction that a recent ptxas accepts under an older `.version` than old JITs know it in.
struct under_gated_feature {
  std::string_view opcode;
  std::string_view modifiers;  ///< Each must be there, in this order.
  ptx_version needs;
};

// tests/matrix/instructions.txt finds these, by running the ISA through the real old JITs.
inline constexpr under_gated_feature under_gated_features[] = {
    {"fence", ".acquire", {8, 6}},  {"fence", ".release", {8, 6}}, {"cvt", ".f32.bf16", {7, 8}},
    {"cvt", ".rm.bf16", {7, 8}},    {"cvt", ".rp.bf16", {7, 8}},   {"cvt", ".ftz.bf16", {7, 8}},
    {"cp", ".shared::cta", {7, 8}},
};

}  // namespace cudacompat::cli
