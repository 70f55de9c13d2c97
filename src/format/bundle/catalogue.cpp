#include "format/bundle/catalogue.hpp"

#include <algorithm>
#include <tuple>

#include "common/text.hpp"
#include "format/names/names.hpp"

namespace cudacompat::format {
namespace {

/// The builds of one source.
struct unit {
  std::vector<const build*> builds;
  std::map<std::string, linkage> kernels;
  std::set<std::string> anonymous_scopes;

  bool has_all_kernels_of(const unit& other) const {
    return std::ranges::all_of(other.kernels,
                               [&](const auto& each) { return kernels.contains(each.first); });
  }
};

/// Symbols are demangled once, however many builds have them.
class name_cache {
 public:
  const std::string& operator[](const std::string& symbol) {
    const auto [place, is_new] = names_.try_emplace(symbol);
    if (is_new) place->second = readable_name(symbol);
    return place->second;
  }

 private:
  std::map<std::string_view, std::string> names_;
};

/// "4_a_cu" in "_GLOBAL__N__c2de202b_4_a_cu_man", of which the rest varies with the build.
std::string_view file_in_anonymous_scope(std::string_view symbol) {
  constexpr std::size_t hash_size = 9;
  std::string_view rest = text_after(symbol, "_GLOBAL__N__");
  rest.remove_prefix(std::min(hash_size, rest.size()));
  const int size = take_number(rest);
  return rest.substr(0, size > 0 ? static_cast<std::size_t>(size) + 1 : 0);
}

unit unit_of_one(const build& only, name_cache& names) {
  unit made{{&only}, {}, {}};
  for (const part& piece : only.parts) {
    for (const kernel_symbol& kernel : piece.symbols.kernels) {
      made.kernels[names[kernel.symbol]] = kernel.linkage;
      if (const std::string_view file = file_in_anonymous_scope(kernel.symbol); !file.empty())
        made.anonymous_scopes.emplace(file);
    }
  }
  return made;
}

/// How sure it is that `added`, which has one build, comes from the source of `known`; 0 if not.
int kinship(const unit& known, const unit& added) {
  const build& newest = *added.builds.front();
  bool shares_any = false;
  bool shares_external = false;
  for (const auto& [name, kind] : added.kernels) {
    const auto found = known.kernels.find(name);
    if (found == known.kernels.end()) continue;
    shares_any = true;
    shares_external |= kind == linkage::external && found->second == linkage::external;
  }
  const auto has_build = [&](const auto& holds) {
    return std::ranges::any_of(known.builds, holds);
  };
  const auto has_name = [&](const build* each) { return each->source == newest.source; };
  if (!newest.source.empty() && has_build(has_name) && (shares_any || added.kernels.empty()))
    return 3;
  if (shares_external) return 2;
  // Two sources may have alike `static` or template kernels, but one source is built only once for
  // a target.
  const bool is_rival = has_build([&](const build* each) {
    return each->code.kind == newest.code.kind && each->code.target == newest.code.target &&
           each->code.toolkit == newest.code.toolkit && each->definitions == newest.definitions;
  });
  const bool is_alike = (known.has_all_kernels_of(added) || added.has_all_kernels_of(known)) &&
                        known.anonymous_scopes == added.anonymous_scopes;
  return shares_any && is_alike && !is_rival ? 1 : 0;
}

/// Returns the number of the unit that it has joined or become.
std::uint32_t join_unit(std::vector<unit>& units, unit added) {
  std::size_t best = units.size();
  int best_kinship = 0;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (const int found = kinship(units[i], added); found > best_kinship) {
      best = i;
      best_kinship = found;
    }
  }
  if (best == units.size()) units.emplace_back();
  unit& joined = units[best];
  joined.builds.push_back(added.builds.front());
  joined.anonymous_scopes.merge(added.anonymous_scopes);
  for (const auto& [name, kind] : added.kernels)
    joined.kernels[name] = std::max(joined.kernels[name], kind);
  return static_cast<std::uint32_t>(best);
}

catalogue::variant& variant_for(std::vector<catalogue::variant>& variants, const build& added,
                                std::uint32_t unit, bool has_kernels) {
  const image& code = added.code;
  const auto has_room = [&](const catalogue::variant& variant) {
    return variant.code.kind == code.kind && variant.code.target == code.target &&
           compiled_for(variant.code) == compiled_for(code) && !variant.units.contains(unit);
  };
  for (catalogue::variant& variant : variants) {
    if (variant.code.toolkit == code.toolkit && has_room(variant)) return variant;
  }
  for (catalogue::variant& variant : variants) {
    const bool has_other_headers = code.kind == code_kind::source && !has_kernels;
    if (!has_other_headers && has_room(variant)) return variant;
  }
  variants.push_back({code, added.definitions});
  variants.back().code.isa = {};
  return variants.back();
}

void merge_into(catalogue::variant& variant, const build& added) {
  variant.code.toolkit = std::max(variant.code.toolkit, added.code.toolkit);
  variant.code.widened &= added.code.widened;
  const auto not_shared = [&](const std::string& definition) {
    return std::ranges::count(added.definitions, definition) == 0;
  };
  auto& definitions = variant.definitions;
  std::erase_if(definitions, not_shared);
  for (const part& piece : added.parts) variant.code.isa = std::max(variant.code.isa, piece.isa);
}

void note_build_of(catalogue::kernel& kernel, const kernel_symbol& built, const build& from) {
  kernel.symbols.insert(built.symbol);
  kernel.aliases.insert(built.aliases.begin(), built.aliases.end());
  if (kernel.template_parameters.empty()) kernel.template_parameters = built.template_parameters;
  if (kernel.glossary.empty()) kernel.glossary = from.glossary;
}

}  // namespace

