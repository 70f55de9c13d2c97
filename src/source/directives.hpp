#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::load {

/// A preprocessor directive of C++ source. The views point into the source.
struct directive {
  std::string_view text;           ///< From the "#" to the end of its last line, without that end.
  std::string_view keyword;        ///< "include".
  std::string_view included = {};  ///< `"a.h"` or `<a.h>`; empty unless an include spells it out.

  std::string_view header() const { return included.substr(1, included.size() - 2); }
  bool is_quoted() const { return included.front() == '"'; }
};

/// Those outside comments and strings, whichever way the `#if`s go.
std::vector<directive> directives_in(std::string_view source);

/// Words, literals, whole directives and single marks, without the comments.
std::vector<std::string_view> tokens_of(std::string_view source);

/// The source with each directive as `replacement` gives it; nothing leaves one as it is.
std::string with_directives(
    std::string_view source,
    const std::function<std::optional<std::string>(const directive&)>& replacement);

/// The directive, including `header` instead, and on as many lines.
std::string including(const directive& include, std::string_view header);

/// The size of the comment, string or character literal at the start of `source`; else 0.
std::size_t comment_or_literal_size(std::string_view source);

}  // namespace cudacompat::load
