#include "select/request.hpp"

#include <algorithm>

#include <cudacompat/plan.hpp>

#include "format/bundle/lookup.hpp"
#include "format/bundle/part_unpacker.hpp"
#include "format/bundle/source_package.hpp"
#include "format/names/names.hpp"
#include "format/names/normal_form.hpp"
#include "select/environment.hpp"
#include "source/compiler.hpp"
#include "source/compiler_options.hpp"
#include "source/one_kernel.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

bool has_definitions(std::string_view built_with, const std::vector<std::string>& wanted) {
  if (wanted.empty()) return true;
  const std::vector<std::string_view> built = split(built_with, "\n");
  return std::ranges::all_of(wanted, [&](const std::string& definition) {
    return std::ranges::count(built, definition) != 0;
  });
}

/// The part of a variant that needs the newest ISA among the wanted ones.
format::part_record limiting_part(const request& wanted, std::uint32_t variant) {
  const format::bundle_reader& bundle = wanted.bundle;
  if (wanted.kernel) return bundle.part(bundle.entry(variant, *wanted.kernel).part);
  const format::variant_record stored = bundle.variant(variant);
  for (std::uint32_t i = 0; i < stored.part_count; ++i) {
    const format::part_record part = bundle.part(stored.first_part + i);
    if (format::version_from<ptx_version>(part.isa) == bundle.describe(variant).isa) return part;
  }
  return {};
}

}  // namespace

request::request(const format::bundle_reader& bundle, const kernel_query& query,
                 const detail::settings& settings)
    : bundle(bundle), name(query.name), claimed(query.claimed), settings(settings) {
  for (const std::string& definition : settings.definitions) load::normal_definition(definition);
  std::optional<std::uint32_t> source;
  for (std::uint32_t i = 0; i < bundle.variant_count(); ++i) {
    if (bundle.describe(i).kind == code_kind::source) source = i;
  }
  has_source_ = source.has_value();
  if (!name) return;
  kernel = format::find_kernel(bundle, *name, claimed);
  if (kernel) return;

  // Source can have kernels that the index does not list.
  const bool may_be_unlisted =
      !late_kernel().empty() || bundle.kernel_count() == 0 || !settings.definitions.empty();
  if (!source || !may_be_unlisted || source_parts(*source).empty())
    format::no_such_kernel(bundle, *name);
  if (!late_kernel().empty()) check_instantiation(late_kernel());
}

std::string_view request::late_kernel() const {
  return name && !kernel && (*name).contains("<") ? format::kernel_name(*name).kernel : "";
}

std::vector<variant> request::variants() const {
  std::vector<variant> all(bundle.variant_count());
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    const format::variant_record stored = bundle.variant(i);
    variant& seen = all[i];
    seen.code = bundle.describe(i);
    seen.isa_for_all = seen.code.isa;
    seen.has_all = stored.kernel_count == bundle.kernel_count();
    const bool is_source = seen.code.kind == code_kind::source;
    seen.definitions_match =
        is_source || has_definitions(bundle.text(stored.definitions), settings.definitions);
    if (!kernel) {
      seen.has_wanted = name ? is_source : seen.has_all;
      continue;
    }
    const std::uint32_t part = bundle.entry(i, *kernel).part;
    seen.has_wanted = part != format::absent;
    if (seen.has_wanted) seen.code.isa = format::version_from<ptx_version>(bundle.part(part).isa);
  }
  return all;
}

preferences request::preferences() const {
  cudacompat::preferences preferences;
  preferences.allow_ptx = preferences.allow_source = !settings.forbids_jit;
  preferences.prefer_source = settings.prefers_source;
  preferences.split_source =
      !late_kernel().empty() || bundle.kernel_count() == 0 || bundle.kernel_count() > few_kernels;

  return as_forced(preferences);
}

