#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a bundle keeps of a source's declarations, so that a kernel is found as C++ would find it.
//
// A glossary has a line "name=meaning" for each typedef, enumerator and constant that occurs in its
// kernels' names: "half=__half", "edge::mirror=(edge)2". A template's parameters are a line each:
// a `template_parameter`, then any default, in which "$0" is the first argument. All is in normal
// form.
namespace cudacompat::format {

enum class template_parameter : char { type = 't', value = 'v', any_value = 'a' };

/// Gives the meaning of a fully qualified name, if it has one.
using glossary_lookup = std::function<std::optional<std::string>(const std::string&)>;

/// Replaces each name in `normal` that has a meaning, as seen from the namespace `scope`.
std::string with_meanings(std::string_view normal, std::string_view scope,
                          const glossary_lookup& meaning_of);

/// A kernel's name as the compiler would write it: with the meanings of the glossary, and with the
/// default arguments that were left out. In "ns::k<T>", T is the one that is seen outside of ns.
std::string spelt_out(std::string_view normal, std::string_view kernels_scope,
                      std::string_view glossary, std::string_view template_parameters);

/// Ordered from best to worst.
enum class literal_match { exact, converts, differs };

/// Compares the literals in two names that have one key: `k<1>` may mean `k<1u>`, but not if the
/// parameter is `auto`. Where the parameter is not known, only a plain `int` converts.
literal_match match_literals(std::string_view wanted, std::string_view real,
                             std::string_view template_parameters);

}  // namespace cudacompat::format
