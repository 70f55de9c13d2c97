#include "source/store.hpp"

#include "common/checksum.hpp"
#include "format/bundle/part_unpacker.hpp"
#include "format/bundle/writer.hpp"
#include "format/names/normal_form.hpp"
#include "source/disk_cache.hpp"
#include "system/nvrtc_search.hpp"

namespace cudacompat::load {
namespace {

/// Raise it when the same source would now give other code or other parts.
constexpr int recipe_version = 4;

bool is_what(const format::shared_reader& result, const candidate& candidate) {
  if (!result) return false;
  const image made = result->describe(0);
  return made.kind == candidate.code.kind && made.target == candidate.code.target &&
         made.toolkit == candidate.code.toolkit &&
         (candidate.restamped ? made.isa == candidate.code.isa : made.isa >= candidate.code.isa);
}

bool is_whole(const format::bundle_reader& entry) {
  return guarded([&] {
           std::string buffer;
           for (std::uint32_t i = 0; i < entry.part_count(); ++i) {
             entry.stored_bytes(i, buffer);
           }
         })
      .has_value();
}

std::string compile_to_bundle(const source_order& order, const candidate& candidate,
                              const progress* watcher) {
  try {
    const format::source_package source =
        format::read_source_package(format::unpack_part(*order.bundle, order.part));
    std::vector<format::build> builds;
    builds.push_back(compile_source(source, order.extra, candidate, watcher));
    return format::write_bundle(builds, order.key());
  } catch (const failure& cause) {
    const std::error_code code = cause.error.code();
    if (code != errc::invalid_image && code != errc::kernel_not_found) throw;
    throw refusal{cause.error.message(), 0, static_cast<errc>(code.value())};
  }
}

}  // namespace

std::string source_order::key() const {
  const format::part_record source = bundle->part(part);
  return digest(cat(recipe_version, ' ', source.checksum, ' ', source.size, ' ', gpu, '\n',
                    format::normal_form(extra.late_kernel), '\n', extra.only_kernel, '\n',
                    join(extra.definitions, "\n")));
}

source_store::cell& source_store::cell_of(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return cells_[key];
}

format::shared_reader source_store::find(const source_order& order) {
  const std::string key = order.key();
  cell& own = cell_of(key);
  const std::lock_guard lock(own.mutex);
  if (!own.latest) own.latest = disk_cache().find(key);
  return own.latest;
}

format::shared_reader source_store::compile(const source_order& order, const candidate& candidate,
                                            const progress* watcher) {
  const std::string key = order.key();
  cell& own = cell_of(key);
  const std::lock_guard lock(own.mutex);
  if (is_what(own.latest, candidate)) return own.latest;
  const std::string recipe = cat(candidate.nvrtc, ' ', target_name(candidate.code));
  if (const auto known = own.refusals.find(recipe); known != own.refusals.end()) {
    throw refusal(known->second);
  }

  const disk_cache cache;
  const std::shared_ptr<const void> other_processes_wait = cache.lock(key, watcher);
  if (format::shared_reader entry = cache.find(key);
      is_what(entry, candidate) && is_whole(*entry)) {
    return own.latest = entry;
  }
  try {
    std::string made = compile_to_bundle(order, candidate, watcher);
    cache.store(key, made);
    return own.latest = format::reader_owning(std::move(made));
  } catch (const refusal& refused) {
    own.refusals.emplace(recipe, refused);
    throw;
  }
}

bool source_store::is_first_to_compile(const source_order& whole, std::string_view kernel) {
  cell& own = cell_of(whole.key());
  const std::lock_guard lock(own.mutex);
  if (own.first_kernel.empty() && !own.latest) own.first_kernel = kernel;
  return own.first_kernel == kernel;
}

void source_store::discard(const source_order& order) {
  const std::string key = order.key();
  cell& own = cell_of(key);
  const std::lock_guard lock(own.mutex);
  own.latest = nullptr;
  disk_cache().remove(key);
}

std::vector<nvrtc_info> source_store::compilers(const std::vector<std::string>& preferred) {
  const std::lock_guard lock(mutex_);
  if (!compilers_) compilers_ = system::find_nvrtc(preferred);
  return *compilers_;
}

}  // namespace cudacompat::load
