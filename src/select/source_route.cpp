#include "select/source_route.hpp"

#include <cudacompat/plan.hpp>

namespace cudacompat::load {

source_order source_route::order_for(std::uint32_t part) const {
  return {&wanted_.bundle,
          part,
          {wanted_.settings.definitions, std::string(wanted_.late_kernel())},
          gpu_};
}

std::optional<source_order> source_route::order_for_one_kernel(std::uint32_t part) const {
  // `pack` has checked neither a late kernel nor other definitions.
  if (!wanted_.kernel || !wanted_.settings.definitions.empty()) return std::nullopt;
  source_order order = order_for(part);
  order.extra.only_kernel = wanted_.bundle.text(wanted_.bundle.kernel(*wanted_.kernel).name);
  return order;
}

code_location source_route::location_of(format::shared_reader result,
                                        const source_order& order) const {
  return {std::move(result),
          0,
          {},
          wanted_.bundle.part(order.part).unit,
          order.extra.only_kernel.empty() ? std::nullopt : wanted_.kernel,
          order.extra.late_kernel};
}

std::optional<code_location> source_route::find_part(std::uint32_t part) {
  // Code that the module already uses comes first: its variables are the ones that count.
  for (const variant_loader* used : module_.loaders_in_use()) {
    if (used->location.unit == wanted_.bundle.part(part).unit &&
        (wanted_.name ? wanted_.entry_in(*used).has_value() : !used->location.only_kernel))
      return used->location;
  }
  for (const auto& order : {std::optional(order_for(part)), order_for_one_kernel(part)}) {
    if (format::shared_reader result = order ? module_.shared->sources->find(*order) : nullptr)
      return location_of(std::move(result), *order);
  }
  return std::nullopt;
}

// An app that asks for a second kernel will likely want more, and each compile reads the headers.
code_location source_route::compile_part(std::uint32_t part, const candidate& candidate) {
  source_store& sources = *module_.shared->sources;
  const auto compile = [&](const source_order& order) {
    return location_of(sources.compile(order, candidate, watcher_), order);
  };
  const source_order whole = order_for(part);
  if (const std::optional<source_order> one = order_for_one_kernel(part);
      one && sources.is_first_to_compile(whole, one->extra.only_kernel)) {
    try {
      return compile(*one);
    } catch (const refusal&) {  // If the source is to blame, the whole will tell.
    }
  }
  return compile(whole);
}

std::vector<code_location> source_route::find(std::uint32_t source_variant) {
  std::vector<code_location> found;
  for (const std::uint32_t part : wanted_.source_parts(source_variant)) {
    std::optional<code_location> location = find_part(part);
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
  if (!wanted_.name) {
    std::vector<code_location> all(parts.size());
    parallel_for(parts.size(), [&](std::size_t i) { all[i] = compile_part(parts[i], candidate); });
    return all;
  }
  // Several sources may mention the name, and only one need define it.
  std::optional<refusal> first_refusal;
  for (const std::uint32_t part : parts) {
    try {
      code_location made = compile_part(part, candidate);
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
    if (const auto one = order_for_one_kernel(part)) module_.shared->sources->discard(*one);
  }
}

}  // namespace cudacompat::load
