#pragma once

#include <cudacompat/driver_table.hpp>
#include <cudacompat/image.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "format/image/driver_needs.hpp"

// What makes an old driver refuse PTX that today's ptxas reads under an old `.version`.
namespace cudacompat::format {

/// The `.version` that PTX had before anything lowered it.
constexpr ptx_version isa_as_compiled(const image& code) {
  return code.toolkit.known() ? std::max(code.isa, release_of(code.toolkit).ptx) : code.isa;
}

struct ptx_need : driver_need {
  std::string_view place;  ///< In the PTX.
};

/// Those above the `.version` of the PTX: functions that the driver must supply, large parameters,
/// and instructions that ptxas lets through too early.
std::vector<ptx_need> needs_beyond_version(std::string_view ptx);

/// The same as a log of ptxas, for `remove_blamed`.
std::string complaints_beyond_version(std::string_view ptx);

/// The functions and variables that it declares, and that neither it nor any known driver defines.
std::vector<std::string_view> unresolved_symbols(std::string_view ptx);

/// An option or a symbol that only a driver as new as the toolkit of the PTX is sure to know. If it
/// `is_linked`, other code defines what it declares.
driver_need unproven_need(std::string_view ptx, std::string_view ptxas_options, bool is_linked);

}  // namespace cudacompat::format
