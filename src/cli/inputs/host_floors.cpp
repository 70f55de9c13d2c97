#include "cli/inputs/host_floors.hpp"

#include <algorithm>
#include <cudacompat/rules.hpp>

#include "cli/toolkit/toolkit.hpp"
#include "common/text.hpp"
#include "format/host/linked_runtime.hpp"
#include "system/driver_symbols.hpp"

namespace cudacompat::cli {

std::string host_floor::demand() const {
  return cat(what, " needs driver ", release_of(driver).branch);
}

std::vector<host_floor> host_floors(const format::file_contents& file, bool has_own_runtime) {
  constexpr const char* older_toolkit =
      "build with an older toolkit, since NVIDIA's libraries keep the floor of theirs";
  std::vector<host_floor> floors;
  if (const cuda_version runtime = format::linked_runtime(file);
      runtime.known() && !has_own_runtime) {
    floors.push_back(
        {rules::first_driver_for(runtime),
         cat("the CUDA ", runtime.major >= 11 ? cat(runtime.major) : cat(runtime), " runtime"),
         runtime >= oldest_toolkit_served ? own_runtime_remedy : older_toolkit, true});
  }
  for (const std::string_view library : file.libraries) {
    const cuda_version toolkit = format::toolkit_of_library(library);
    if (!toolkit.known() || format::is_runtime_library(library)) continue;
    const std::vector<architecture> targets = targets_of(toolkit, true);
    floors.push_back({rules::first_driver_for(toolkit), std::string(library), older_toolkit, false,
                      targets.empty() ? 0 : targets.front().sm});
  }
  host_floor newest_import;
  for (const std::string_view symbol : file.imports) {
    if (const cuda_version since = system::first_driver_with(symbol);
        since > newest_import.driver) {
      newest_import = {since, cat("the import of ", symbol),
                       cat("look ", symbol, " up at run time, or compile against an older cuda.h")};
    }
  }
  if (newest_import.driver.known()) floors.push_back(newest_import);
  std::ranges::stable_sort(
      floors, [](const host_floor& a, const host_floor& b) { return a.driver > b.driver; });
  return floors;
}

}  // namespace cudacompat::cli
