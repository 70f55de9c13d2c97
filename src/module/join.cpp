#include "module/join.hpp"

#include <algorithm>
#include <condition_variable>

namespace cudacompat::load {
namespace {

using part_list = std::vector<needed_part*>;

void load_part(needed_part& needed, progress* watcher, std::optional<part_code> code = {}) {
  if (watcher != nullptr) watcher->check();
  needed.loaded = needed.loader->load(needed, std::move(code));
  for (const format::string_id symbol : needed.kernels) {
    needed.loaded->function(needed.loader->reader().text(symbol).data());
  }
  if (watcher != nullptr) ++watcher->done;
}

/// The driver loads cubins one at a time, and threads that ask it at once only contend. So this
/// thread loads them all, while another unpacks a few ahead of it.
void load_in_turn(const part_list& parts, progress* watcher) {
  constexpr std::size_t most_ahead = 4;
  struct unpacked {
    std::mutex mutex;
    std::optional<part_code> code;
  };
  std::vector<unpacked> ahead(parts.size());
  std::mutex mutex;
  std::condition_variable has_taken;
  std::size_t taken = 0;
  const auto set_taken = [&](std::size_t count) {
    const std::lock_guard lock(mutex);
    taken = count;
    has_taken.notify_one();
  };
  // A part that cannot be unpacked fails again in its load, where that is recorded.
  const auto unpack = [&](std::size_t i, format::part_unpacker& series) {
    ignoring_failure([&] { ahead[i].code = parts[i]->loader->unpack(*parts[i], &series); });
  };
  const auto take = [&](std::size_t i, format::part_unpacker& series) {
    const std::lock_guard lock(ahead[i].mutex);
    set_taken(i + 1);
    if (!ahead[i].code) unpack(i, series);
    return std::move(ahead[i].code);
  };
  const auto load_all = [&] {
    try {
      format::part_unpacker series;
      for (std::size_t i = 0; i < parts.size(); ++i) load_part(*parts[i], watcher, take(i, series));
    } catch (...) {
      set_taken(parts.size());
      throw;
    }
  };
  const auto unpack_all = [&] {
    format::part_unpacker series;
    for (std::size_t i = 1; i < parts.size(); ++i) {
      std::unique_lock waiting(mutex);
      has_taken.wait(waiting, [&] { return i < taken + most_ahead; });
      if (i < taken) continue;
      waiting.unlock();
      const std::lock_guard lock(ahead[i].mutex);
      unpack(i, series);
    }
  };
  parallel_for(2, [&](std::size_t role) { role == 0 ? load_all() : unpack_all(); });
}

/// So that neighbours have their bases in common.
part_list by_lineage(std::vector<needed_part>& needed) {
  std::multimap<std::vector<std::uint32_t>, needed_part*> sorted;
  for (needed_part& each : needed) {
    std::vector<std::uint32_t> key;
    ignoring_failure([&] { key = format::lineage(each.loader->reader(), each.part); });
    sorted.emplace(std::move(key), &each);
  }
  part_list parts;
  for (const auto& each : sorted) parts.push_back(each.second);
  return parts;
}

void load_parts(std::vector<needed_part>& needed, const context& where, progress* watcher) {
  if (watcher != nullptr) {
    watcher->done = 0;
    watcher->total = needed.size();
  }
  const context_scope scope(where.cuda, where.handle);
  if (needed.size() == 1) return load_part(needed.front(), watcher);
  part_list parts = by_lineage(needed);
  if (!parts.empty() && !parts.front()->loader->is_ptx()) return load_in_turn(parts, watcher);
  // The largest first, so that no core is left alone with one at the end.
  std::ranges::sort(parts, std::greater(), [](const needed_part* each) {
    return each->loader->reader().part(each->part).size;
  });
  parallel_for(parts.size(), [&](std::size_t i) {
    const context_scope on_this_thread(where.cuda, where.handle);
    load_part(*parts[i], watcher);
  });
}

}  // namespace

void need_every_part(variant_loader& loader, std::vector<needed_part>& parts) {
  const format::bundle_reader& reader = loader.reader();
  const format::variant_record variant = reader.variant(loader.location.variant);
  const std::size_t first = parts.size();
  for (std::uint32_t i = 0; i < variant.part_count; ++i) {
    parts.push_back({&loader, variant.first_part + i});
  }
  for (std::uint32_t kernel = 0; kernel < reader.kernel_count(); ++kernel) {
    const format::entry_record entry = reader.entry(loader.location.variant, kernel);
    if (entry.part - variant.first_part < variant.part_count) {
      parts[first + (entry.part - variant.first_part)].kernels.push_back(entry.symbol);
    }
  }
}

bool join_module(module_state& module, std::vector<needed_part>& parts, architecture target,
                 progress* watcher, const std::function<std::shared_ptr<const report>()>& approve) {
  for (;;) {
    module.resolve(parts, target);
    load_parts(parts, *module.context, watcher);
    if (watcher != nullptr) watcher->check();
    const std::shared_ptr<const report> log = approve();
    if (!log) return false;
    if (module.commit(parts, target, log)) return true;
  }
}

}  // namespace cudacompat::load
