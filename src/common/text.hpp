#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace cudacompat {

namespace detail {

// Out of line, since messages are everywhere and would otherwise be much of the library's size.
std::string concatenate(std::initializer_list<std::string_view> pieces);
std::string decimal(long long number);
std::string decimal(unsigned long long number);

template <class T>
auto as_text(const T& piece) {
  if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    return std::string_view(piece);
  } else if constexpr (std::is_same_v<T, char>) {
    return std::string_view(&piece, 1);
  } else if constexpr (std::is_integral_v<T>) {
    return decimal(
        static_cast<std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>(piece));
  } else {
    return to_string(piece);
  }
}

}  // namespace detail

/// Joins strings, characters, integers and anything that has a `to_string`.
template <class... Pieces>
std::string cat(const Pieces&... pieces) {
  return detail::concatenate({detail::as_text(pieces)...});
}

template <class Range>
std::string join(const Range& items, std::string_view separator) {
  std::string text;
  std::string_view between;
  for (const auto& item : items) {
    text += cat(between, item);
    between = separator;
  }
  return text;
}

// Unlike <cctype>, these do not depend on the host program's locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string_view without_bom(std::string_view text);

/// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Removes and returns the first line, with its line end.
std::string_view take_line(std::string_view& text);

/// Removes and returns a leading decimal number; -1 if there is none or it does not fit.
int take_number(std::string_view& text);

/// Removes `prefix` if the text starts with it.
bool take_prefix(std::string_view& text, std::string_view prefix);

/// What follows the first `label`; empty if there is none.
std::string_view text_after(std::string_view text, std::string_view label);

/// Removes and returns a leading "12.9", or "12" as 12.0; not known if there is none.
template <class Version>
Version take_version(std::string_view& text) {
  const int major = take_number(text);
  const int minor = take_prefix(text, ".") ? take_number(text) : 0;
  return major > 0 && minor >= 0 ? Version{major, minor} : Version{};
}

template <class Version>
Version version_after(std::string_view text, std::string_view label) {
  text = text_after(text, label);
  return take_version<Version>(text);
}

/// Makes text from a file safe to show: control characters other than line ends are escaped.
std::string printable(std::string_view text);

/// `name` in quotes, safe to show and on one line.
std::string in_quotes(std::string_view name);

}  // namespace cudacompat
