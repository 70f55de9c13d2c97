#include "format/bundle/lookup.hpp"

#include <algorithm>
#include <set>

#include "format/image/parameters.hpp"
#include "format/names/declarations.hpp"
#include "format/names/names.hpp"
#include "format/names/normal_form.hpp"

namespace cudacompat::format {
namespace {

using kernel_list = std::vector<std::uint32_t>;

template <class Predicate>
kernel_list those_that(const kernel_list& kernels, const Predicate& holds) {
  kernel_list kept;
  std::ranges::copy_if(kernels, std::back_inserter(kept), holds);
  return kept;
}

std::string_view name_of(const bundle_reader& bundle, std::uint32_t kernel) {
  return bundle.text(bundle.kernel(kernel).name);
}

literal_match match_of(const bundle_reader& bundle, std::uint32_t kernel, std::string_view normal) {
  for (const std::string_view alias : split(bundle.text(bundle.kernel(kernel).aliases), "\n")) {
    if (normal_form(alias) == normal) return literal_match::exact;
  }
  return match_literals(normal, normal_form(name_of(bundle, kernel)),
                        bundle.text(bundle.details_of_kernel(kernel).template_parameters));
}

kernel_list kernels_named(const bundle_reader& bundle, std::string_view normal,
                          literal_match worst) {
  kernel_list keyed = bundle.kernels_with_key(key_form(normal));
  if (!normal.contains("<")) return keyed;
  if (keyed.empty()) keyed = bundle.kernels_with_key(with_plain_numbers(key_form(normal)));

  const auto with = [&](literal_match match) {
    return those_that(keyed, [&](auto each) { return match_of(bundle, each, normal) == match; });
  };
  kernel_list exact = with(literal_match::exact);
  return !exact.empty() || worst == literal_match::exact ? exact : with(worst);
}

/// Each source has its own typedefs, and each template its own defaults.
kernel_list kernels_declared_as(const bundle_reader& bundle, std::string_view normal) {
  const auto declaration_of = [&](std::uint32_t kernel) {
    const kernel_details details = bundle.details_of_kernel(kernel);
    return std::pair(details.glossary, details.template_parameters);
  };
  std::set<std::pair<std::pair<string_id, string_id>, std::string_view>> tried;
  std::set<std::uint32_t> found;
  kernel_list namesakes = bundle.kernels_with_key(without_arguments(without_parameters(normal)));
  if (namesakes.empty()) namesakes = bundle.kernels_with_key(base_name(normal));
  for (const std::uint32_t namesake : namesakes) {
    const auto declaration = declaration_of(namesake);
    const std::string_view scope = scope_of(name_of(bundle, namesake));
    if (!tried.emplace(declaration, scope).second) continue;
    const std::string full =
        spelt_out(normal, scope, bundle.text(declaration.first), bundle.text(declaration.second));
    for (const std::uint32_t kernel : kernels_named(bundle, full, literal_match::converts)) {
      if (declaration_of(kernel) == declaration && scope_of(name_of(bundle, kernel)) == scope)
        found.insert(kernel);
    }
  }
  return {found.begin(), found.end()};
}

bool has_layout(const bundle_reader& bundle, std::uint32_t kernel,
                const detail::signature& claimed) {
  for (std::uint32_t variant = 0; variant < bundle.variant_count(); ++variant) {
    const entry_record entry = bundle.entry(variant, kernel);
    if (entry.part != absent) return parameters_fit(bundle.text(entry.parameters), claimed);
  }
  return false;
}

/// By the layout of the parameters, and among those that are alike in it, by their types.
kernel_list overloads_for(const bundle_reader& bundle, const kernel_list& overloads,
                          const detail::signature& claimed) {
  const kernel_list fitting =
      those_that(overloads, [&](auto each) { return has_layout(bundle, each, claimed); });
  const std::string types = parameter_types(claimed);
  const kernel_list same = those_that(fitting, [&](std::uint32_t each) {
    const std::string name = key_form(normal_form(name_of(bundle, each)));
    return name.substr(without_parameters(name).size()) == types;
  });
  return !same.empty() ? same : !fitting.empty() ? fitting : overloads;
}

[[noreturn]] void ambiguous(const bundle_reader& bundle, std::string_view name,
                            const kernel_list& matches) {
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> listed;
  for (std::size_t i = 0; i < matches.size() && i < most_listed; ++i) {
    const std::string_view own = name_of(bundle, matches[i]);
    const bool has_twin =
        those_that(matches, [&](auto each) { return name_of(bundle, each) == own; }).size() > 1;
    const std::string_view source = bundle.text(bundle.details_of_kernel(matches[i]).source);
    listed.push_back(in_quotes(has_twin ? cat(source, ':', own) : std::string(own)));
  }
  fail(errc::ambiguous_name, in_quotes(name), " names ", matches.size(), " kernels; select one of ",
       join(listed, ", "), matches.size() > most_listed ? " and so on." : ".");
}

std::optional<std::uint32_t> find(const bundle_reader& bundle, std::string_view name,
                                  const detail::signature& claimed, literal_match worst) {
  const kernel_name wanted(name);
  const auto of_wanted_source = [&](const kernel_list& kernels) {
    return those_that(kernels, [&](std::uint32_t each) {
      return wanted.allows(bundle.text(bundle.details_of_kernel(each).source));
    });
  };
  const std::string normal = normal_form(wanted.kernel);
  kernel_list matches = of_wanted_source(kernels_named(bundle, normal, worst));
  if (matches.empty() && worst != literal_match::exact)
    matches = of_wanted_source(kernels_declared_as(bundle, normal));
  if (matches.size() > 1 && claimed.hash != 0) matches = overloads_for(bundle, matches, claimed);
  if (matches.size() > 1) ambiguous(bundle, name, matches);
  return matches.empty() ? std::nullopt : std::optional(matches.front());
}

}  // namespace

kernel_name::kernel_name(std::string_view text) : kernel(text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos || colon == 0) return;
  // In "a.cu:::k", the kernel's name starts with "::".
  const std::size_t colons = std::min(text.find_first_not_of(':', colon), text.size()) - colon;
  if (colons % 2 == 0 || text[colon - 1] == '\'') return;
  source = trim(text.substr(0, colon));
  kernel = text.substr(colon + 1);
}

bool kernel_name::allows(std::string_view its_source) const {
  return source.empty() || its_source.empty() || source == its_source;
}

std::optional<std::uint32_t> find_kernel(const bundle_reader& bundle, std::string_view name,
                                         const detail::signature& claimed) {
  return find(bundle, name, claimed, literal_match::converts);
}

std::optional<std::uint32_t> find_compiled_kernel(const bundle_reader& bundle,
                                                  std::string_view name,
                                                  const detail::signature& claimed) {
  return find(bundle, name, claimed, literal_match::exact);
}

void no_such_kernel(const bundle_reader& bundle, std::string_view name) {
  std::vector<std::string_view> known;
  for (std::uint32_t i = 0; i < bundle.kernel_count(); ++i) known.push_back(name_of(bundle, i));
  fail(errc::kernel_not_found, "The bundle has no kernel ", in_quotes(name),
       name.contains("<") ? " (list it under INSTANTIATE, or embed the source)" : "",
       suggest(kernel_name(name).kernel, known), ".");
}

}  // namespace cudacompat::format
