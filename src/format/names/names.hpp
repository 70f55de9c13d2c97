#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

/// "ns::scale<float>(float*, float)" for a mangled symbol; any other symbol as it is. What varies
/// between builds of one source is left out, so this identifies a kernel across variants.
std::string readable_name(std::string_view symbol);

/// For a symbol that cannot be demangled: MSVC has no demangler for GPU code, and GCC's takes 1,024
/// letters at most. The scope and the name are spelt out, and the types stay mangled:
/// "ns::blur(_Pfi)".
std::string outline_of(std::string_view symbol);

/// Tells apart variables of one source that have one readable `name`, and is the same in every
/// build.
std::string variable_identity(std::string_view name, std::string_view symbol);

/// One spelling for all the ways to write a name: spaces, `const`, integer suffixes, a leading
/// `::`.
std::string normal_form(std::string_view name);

/// "ns::scale<float>" for "ns::scale<float>(float*)".
std::string_view without_parameters(std::string_view name);

/// "scale" for "ns::scale<float>(float*)".
std::string_view base_name(std::string_view name);

struct lookup_key {
  std::string text;  ///< In normal form.
  bool loose;        ///< Scope or template arguments are left out, so any exact key beats it.
};

/// The spellings that find what has this readable name.
std::vector<lookup_key> lookup_keys(std::string_view readable);

/// "; the nearest: ..." with up to three of `known`, or nothing if that is empty.
std::string suggest(std::string_view wanted, const std::vector<std::string_view>& known);

}  // namespace cudacompat::format
