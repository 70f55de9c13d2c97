#include "cli/audit/link_problems.hpp"

#include <cudacompat/rules.hpp>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/inputs/cuda_use.hpp"
#include "format/host/nvidia_libraries.hpp"

namespace cudacompat::cli {
namespace {

constexpr std::string_view device_link_symbol = "__cudaRegisterLinkedBinary";

bool is_exported(std::string_view symbol, const input_file& by) {
  return std::ranges::find(by.contents.exports, symbol) != by.contents.exports.end();
}

/// Those that are named like the runtime's, and that no other shipped file defines either.
std::vector<std::string_view> calls_missing_from(const input_file& runtime, const input_file& input,
                                                 const std::vector<input_file>& all) {
  std::vector<std::string_view> missing;
  for (const std::string_view symbol : input.contents.imports) {
    const bool is_call =
        format::is_named_like_runtime_call(symbol) && !symbol.starts_with(device_link_symbol);
    if (is_call && std::ranges::none_of(all, [&](const input_file& each) {
          return (&each == &runtime || !format::is_runtime_library(each.file_name())) &&
                 is_exported(symbol, each);
        }))
      missing.push_back(symbol);
  }
  return missing;
}

std::string with_floor(std::string_view library) {
  const cuda_version toolkit = format::toolkit_of_library(library);
  if (!toolkit.known()) return std::string(library);
  return cat(library, " (driver ", release_of(rules::first_driver_for(toolkit)).branch, " on)");
}

}  // namespace

const input_file* shipped_as(std::string_view library, const input_file& user,
                             const std::vector<input_file>& all) {
  const auto nearness = [&](const input_file& each) {
    return std::ranges::mismatch(each.name, user.name).in1 - each.name.begin();
  };
  const input_file* found = nullptr;
  for (const input_file& each : all) {
    const bool has_name =
        each.contents.soname == library || lower_case(each.file_name()) == lower_case(library);
    if (has_name && (found == nullptr || nearness(each) > nearness(*found))) found = &each;
  }
  return found;
}

std::vector<problem> link_problems(const input_file& input, const std::vector<input_file>& all,
                                   const own_runtime_judge& own_runtime) {
  std::vector<problem> found;
  for (const std::string_view library : input.contents.libraries) {
    const input_file* runtime = shipped_as(library, input, all);
    if (runtime == nullptr || !format::is_runtime_library(library) || own_runtime.serves(*runtime))
      continue;
    if (const auto missing = calls_missing_from(*runtime, input, all); !missing.empty()) {
      found.push_back({answer::no,
                       cat("it calls ", join(missing, ", "), ", which the shipped ",
                           runtime->file_name(), " lacks"),
                       "ship the runtime of the toolkit that built it", input.file_name()});
    }
  }
  const auto awaits_link = [&](std::string_view symbol) {
    return symbol.starts_with(device_link_symbol) &&
           std::ranges::none_of(all, [&](const auto& each) { return is_exported(symbol, each); });
  };
  if (input.contents.is_linked && std::ranges::any_of(input.contents.imports, awaits_link)) {
    found.push_back({answer::no, "its relocatable code has had no device link, so it does not load",
                     "link it with nvcc (CMake: CUDA_RESOLVE_DEVICE_SYMBOLS)", input.file_name()});
  }
  std::vector<std::string> opened;
  for (const std::string_view library : libraries_opened_by_name(input)) {
    if (shipped_as(library, input, all) == nullptr && !own_runtime.is_optional(library))
      opened.push_back(with_floor(library));
  }
  if (!opened.empty() && !is_nvidias(input)) {
    found.push_back({answer::uncertain, cat("it opens ", some_of(opened, 4), " by name"),
                     "audit each library that is opened by name too, or list it with --optional",
                     input.file_name()});
  }
  return found;
}

}  // namespace cudacompat::cli
