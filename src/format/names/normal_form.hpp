#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

/// One spelling for all the ways to write a name: spaces, the place of `const`, the order of
/// `unsigned long`, a number's base, a leading `::`. A literal keeps its type: `1u` is not `1`.
std::string normal_form(std::string_view name);

/// A normal form without the suffixes of its numbers, as a bundle's keys are.
std::string key_form(std::string_view normal);

/// "k<1,1>" for the key "k<(short)1,true>", since C++ converts a plain number to those types.
std::string with_plain_numbers(std::string_view key);

struct lookup_key {
  std::string text;  ///< In key form.
  bool loose;        ///< Scope or template arguments are left out, so any exact key beats it.
};

/// The spellings that find what has this readable name.
std::vector<lookup_key> lookup_keys(std::string_view readable);

/// The type of each number, character or truth value in a normal form: its cast or its suffix, and
/// so empty for an `int`.
std::vector<std::string_view> literal_types(std::string_view normal);

/// Removes and returns a word or number, a character literal, or any one other character.
std::string_view take_token(std::string_view& text);

/// The value of an integer literal in any base; nothing if the token is none.
std::optional<unsigned long long> integer_value(std::string_view token);

}  // namespace cudacompat::format
