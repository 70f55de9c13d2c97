#include "cli/inputs/host_floors.hpp"

#include <algorithm>
#include <cudacompat/rules.hpp>

#include "cli/toolkit/toolkit.hpp"
#include "common/text.hpp"
#include "format/host/linked_runtime.hpp"
#include "format/host/nvidia_libraries.hpp"
#include "system/driver_symbols.hpp"

namespace cudacompat::cli {

std::string host_floor::demand() const {
  return cat(what, is_uncertain ? " may need driver " : " needs driver ", release_of(driver).branch,
             is_uncertain ? ", since several toolkits have a library of that name" : "");
}

std::vector<host_floor> host_floors(const format::file_contents& file, bool has_own_runtime) {
  std::vector<host_floor> floors;
  const cuda_version runtime = has_own_runtime ? cuda_version{} : format::linked_runtime(file);
  if (runtime.known()) {
    floors.push_back(
        {rules::first_driver_for(runtime),
         cat("the CUDA ", runtime.major >= 11 ? cat(runtime.major) : cat(runtime), " runtime"),
         runtime >= oldest_toolkit_served ? own_runtime_remedy : "build with an older toolkit",
         true});
  }
  for (const std::string_view library : file.libraries) {
    // Beside NVIDIA's runtime, the library is taken to be of that one's toolkit.
    if (const cuda_version last = format::last_toolkit_of_library(library);
        last.known() && !runtime.known()) {
      floors.push_back({last, std::string(library),
                        "audit the copy of that library which you ship, together with this file",
                        false, 0, true});
    }
    const cuda_version toolkit = format::toolkit_of_library(library);
    if (!toolkit.known() || format::is_runtime_library(library)) continue;
    const std::vector<architecture> targets = targets_of(toolkit, true);
    floors.push_back({rules::first_driver_for(toolkit), std::string(library), library_remedy, false,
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
