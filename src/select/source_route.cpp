#include "select/source_route.hpp"

#include <cudacompat/plan.hpp>

namespace cudacompat::load {

source_order source_route::order_for(std::uint32_t part) const {
  return {&wanted_.bundle,
          part,
          {wanted_.settings.definitions, std::string(wanted_.late_kernel())},
          gpu_};
}

code_location source_route::location_of(format::shared_reader result, std::uint32_t part) const {
  return {std::move(result), 0, {}, wanted_.bundle.part(part).unit};
}

std::vector<code_location> source_route::find(std::uint32_t source_variant) {
  std::vector<code_location> found;
  for (const std::uint32_t part : wanted_.source_parts(source_variant)) {
    // Code that the module already uses comes first: its variables are the ones that count.
    std::optional<code_location> location;
    for (const variant_loader* used : module_.loaders_in_use()) {
      if (!location && used->location.unit == wanted_.bundle.part(part).unit &&
          (!wanted_.name || wanted_.entry_in(*used))) {
        location = used->location;
      }
    }
    if (format::shared_reader result =
            location ? nullptr : module_.shared->sources->find(order_for(part))) {
      location = location_of(std::move(result), part);
    }
    if (location) found.push_back(std::move(*location));
    if (wanted_.name && location) break;
    if (!wanted_.name && !location) return {};
  }
  return found;
}

void source_route::add_cached(std::vector<variant>& variants) {
  gpu_ = detail::special_target(variants, module_.context->gpu.sm);
  gpu_.sm = module_.context->gpu.sm;
  for (std::uint32_t index = 0; index < wanted_.bundle.variant_count(); ++index) {
    if (variants[index].code.kind != code_kind::source || !variants[index].has_wanted) continue;
    std::vector<code_location> locations = find(index);
    if (locations.empty()) continue;

    variant cached = variants[index];
    cached.cached = true;
    cached.code = locations.front().reader->describe(0);
    cached.code.widened = true;  // What the driver cannot take is made again, not restamped.
    const auto is_alike = [&](const code_location& other) {
      const image code = other.reader->describe(0);
      return code.kind == cached.code.kind && code.target == cached.code.target &&
             code.toolkit == cached.code.toolkit && code.isa == cached.code.isa;
    };
    if (!std::ranges::all_of(locations, is_alike)) continue;
    cached_[variants.size()] = {index, std::move(locations)};
    variants.push_back(cached);
  }
}

std::vector<code_location> source_route::locations_of(const candidate& candidate) {
  if (candidate.cached) return cached_.at(candidate.variant).locations;
  const std::vector<std::uint32_t> parts =
      wanted_.source_parts(static_cast<std::uint32_t>(candidate.variant));
  const auto compile = [&](std::uint32_t part) {
    return location_of(module_.shared->sources->compile(order_for(part), candidate, watcher_),
                       part);
  };
  if (!wanted_.name) {
    std::vector<code_location> all(parts.size());
    parallel_for(parts.size(), [&](std::size_t i) { all[i] = compile(parts[i]); });
    return all;
  }
  // Several sources may mention the name, and only one need define it.
  std::optional<refusal> first_refusal;
  for (const std::uint32_t part : parts) {
    try {
      code_location made = compile(part);
      if (part == parts.back() || wanted_.entry_in(module_.loader_at(made))) return {made};
    } catch (const refusal& refused) {
      if (!first_refusal) first_refusal = refused;
    }
  }
  throw first_refusal.value_or(refusal{"no source has the kernel", 0, errc::kernel_not_found});
}

void source_route::discard(const candidate& candidate) {
  const std::uint32_t source = candidate.cached ? cached_.at(candidate.variant).source_variant
                                                : static_cast<std::uint32_t>(candidate.variant);
  for (const std::uint32_t part : wanted_.source_parts(source)) {
    module_.shared->sources->discard(order_for(part));
  }
}

}  // namespace cudacompat::load
