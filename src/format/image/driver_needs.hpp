#pragma once

#include <cudacompat/version.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What code asks of the driver beyond its instructions. Neither the `.version` of PTX nor the
// toolkit of a cubin tells of it.
namespace cudacompat::format {

struct driver_need {
  ptx_version isa = {};  ///< Stands for the first driver that reads it. Not known if any will do.
  std::string feature = {};

  void raise_to(const driver_need& other) {
    if (other.isa > isa) *this = other;
  }
};

/// The first ISA whose driver defines this function; nothing if no driver is known to.
inline std::optional<ptx_version> supplied_since(std::string_view function) {
  constexpr std::pair<std::string_view, ptx_version> supplied[] = {
      {"vprintf", {2, 0}},
      {"malloc", {2, 0}},
      {"free", {2, 0}},
      {"__assertfail", {2, 0}},
      {"cudaGraphLaunch", {8, 0}},
      {"cudaGraphSetConditional", {8, 3}},
      {"cudaGraphKernelNodeSetEnabled", {8, 4}},
      {"cudaGraphKernelNodeSetGridDim", {8, 4}},
      {"cudaGraphKernelNodeSetParam", {8, 4}},
      {"cudaGraphKernelNodeUpdatesApply", {8, 4}},
  };
  for (const auto& [name, since] : supplied) {
    if (name == function) return since;
  }
  return std::nullopt;
}

inline driver_need need_of_call(std::string_view function) {
  const ptx_version since = supplied_since(function).value_or(ptx_version{});
  return since > ptx_version{2, 0} ? driver_need{since, std::string(function)} : driver_need{};
}

inline driver_need need_of_parameters(std::uint64_t bytes) {
  return bytes > 4096 ? driver_need{{8, 1}, "more than 4,096 bytes of parameters"} : driver_need{};
}

}  // namespace cudacompat::format
