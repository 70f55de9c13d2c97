#include "source/directives.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace cudacompat::load {
namespace {

std::size_t size_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t found = text.find(end, from);
  return found == std::string_view::npos ? text.size() : found + end.size();
}

/// Of a backslash with the line end behind it; else 0.
std::size_t splice_size(std::string_view text) {
  return text.starts_with("\\\n") ? 2 : text.starts_with("\\\r\n") ? 3 : 0;
}

/// Of what the preprocessor passes over in one step, which is never a line end within a directive.
std::size_t step_size(std::string_view text) {
  if (const std::size_t size = comment_or_literal_size(text)) return size;
  if (const std::size_t size = splice_size(text)) return size;
  std::size_t size = 0;
  const bool is_number = is_digit(text.front());
  while (size < text.size() && (is_word(text[size]) || (is_number && text[size] == '\''))) ++size;
  return std::max<std::size_t>(size, 1);
}

void skip_blanks(std::string_view& text) {
  while (!text.empty() && text.front() != '\n' &&
         (is_space(text.front()) || text.starts_with("/*") || splice_size(text) != 0)) {
    text.remove_prefix(step_size(text));
  }
}

directive take_directive(std::string_view& text) {
  const std::string_view start = text;
  directive found;
  text.remove_prefix(1);
  skip_blanks(text);
  if (!text.empty() && is_word(text.front())) found.keyword = text.substr(0, step_size(text));
  text.remove_prefix(found.keyword.size());
  skip_blanks(text);
  if (found.keyword == "include" && (text.starts_with("\"") || text.starts_with("<"))) {
    const std::size_t end = text.find_first_of(text.front() == '"' ? "\"\n" : ">\n", 1);
    if (end != std::string_view::npos && text[end] != '\n')
      found.included = text.substr(0, end + 1);
    text.remove_prefix(found.included.size());
  }
  while (!text.empty() && text.front() != '\n') text.remove_prefix(step_size(text));
  found.text = start.substr(0, start.size() - text.size());
  return found;
}

}  // namespace

std::size_t comment_or_literal_size(std::string_view source) {
  if (source.starts_with("/*")) return size_through(source, "*/", 2);
  if (source.starts_with("R\"")) {
    const std::string_view delimiter = source.substr(2, source.find('(') - 2);
    if (delimiter.size() <= 16) return size_through(source, cat(')', delimiter, '"'), 2);
  }
  const bool is_comment = source.starts_with("//");
  if (!is_comment && !source.starts_with("\"") && !source.starts_with("'")) return 0;
  std::size_t size = 1;
  while (size < source.size() && source[size] != '\n') {
    if (!is_comment && source[size] == source.front()) return size + 1;
    const bool escapes = !is_comment && source[size] == '\\';
    size += std::max<std::size_t>(splice_size(source.substr(size)), escapes ? 2 : 1);
  }
  return std::min(size, source.size());
}

std::vector<directive> directives_in(std::string_view source) {
  std::vector<directive> found;
  while (skip_blanks(source), !source.empty()) {
    if (source.front() == '#') found.push_back(take_directive(source));
    while (!source.empty() && source.front() != '\n') source.remove_prefix(step_size(source));
    take_prefix(source, "\n");
  }
  return found;
}

std::vector<std::string_view> tokens_of(std::string_view source) {
  std::vector<std::string_view> tokens;
  while (skip_blanks(source), !source.empty()) {
    if (source.front() == '#') {
      tokens.push_back(take_directive(source).text);
      continue;
    }
    const std::string_view token = source.substr(0, step_size(source));
    if (token != "\n" && !token.starts_with("//")) tokens.push_back(token);
    source.remove_prefix(token.size());
  }
  return tokens;
}

std::string with_directives(
    std::string_view source,
    const std::function<std::optional<std::string>(const directive&)>& replacement) {
  std::string changed;
  const char* done = source.data();
  for (const directive& each : directives_in(source)) {
    if (const std::optional<std::string> text = replacement(each)) {
      changed.append(done, each.text.data()).append(*text);
      done = each.text.data() + each.text.size();
    }
  }
  return changed.append(done, source.data() + source.size());
}

std::string including(const directive& include, std::string_view header) {
  return std::string(include.text)
      .replace(static_cast<std::size_t>(include.included.data() - include.text.data()),
               include.included.size(), cat('<', header, '>'));
}

}  // namespace cudacompat::load
