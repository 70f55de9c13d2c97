#include "load/claims.hpp"

#include <algorithm>

#include "format/names.hpp"

namespace cudacompat::load {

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
  const auto load = [&](part_claim& claim) {
    if (watcher != nullptr) watcher->check();
    claim.loaded = claim.from->load(claim.part);
    for (const format::string_id symbol : claim.kernels) {
      claim.loaded->function(claim.from->reader().text(symbol).data());
    }
    if (watcher != nullptr) ++watcher->done;
  };
  if (claims.size() == 1) return load(claims.front());
  if (claims.empty()) return;

  // The largest first, so that no core is left alone with one at the end.
  const auto size = [](const part_claim& claim) {
    return claim.from->reader().part(claim.part).size;
  };
  std::sort(claims.begin(), claims.end(),
            [&](const part_claim& a, const part_claim& b) { return size(a) > size(b); });
  // The driver loads cubins one at a time, so a second thread unpacks, and more only contend.
  constexpr unsigned threads_for_cubins = 2;
  const program& first = *claims.front().from;
  const bool is_cubin = first.reader().describe(first.location.variant).kind == code_kind::cubin;
  parallel_for(
      claims.size(),
      [&](std::size_t i) {
        const context_scope scope(home.cuda, home.handle);
        load(claims[i]);
      },
      is_cubin ? threads_for_cubins : 0);
}

}  // namespace cudacompat::load
