#include "fatbin/loaded_image.hpp"

#include <algorithm>

#include "format/names/names.hpp"
#include "module/join.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

class whole_image final : public loaded_image {
 public:
  explicit whole_image(std::shared_ptr<const loaded_part> part) : part_(std::move(part)) {}

  std::shared_ptr<const loaded_part> part_with_kernel(const char* /*symbol*/) override {
    return part_;
  }
  system::device_address address_of(const char* symbol) override {
    return part_->find_address(symbol);
  }

 private:
  const std::shared_ptr<const loaded_part> part_;
};

class parted_image final : public loaded_image {
 public:
  parted_image(std::shared_ptr<const context> where, std::shared_ptr<shared_module> shared,
               const code_location& location, split_entry* source)
      : module_(0, std::move(where), std::move(shared)),
        loader_(module_.loader_at(location)),
        source_(source) {}

  std::shared_ptr<const loaded_part> part_with_kernel(const char* symbol) override {
    const std::vector<std::uint32_t> kernels = reader().kernels_with_key(symbol);
    return kernels.empty() ? nullptr : loaded(reader().entry(0, kernels.front()).part);
  }

  system::device_address address_of(const char* symbol) override {
    const variable_key key{0, format::variable_identity(symbol, symbol)};
    const auto found = loader_.definitions().find(key);
    if (found == loader_.definitions().end()) return 0;
    loaded(found->second.parts.front());
    return system::address_of(module_.with_variables(
        [&](const variable_table& table) { return table.place_of(key).copies.front(); }));
  }

 private:
  const format::bundle_reader& reader() const { return loader_.reader(); }

  std::shared_ptr<const loaded_part> loaded(std::uint32_t part) {
    if (const auto known = module_.committed(loader_, part)) return known->loaded;
    try {
      join(with_neighbours(part));
    } catch (const refusal& refused) {
      if (refused.code == errc::invalid_image && source_ != nullptr) source_->repair();
      join({{&loader_, part}});  // A neighbour may have been to blame.
    }
    return module_.committed(loader_, part)->loaded;
  }

  void join(std::vector<needed_part> parts) {
    join_module(module_, parts, compiled_for(reader().describe(0)), nullptr,
                [&] { return no_report_; });
  }

  /// A program that keeps asking for parts will likely want more, so idle cores compile those that
  /// should take no longer than the wanted one: none at first, and then more each time.
  std::vector<needed_part> with_neighbours(std::uint32_t wanted) {
    constexpr std::uint64_t trivial_bytes = 2 << 10;
    std::vector<needed_part> parts{{&loader_, wanted}};
    const std::uint64_t size = reader().part(wanted).size;
    if (size < trivial_bytes) return parts;
    const unsigned misses = misses_++;
    if (misses == 0 || !library::is_lazy_in(module_.context->cuda) || system::is_within_loader())
      return parts;
    const std::size_t most = std::min(system::usable_cores(), misses == 1 ? 4U : ~0U);
    const std::uint32_t count = reader().part_count();
    for (std::uint32_t step = 1; step < count && parts.size() < most; ++step) {
      const std::uint32_t part = (wanted + step) % count;
      if (reader().part(part).size <= size + size / 2 && !module_.committed(loader_, part))
        parts.push_back({&loader_, part});
    }
    return parts;
  }

  module_state module_;
  variant_loader& loader_;
  split_entry* const source_;
  const std::shared_ptr<const report> no_report_ = std::make_shared<const report>();
  std::atomic<unsigned> misses_{0};
};

}  // namespace

std::unique_ptr<loaded_image> load_whole(std::shared_ptr<const context> where,
                                         const part_code& cubin,
                                         std::shared_ptr<const library> shared) {
  return std::make_unique<whole_image>(
      std::make_shared<const loaded_part>(std::move(where), cubin, std::move(shared)));
}

std::unique_ptr<loaded_image> load_by_parts(std::shared_ptr<const context> where,
                                            std::shared_ptr<shared_module> shared,
                                            const code_location& location, split_entry* source) {
  return std::make_unique<parted_image>(std::move(where), std::move(shared), location, source);
}

}  // namespace cudacompat::load
