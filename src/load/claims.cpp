#include "load/claims.hpp"

#include <algorithm>

#include "format/names.hpp"

namespace cudacompat::load {
namespace {

void load_claim(part_claim& claim, progress* watcher, std::string code = {}) {
  if (watcher != nullptr) watcher->check();
  claim.loaded = claim.from->load(claim.part, std::move(code));
  for (const format::string_id symbol : claim.kernels) {
    claim.loaded->function(claim.from->reader().text(symbol).data());
  }
  if (watcher != nullptr) ++watcher->done;
}

/// The driver loads cubins one at a time, and threads that ask it at once only contend. So this
/// thread loads them all, while another unpacks ahead of it.
void load_in_turn(std::vector<part_claim>& claims, progress* watcher) {
  struct unpacked {
    std::mutex mutex;
    std::string code;
  };
  std::vector<unpacked> ahead(claims.size());
  std::atomic<std::size_t> taken{0};
  const auto take = [&](std::size_t i) {
    const std::lock_guard lock(ahead[i].mutex);
    taken = i + 1;
    return std::move(ahead[i].code);
  };
  const auto load_all = [&] {
    try {
      for (std::size_t i = 0; i < claims.size(); ++i) load_claim(claims[i], watcher, take(i));
    } catch (...) {
      taken = claims.size();
      throw;
    }
  };
  const auto unpack_all = [&] {
    for (std::size_t i = 1; i < claims.size(); ++i) {
      const std::lock_guard lock(ahead[i].mutex);
      // A part that cannot be unpacked fails again in its turn, where that is recorded.
      if (i >= taken) at_best([&] { ahead[i].code = claims[i].from->unpack(claims[i].part); });
    }
  };
  parallel_for(2, [&](std::size_t role) { role == 0 ? load_all() : unpack_all(); });
}

}  // namespace

std::optional<format::entry_record> find_entry(const program& from, const request& wanted) {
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

void claim_everything(program& from, std::vector<part_claim>& claims) {
  const format::bundle_reader& reader = from.reader();
  const format::variant_record variant = reader.variant(from.location.variant);
  const std::size_t first = claims.size();
  for (std::uint32_t i = 0; i < variant.part_count; ++i) {
    claims.push_back({&from, variant.first_part + i});
  }
  for (std::uint32_t kernel = 0; kernel < reader.kernel_count(); ++kernel) {
    const format::entry_record entry = reader.entry(from.location.variant, kernel);
    if (entry.part - variant.first_part < variant.part_count) {
      claims[first + (entry.part - variant.first_part)].kernels.push_back(entry.symbol);
    }
  }
}

void load_claims(std::vector<part_claim>& claims, const context& home, progress* watcher) {
  if (watcher != nullptr) {
    watcher->done = 0;
    watcher->total = claims.size();
  }
  if (claims.size() == 1) return load_claim(claims.front(), watcher);
  if (claims.empty()) return;

  const auto size = [](const part_claim& claim) {
    return claim.from->reader().part(claim.part).size;
  };
  std::sort(claims.begin(), claims.end(),
            [&](const part_claim& a, const part_claim& b) { return size(a) < size(b); });
  if (!claims.front().from->is_ptx()) return load_in_turn(claims, watcher);
  // The largest first, so that no core is left alone with one at the end.
  parallel_for(claims.size(), [&](std::size_t i) {
    const context_scope scope(home.cuda, home.handle);
    load_claim(claims[claims.size() - 1 - i], watcher);
  });
}

}  // namespace cudacompat::load