catalogue::catalogue(const build& only)
    : has_readable_names(false), sources{only.source}, variants{{only.code, only.definitions}} {
  variant& target = variants.front();
  for (const part& piece : only.parts) {
    target.parts.push_back({&piece, 0, {}});
    for (const kernel_symbol& built : piece.symbols.kernels) {
      const auto number = static_cast<std::uint32_t>(kernels.size());
      kernels.push_back({built.symbol, built.linkage, only.source, {}, {}, {built.symbol}});
      target.parts.back().kernels.push_back(number);
      target.kernels.insert(number);
    }
  }
}

catalogue::catalogue(const std::vector<build>& builds) {
  name_cache names;
  std::vector<unit> units;
  std::vector<std::pair<const build*, std::uint32_t>> useful;
  for (const build& each : builds) {
    unit alone = unit_of_one(each, names);
    // Source may hold nothing but templates. Other code without a kernel is of no use.
    if (!alone.kernels.empty() || each.code.kind == code_kind::source)
      useful.emplace_back(&each, join_unit(units, std::move(alone)));
  }
  for (const unit& each : units) {
    const std::string& name = each.builds.front()->source;
    const bool is_taken = std::ranges::count(sources, name) != 0;
    sources.push_back(
        is_taken || (name.empty() && units.size() > 1) ? cat(name, '#', sources.size() + 1) : name);
  }

  constexpr std::uint32_t every_unit = ~std::uint32_t{0};
  std::map<std::tuple<std::string_view, std::uint32_t, std::string_view>, std::uint32_t> numbers;
  for (const auto& [added, unit] : useful) {
    variant& target = variant_for(variants, *added, unit, !units[unit].kernels.empty());
    merge_into(target, *added);
    target.units.insert(unit);
    for (const part& piece : added->parts) {
      target.parts.push_back({&piece, unit, {}});
      for (const kernel_symbol& built : piece.symbols.kernels) {
        const std::string& name = names[built.symbol];
        const format::linkage kind = units[unit].kernels.at(name);
        const std::string& source = built.source.empty() ? sources[unit] : built.source;
        const auto [place, is_new] = numbers.try_emplace(
            kind == linkage::instance
                ? std::tuple(std::string_view(name), every_unit, std::string_view())
                : std::tuple(std::string_view(name), unit, std::string_view(source)),
            kernels.size());
        if (is_new) kernels.push_back({name, kind, source});
        kernel& known = kernels[place->second];
        const bool was_merged = kind == linkage::instance && built.names_no_source;
        if (known.source != source || was_merged) known.source.clear();
        note_build_of(known, built, *added);
        target.parts.back().kernels.push_back(place->second);
        target.kernels.insert(place->second);
      }
    }
  }
  for (kernel& each : kernels) {
    each.keys = lookup_keys(each.name);
    for (const std::string& alias : each.aliases)
      each.keys.push_back({key_form(normal_form(alias)), false});
  }
}

}  // namespace cudacompat::format
