#include "common/text.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>

namespace cudacompat {
namespace {

std::string escaped(std::string_view text, bool keep_lines) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_c1 = byte >= 0x80 && byte < 0xA0 &&
                       (i == 0 || text[i - 1] == '\xC2' || (text[i - 1] & 0x80) == 0);
    const bool is_layout = keep_lines && (byte == '\n' || byte == '\t');
    if ((byte >= 0x20 && byte != 0x7F && !is_c1) || is_layout) {
      safe += text[i];
    } else {
      char code[5];
      std::snprintf(code, sizeof code, "\\x%02X", byte);
      safe += code;
    }
  }
  return safe;
}

}  // namespace

std::string detail::concatenate(std::initializer_list<std::string_view> pieces) {
  std::size_t size = 0;
  for (const std::string_view piece : pieces) size += piece.size();
  std::string text;
  text.reserve(size);
  for (const std::string_view piece : pieces) text += piece;
  return text;
}

std::string detail::decimal(long long number) { return std::to_string(number); }
std::string detail::decimal(unsigned long long number) { return std::to_string(number); }

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, begin), text.size());
    if (end > begin) pieces.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return pieces;
}

std::string_view take_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  const std::string_view line = text.substr(0, end == std::string_view::npos ? end : end + 1);
  text.remove_prefix(line.size());
  return line;
}

int take_number(std::string_view& text) {
  if (text.empty() || !is_digit(text.front())) return -1;
  int number = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view text_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  return at != std::string_view::npos ? text.substr(at + label.size()) : std::string_view();
}

std::string printable(std::string_view text) { return escaped(text, true); }

std::string in_quotes(std::string_view name) { return '"' + escaped(name, false) + '"'; }

}  // namespace cudacompat
