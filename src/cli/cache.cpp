#include "cli/cache.hpp"

#include "cli/console.hpp"
#include "common/utf8.hpp"
#include "report/json.hpp"
#include "source/disk_cache.hpp"

namespace cudacompat::cli {

int cache(const cache_arguments& arguments) {
  const bool clear = arguments.action == "clear";
  const load::disk_cache store;
  const std::filesystem::path& folder = store.folder();
  std::size_t entries = 0;
  std::uint64_t bytes = 0;
  for (const load::disk_cache::stored_file& file : store.files()) {
    if (clear) std::filesystem::remove(file.path);
    entries += file.is_entry ? 1 : 0;
    bytes += file.size;
  }
  const bool is_trusted = !system::is_present(folder) || system::is_private_folder(folder);
  if (arguments.json) {
    print_raw(load::dump({{"folder", utf8(folder)},
                          {"in_use", !folder.empty() && is_trusted},
                          {clear ? "removed_entries" : "entries", entries},
                          {clear ? "removed_bytes" : "bytes", bytes},
                          {"capacity", store.capacity()}}));
  } else if (folder.empty()) {
    print("The cache is off: CUDACOMPAT_CACHE=off is set, or this user has no cache folder.");
  } else {
    print(utf8(folder));
    print(cat(clear ? "  removed " : "  ", entries, entries == 1 ? " entry, " : " entries, ",
              size_text(bytes), clear ? "" : cat(" of at most ", store.capacity() >> 20, " MiB")));
    if (!is_trusted) print("  not used: it is another user's, or another user can write to it");
  }
  return exit_status::yes;
}

}  // namespace cudacompat::cli