std::vector<std::uint32_t> request::source_parts(std::uint32_t variant) const {
  if (kernel) {
    const std::uint32_t part = bundle.entry(variant, *kernel).part;
    return part != format::absent ? std::vector{part} : std::vector<std::uint32_t>();
  }
  const format::variant_record stored = bundle.variant(variant);
  std::vector<std::uint32_t> parts;
  for (std::uint32_t part = stored.first_part; part < stored.first_part + stored.part_count;
       ++part) {
    if (name && !may_be_in_unit(bundle.part(part).unit)) continue;
    // With one source there is nothing to choose, and a cache hit need not unpack it.
    if (!name || stored.part_count == 1 ||
        format::mentions(
            format::read_source_package(format::unpack_part(bundle, part)),
            format::base_name(format::readable_name(format::kernel_name(*name).kernel)))) {
      parts.push_back(part);
    }
  }
  return parts;
}

std::string request::missing_from(std::uint32_t variant) const {
  for (std::uint32_t i = 0; !name && i < bundle.kernel_count(); ++i) {
    if (bundle.entry(variant, i).part == format::absent) {
      return std::string(bundle.text(bundle.kernel(i).name));
    }
  }
  return std::string(name.value_or(""));
}

void request::annotate(candidate& candidate) const {
  const auto variant = static_cast<std::uint32_t>(candidate.variant);
  const reason why = candidate.verdict.why;
  if (candidate.verdict.runs != answer::no && settings.veto && settings.veto(candidate)) {
    candidate.verdict = verdict::no(reason::vetoed);
  } else if (why == reason::lacks_kernel) {
    candidate.detail = missing_from(variant);
  } else if (why == reason::isa_newer_than_driver && candidate.route != route::source &&
             (!name || (kernel && bundle.entry(variant, *kernel).part != format::absent))) {
    candidate.detail = bundle.text(limiting_part(*this, variant).floor_feature);
  }
}

std::vector<candidate> request::plan_on(const machine& host) const {
  std::vector<candidate> candidates = plan(variants(), host, preferences());
  for (candidate& each : candidates) annotate(each);
  detail::sort_by_rank(candidates, preferences());
  return candidates;
}

bool request::may_be_in_unit(std::uint32_t unit) const {
  const format::kernel_name wanted(*name);
  for (std::uint32_t variant = 0; kernel && variant < bundle.variant_count(); ++variant) {
    const std::uint32_t part = bundle.entry(variant, *kernel).part;
    if (part != format::absent && bundle.part(part).unit == unit) return true;
  }
  for (std::uint32_t part = 0; !kernel && part < bundle.part_count(); ++part) {
    if (bundle.part(part).unit == unit)
      return wanted.allows(bundle.text(bundle.details_of_part(part).source));
  }
  return false;
}

std::optional<format::entry_record> request::entry_in(const variant_loader& loader) const {
  std::optional<std::uint32_t> index = kernel;
  if (loader.location.unit) {
    const code_location& at = loader.location;
    if (!may_be_in_unit(*at.unit) || (at.only_kernel && at.only_kernel != kernel))
      return std::nullopt;
    const auto find = [&](std::string_view spelling) {
      return format::find_compiled_kernel(loader.reader(), spelling, claimed);
    };
    // Another compiler may mangle a parameter's type in another way.
    const std::string_view listed = kernel ? bundle.text(bundle.kernel(*kernel).name) : "";
    index = kernel ? find(listed) : std::nullopt;
    if (!index) index = find(format::kernel_name(*name).kernel);
    if (!index && kernel) index = find(format::without_parameters(listed));
    // Once "ns::k<7>" has been instantiated, "k<7>" must still be looked up as C++ would.
    if (index && !late_kernel().empty() && !at.late_kernel.empty() &&
        format::normal_form(at.late_kernel) != format::normal_form(late_kernel())) {
      const std::string_view found = loader.reader().text(loader.reader().kernel(*index).name);
      if (format::scope_of(found) != format::scope_of(format::normal_form(late_kernel())))
        return std::nullopt;
    }
  }
  if (!index) return std::nullopt;
  const format::entry_record entry = loader.reader().entry(loader.location.variant, *index);
  return entry.part != format::absent ? std::optional(entry) : std::nullopt;
}

}  // namespace cudacompat::load
