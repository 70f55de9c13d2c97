#include "select/needed_parts.hpp"

#include <algorithm>

#include "format/names/names.hpp"

namespace cudacompat::load {
namespace {

void load_part(needed_part& needed, progress* watcher, std::string code = {}) {
  if (watcher != nullptr) watcher->check();
  needed.loaded = needed.from->load(needed.part, std::move(code));
  for (const format::string_id symbol : needed.kernels) {
    needed.loaded->function(needed.from->reader().text(symbol).data());
  }
  if (watcher != nullptr) ++watcher->done;
}

/// The driver loads cubins one at a time, and threads that ask it at once only contend. So this
/// thread loads them all, while another unpacks ahead of it.
void load_in_turn(std::vector<needed_part>& parts, progress* watcher) {
  struct unpacked {
    std::mutex mutex;
    std::string code;
  };
  std::vector<unpacked> ahead(parts.size());
  std::atomic<std::size_t> taken{0};
  const auto take = [&](std::size_t i) {
    const std::lock_guard lock(ahead[i].mutex);
    taken = i + 1;
    return std::move(ahead[i].code);
  };
  const auto load_all = [&] {
    try {
      for (std::size_t i = 0; i < parts.size(); ++i) load_part(parts[i], watcher, take(i));
    } catch (...) {
      taken = parts.size();
      throw;
    }
  };
  const auto unpack_all = [&] {
    for (std::size_t i = 1; i < parts.size(); ++i) {
      const std::lock_guard lock(ahead[i].mutex);
      // A part that cannot be unpacked fails again in its turn, where that is recorded.
      if (i >= taken)
        ignoring_failure([&] { ahead[i].code = parts[i].from->unpack(parts[i].part); });
    }
  };
  parallel_for(2, [&](std::size_t role) { role == 0 ? load_all() : unpack_all(); });
}

}  // namespace

std::optional<format::entry_record> find_entry(const variant_loader& from, const request& wanted) {
  std::optional<std::uint32_t> kernel = wanted.kernel;
  if (from.location.unit) {
    if (wanted.kernel) {
      // NVRTC may mangle the parameters in another way: its uint64_t is not the host's.
      const std::string_view listed = wanted.bundle.text(wanted.bundle.kernel(*kernel).name);
      kernel = from.reader().find_kernel(listed);
      if (!kernel) kernel = from.reader().find_kernel(*wanted.name);
      if (!kernel) kernel = from.reader().find_kernel(format::without_parameters(listed));
    } else {
      kernel = from.reader().find_kernel(*wanted.name);
    }
  }
  if (!kernel) return std::nullopt;
  const format::entry_record entry = from.reader().entry(from.location.variant, *kernel);
  return entry.part != format::absent ? std::optional(entry) : std::nullopt;
}

void need_every_part(variant_loader& from, std::vector<needed_part>& parts) {
  const format::bundle_reader& reader = from.reader();
  const format::variant_record variant = reader.variant(from.location.variant);
  const std::size_t first = parts.size();
  for (std::uint32_t i = 0; i < variant.part_count; ++i) {
    parts.push_back({&from, variant.first_part + i});
  }
  for (std::uint32_t kernel = 0; kernel < reader.kernel_count(); ++kernel) {
    const format::entry_record entry = reader.entry(from.location.variant, kernel);
    if (entry.part - variant.first_part < variant.part_count) {
      parts[first + (entry.part - variant.first_part)].kernels.push_back(entry.symbol);
    }
  }
}

void load_parts(std::vector<needed_part>& parts, const load::context& context, progress* watcher) {
  if (watcher != nullptr) {
    watcher->done = 0;
    watcher->total = parts.size();
  }
  if (parts.size() == 1) return load_part(parts.front(), watcher);
  if (parts.empty()) return;

  const auto size = [](const needed_part& needed) {
    return needed.from->reader().part(needed.part).size;
  };
  std::sort(parts.begin(), parts.end(),
            [&](const needed_part& a, const needed_part& b) { return size(a) < size(b); });
  if (!parts.front().from->is_ptx()) return load_in_turn(parts, watcher);
  // The largest first, so that no core is left alone with one at the end.
  parallel_for(parts.size(), [&](std::size_t i) {
    const context_scope scope(context.cuda, context.handle);
    load_part(parts[parts.size() - 1 - i], watcher);
  });
}

}  // namespace cudacompat::load
