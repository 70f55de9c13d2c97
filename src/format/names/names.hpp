#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

/// "ns::scale<float>(float*, float)" for a mangled symbol; any other symbol as it is. What varies
/// between builds of one source is left out, so this identifies a kernel across variants. A name
/// that would be out of all proportion to its symbol is given as an outline.
std::string readable_name(std::string_view symbol);

/// For a symbol that cannot be demangled: MSVC has no demangler for GPU code, and GCC's takes 1,024
/// letters at most. The scope and the name are spelt out, and the types stay mangled:
/// "ns::blur(_Pfi)".
std::string outline_of(std::string_view symbol);

/// Without the namespaces whose names differ between builds of one source.
std::string without_varying_namespaces(std::string name);

/// Tells apart variables of one source that have one readable `name`, and is the same in every
/// build.
std::string variable_identity(std::string_view name, std::string_view symbol);

/// "ns::scale<float>" for "ns::scale<float>(float*)".
std::string_view without_parameters(std::string_view name);

/// "scale" for "ns::scale<float>(float*)".
std::string_view base_name(std::string_view name);

/// "ns" for "ns::scale<float>(float*)"; empty in the global namespace.
std::string_view scope_of(std::string_view name);
/// "ns::scale" for "ns::scale<float>".
std::string_view without_arguments(std::string_view name);
/// "scale<float>" for "ns::scale<float>".
std::string_view without_scope(std::string_view name);
/// The text between the commas that are outside all brackets.
std::vector<std::string_view> split_arguments(std::string_view list);

/// "; the nearest: ..." with up to three of `known`, or nothing if that is empty.
std::string suggest(std::string_view wanted, const std::vector<std::string_view>& known);

}  // namespace cudacompat::format
