#include "cli/toolkit/condensed_ptx.hpp"

#include <unordered_set>
#include <vector>

#include "format/ptx/lexer.hpp"

namespace cudacompat::cli {
namespace {

constexpr std::string_view digits = "0123456789";

bool joins_words(char c) { return is_word(c) || c == '.' || c == '%'; }

void append_token(std::string& text, std::string_view token) {
  if (!text.empty() && joins_words(text.back()) && joins_words(token.front())) text += ' ';
  text += token;
}

/// What stays of a token when those that no ISA version tells apart are made alike.
std::string_view shape_of(std::string_view token, std::string_view previous) {
  if (token.front() == '%') {
    // Special registers have longer names, but for the counters %pm0 to %pm7.
    const std::size_t number = token.find_first_of(digits);
    return number <= 3 && !token.starts_with("%pm") ? token.substr(0, number) : token;
  }
  if (token.starts_with("0f") || token.starts_with("0d")) return token.substr(0, 2);
  if (is_digit(token.front())) return previous == "+" || previous == "<" ? "0" : token;
  return token.front() == '$' || token.starts_with("_Z") || token.starts_with("__local_depot")
             ? "$"
             : token;
}

}  // namespace

std::string minified(std::string_view ptx) {
  format::ptx_lexer lexer(ptx);
  std::string text(ptx.data(), lexer.peek().data());  // It names the toolkit.
  text.reserve(ptx.size());
  // Names that the PTX has not taken.
  const bool renames = !ptx.contains("$B_") && !ptx.contains("$P_");
  std::string_view function;
  std::string_view previous;
  int depth = 0;
  for (std::string_view token; !(token = lexer.next()).empty(); previous = token) {
    if (token == "(" && depth == 0) function = previous;
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
    std::string_view rest = token;
    if (renames && take_prefix(rest, "$L__BB") && take_number(rest) >= 0 && rest.starts_with('_')) {
      append_token(text, "$B");  // The number that goes is the function's, to which it is local.
      text += rest;
    } else if (rest = token; renames && !function.empty() && take_prefix(rest, function) &&
                             rest.starts_with("_param_")) {
      append_token(text, "$P");
      text += rest.substr(rest.find('_', 1));
    } else {
      append_token(text, token);
    }
    const bool ends_header = previous == ".version" || previous == ".address_size";
    if (token == ";" || ends_header) text += '\n';
  }
  return text + '\n';
}

std::string distinct_instructions(std::string_view ptx) {
  struct scope {
    std::size_t start;
    bool has_news = false;
  };
  format::ptx_lexer lexer(ptx);
  std::string kept(ptx.data(), lexer.peek().data());
  std::vector<scope> scopes;
  std::unordered_set<std::string> seen;
  std::string shape;
  std::string_view outside;  // The last token that is in no body.
  for (std::string_view first; !(first = lexer.next()).empty();) {
    const bool opens_initialiser = scopes.empty() && first == "=";
    if (first == "{") {
      scopes.push_back({kept.size()});
      kept += '{';
    } else if (scopes.empty() && !opens_initialiser) {
      append_token(kept, first);
      if (first == ";" || outside == ".version" || outside == ".address_size") kept += '\n';
      outside = first;
    } else if (first == "}") {
      const scope ended = scopes.back();
      scopes.pop_back();
      if (!ended.has_news) kept.resize(ended.start);
      kept += ended.has_news ? "}\n" : scopes.empty() ? "{}\n" : "";
      if (!scopes.empty()) scopes.back().has_news |= ended.has_news;
    } else {
      shape.clear();
      std::string_view last;
      for (std::string_view token = first; !token.empty(); token = lexer.next()) {
        shape.append(shape_of(token, last)) += ' ';
        last = token;
        if (token == ";" || token == ":") break;
      }
      const bool is_new = seen.insert(shape).second;
      if (!scopes.empty()) scopes.back().has_news |= is_new;
      // What is kept may refer to any label or declaration.
      if (is_new || opens_initialiser || last == ":" || first.front() == '.')
        kept.append(first.data(), lexer.position()) += '\n';
    }
  }
  return kept + '\n';
}

}  // namespace cudacompat::cli
