#include "cli/pack/statements.hpp"

#include "common/text.hpp"
#include "format/names/normal_form.hpp"
#include "source/directives.hpp"

namespace cudacompat::cli {

std::string_view statement_reader::next_token() {
  for (;;) {
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
    if (!rest_.starts_with("#")) break;
    const auto file = source_.files.find(file_in_line_marker(take_line(rest_)));
    if (file != source_.files.end()) owner_ = file->second.owner;
  }
  std::size_t size = rest_.starts_with("::") ? 2 : load::comment_or_literal_size(rest_);
  std::string_view ahead = rest_;
  if (size == 0) size = format::take_token(ahead).size();
  const std::string_view token = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return token;
}

bool statement_reader::skip_through(std::string_view open, std::string_view close) {
  bool marks_kernel = false;
  std::string_view token;
  for (int depth = 1; depth > 0 && !(token = next_token()).empty();) {
    depth += token == open ? 1 : token == close ? -1 : 0;
    marks_kernel |= token == "global" || token == "__global__";
  }
  return marks_kernel;
}

statement statement_reader::next() {
  statement found;
  int parentheses = 0;
  for (std::string_view token; !(token = next_token()).empty();) {
    found.owner = owner_;
    if (parentheses == 0 && (token == ";" || token == "{" || token == "}")) {
      found.end = token.front();
      break;
    }
    parentheses += token == "(" ? 1 : token == ")" ? -1 : 0;
    const bool ends_label =
        token == ":" && found.tokens.size() == 1 &&
        std::string_view("public protected private").contains(found.tokens.front());
    if (token == "__attribute__" || token == "__declspec" || token == "alignas") {
      next_token();
      found.is_kernel |= skip_through("(", ")");
    } else if (token == "[" && rest_.starts_with("[")) {
      skip_through("[", "]");
    } else if (ends_label) {
      found.tokens.clear();
    } else if (token != "__extension__") {
      found.tokens.push_back(token);
    }
  }
  return found;
}

}  // namespace cudacompat::cli
