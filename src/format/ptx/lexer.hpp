#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "common/text.hpp"

namespace cudacompat::format {

/// Cuts PTX into words (with their dots: "ld.shared::cta.f32"), strings and single characters.
class ptx_lexer {
 public:
  explicit ptx_lexer(std::string_view text) : text_(text) {}

  /// Empty at the end.
  std::string_view next() {
    skip_blanks();
    const std::size_t begin = at_;
    if (at_ == text_.size()) return text_.substr(at_);
    const char first = text_[at_++];
    if (first == '"') {
      skip_past("\"");
    } else if (continues_word(first)) {
      while (at_ < text_.size()) {
        const bool is_scope = text_[at_] == ':' && text_.substr(at_).starts_with("::");
        if (!is_scope && !continues_word(text_[at_])) break;
        at_ += is_scope ? 2 : 1;
      }
    }
    return text_.substr(begin, at_ - begin);
  }

  std::string_view peek() const { return ptx_lexer(*this).next(); }

  /// For directives that end with their line.
  void skip_line() { skip_past("\n"); }

  /// Just behind the last token.
  const char* position() const { return text_.data() + at_; }

 private:
  static constexpr auto word_characters = [] {
    std::array<bool, 256> table{};
    for (char c = 1; c < 127; ++c)
      table[static_cast<unsigned char>(c)] = is_word(c) || c == '.' || c == '%';
    return table;
  }();
  static bool continues_word(char c) { return word_characters[static_cast<unsigned char>(c)]; }

  void skip_past(std::string_view end) {
    const std::size_t found = text_.find(end, at_);
    at_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  void skip_blanks() {
    while (at_ < text_.size()) {
      if (is_space(text_[at_])) {
        ++at_;
      } else if (text_[at_] == '/' && text_.substr(at_).starts_with("//")) {
        skip_past("\n");
      } else if (text_[at_] == '/' && text_.substr(at_).starts_with("/*")) {
        at_ += 2;
        skip_past("*/");
      } else {
        return;
      }
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace cudacompat::format
