#include "format/names/declarations.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "format/names/arithmetic.hpp"
#include "format/names/names.hpp"
#include "format/names/normal_form.hpp"

namespace cudacompat::format {
namespace {

std::vector<std::string_view> template_arguments(std::string_view normal) {
  const std::string_view name = without_parameters(normal);
  const std::string_view list = name.substr(without_arguments(name).size());
  return list.size() < 2 ? std::vector<std::string_view>()
                         : split_arguments(list.substr(1, list.size() - 2));
}

std::optional<std::string> look_outwards(std::string_view name, std::string_view scope,
                                         const glossary_lookup& meaning_of) {
  for (; !scope.empty(); scope = scope_of(scope)) {
    if (std::optional<std::string> found = meaning_of(cat(scope, "::", name))) return found;
  }
  return meaning_of(std::string(name));
}

/// Where C++ would have to stand to name a kernel of this scope with this qualifier.
std::string_view scope_written_in(std::string_view qualifier, std::string_view kernels_scope) {
  if (qualifier.empty()) return kernels_scope;
  const std::string tail = cat("::", qualifier);
  return kernels_scope.ends_with(tail) ? kernels_scope.substr(0, kernels_scope.size() - tail.size())
                                       : "";
}

}  // namespace

std::string with_meanings(std::string_view normal, std::string_view scope,
                          const glossary_lookup& meaning_of) {
  std::string replaced;
  while (!normal.empty()) {
    std::size_t size = 0;
    while (size < normal.size() && (is_word(normal[size]) || normal[size] == ':')) ++size;
    const std::string_view name = normal.substr(0, std::max<std::size_t>(size, 1));
    normal.remove_prefix(name.size());
    const bool is_name = is_word(name.front()) && !is_digit(name.front());
    replaced += (is_name ? look_outwards(name, scope, meaning_of) : std::nullopt)
                    .value_or(std::string(name));
  }
  return replaced;
}

std::string spelt_out(std::string_view normal, std::string_view kernels_scope,
                      std::string_view glossary, std::string_view template_parameters) {
  const std::string_view scope = scope_written_in(scope_of(normal), kernels_scope);

  const std::string lines = cat('\n', glossary, '\n');
  const auto in_glossary = [&](const std::string& name) -> std::optional<std::string> {
    const std::string_view rest = text_after(lines, cat('\n', name, '='));
    if (rest.empty()) return std::nullopt;
    return std::string(rest.substr(0, rest.find('\n')));
  };
  const std::string_view name = without_parameters(normal);
  const std::string parameters = with_meanings(normal.substr(name.size()), scope, in_glossary);
  const std::string written(without_arguments(name));
  const std::string head = in_glossary(written).value_or(written);
  if (written == name) return head + parameters;

  std::vector<std::string> arguments;
  for (const std::string_view given : template_arguments(name))
    arguments.push_back(with_meanings(given, scope, in_glossary));
  const auto earlier_argument = [&](std::string_view word) -> std::optional<std::string> {
    const auto index = static_cast<std::size_t>(take_prefix(word, "$") ? take_number(word) : -1);
    return index < arguments.size() ? std::optional(arguments[index]) : std::nullopt;
  };
  const std::vector<std::string_view> declared = split(template_parameters, "\n");
  while (arguments.size() < declared.size() && declared[arguments.size()].size() > 1)
    arguments.push_back(with_meanings(declared[arguments.size()].substr(1), "", earlier_argument));
  for (std::size_t i = 0; i < std::min(arguments.size(), declared.size()); ++i) {
    const bool is_value = declared[i].front() == static_cast<char>(template_parameter::value);
    if (const auto value = is_value ? evaluate(arguments[i]) : std::nullopt)
      arguments[i] = cat(*value);
  }
  return cat(head, '<', join(arguments, ","), '>', parameters);
}

literal_match match_literals(std::string_view wanted, std::string_view real,
                             std::string_view template_parameters) {
  const std::vector<std::string_view> given = template_arguments(wanted);
  const std::vector<std::string_view> built = template_arguments(real);
  const std::vector<std::string_view> declared = split(template_parameters, "\n");
  literal_match worst = literal_match::exact;
  for (std::size_t i = 0; i < std::min(given.size(), built.size()); ++i) {
    // The last parameter may be a pack.
    const auto kind =
        declared.empty()
            ? template_parameter::type
            : static_cast<template_parameter>(declared[std::min(i, declared.size() - 1)].front());
    const std::vector<std::string_view> types = literal_types(given[i]);
    const std::vector<std::string_view> real_types = literal_types(built[i]);
    for (std::size_t j = 0; j < std::min(types.size(), real_types.size()); ++j) {
      if (types[j] == real_types[j]) continue;
      const bool converts = kind == template_parameter::value ||
                            (kind == template_parameter::type && types[j].empty());
      worst = std::max(worst, converts ? literal_match::converts : literal_match::differs);
    }
  }
  return worst;
}

}  // namespace cudacompat::format
