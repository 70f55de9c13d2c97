#include "format/names/normal_form.hpp"

#include <algorithm>
#include <charconv>

#include "common/text.hpp"
#include "format/names/names.hpp"

namespace cudacompat::format {
namespace {

void append_token(std::string& text, std::string_view token) {
  if (!text.empty() && is_word(text.back()) && is_word(token.front())) text += ' ';
  text += token;
}

std::string_view without_suffix(std::string_view number) {
  return number.substr(0, number.find_last_not_of("uUlL") + 1);
}

bool is_integer_keyword(std::string_view word) {
  return word == "int" || word == "unsigned" || word == "long" || word == "char" ||
         word == "short" || word == "signed";
}

/// Takes the keywords that follow `first`. The result has no needless `int` or `signed`.
std::string integer_type(std::string_view first, std::string_view& rest) {
  std::vector<std::string_view> words = {first};
  for (std::string_view ahead = rest; is_integer_keyword(take_token(ahead)); ahead = rest)
    words.push_back(take_token(rest));
  const auto count = [&](const char* word) { return std::ranges::count(words, word); };
  std::vector<std::string_view> type;
  if (count("unsigned") != 0) type.emplace_back("unsigned");
  if (count("signed") != 0 && count("char") != 0) type.emplace_back("signed");
  for (const char* size : {"char", "short", "long"})
    type.insert(type.end(), static_cast<std::size_t>(count(size)), size);
  return type.empty() ? "int" : join(type, " ");
}

/// As the demangler writes it.
std::string literal(std::string_view token) {
  if (token.front() == '\'' && token.size() == 3) return cat("(char)", static_cast<int>(token[1]));
  const std::optional<unsigned long long> value = integer_value(token);
  if (!value) return std::string(token);
  const std::string_view suffix = token.substr(without_suffix(token).size());
  const bool is_unsigned = suffix.find_first_of("uU") != std::string_view::npos;
  return cat(*value, is_unsigned ? "u" : "",
             std::string(suffix.size() - (is_unsigned ? 1 : 0), 'l'));
}

/// Calls `visit(literal, cast)` for each literal. `cast` has its parentheses, and may be empty.
template <class Visit>
void for_each_literal(std::string_view normal, const Visit& visit) {
  std::string_view rest = normal;
  for (std::string_view token; !(token = take_token(rest)).empty();) {
    if (!is_digit(token.front()) && token != "true" && token != "false") continue;
    std::string_view before =
        normal.substr(0, static_cast<std::size_t>(token.data() - normal.data()));
    if (before.ends_with("-")) before.remove_suffix(1);
    const std::size_t cast = before.ends_with(")") ? before.rfind('(') : before.size();
    visit(token, before.substr(std::min(cast, before.size())));
  }
}

}  // namespace

std::string_view take_token(std::string_view& text) {
  text = trim(text);
  std::size_t size = 0;
  const bool is_number = !text.empty() && is_digit(text.front());
  while (size < text.size() && (is_word(text[size]) || (is_number && text[size] == '\''))) ++size;
  if (text.size() >= 3 && text[0] == '\'' && text[2] == '\'') size = 3;
  const std::string_view token = text.substr(0, std::max<std::size_t>(size, 1));
  text.remove_prefix(token.size());
  return token;
}

std::optional<unsigned long long> integer_value(std::string_view token) {
  const std::string digits = join(split(without_suffix(token), "'"), "");
  std::string_view rest = digits;
  const int base = take_prefix(rest, "0x") || take_prefix(rest, "0X")   ? 16
                   : take_prefix(rest, "0b") || take_prefix(rest, "0B") ? 2
                   : rest.starts_with("0")                              ? 8
                                                                        : 10;
  unsigned long long value = 0;
  const auto [end, problem] = std::from_chars(rest.data(), rest.data() + rest.size(), value, base);
  const bool is_whole = problem == std::errc() && end == rest.data() + rest.size();
  return is_whole && is_digit(token.front()) ? std::optional(value) : std::nullopt;
}

std::string normal_form(std::string_view name) {
  name = trim(name);
  if (std::ranges::all_of(name, is_word) && !is_integer_keyword(name) &&
      (name.empty() || !is_digit(name.front()))) {
    return std::string(name);
  }
  std::string normal;
  // The demangler writes `float const*`: a leading const waits here for the end of its type.
  std::vector<bool> const_waits = {false};
  bool starts_type = true;
  for (std::string_view token; !(token = take_token(name)).empty();) {
    const char first = token.front();
    if (token == "__restrict__" || token == "__restrict") continue;
    if (starts_type && token == "const") {
      const_waits.back() = true;
      continue;
    }
    if (starts_type && (first == ':' || token == "struct" || token == "typename")) continue;
    starts_type = first == '(' || first == '<' || first == ',';
    if (const_waits.back() && std::string_view("*&,)>").contains(token)) {
      append_token(normal, "const");
      const_waits.back() = false;
    }
    if (first == '(' || first == '<') const_waits.push_back(false);
    if ((first == ')' || first == '>') && const_waits.size() > 1) const_waits.pop_back();
    append_token(normal, is_integer_keyword(token)          ? integer_type(token, name)
                         : is_digit(first) || first == '\'' ? literal(token)
                                                            : std::string(token));
  }
  if (const_waits.back()) append_token(normal, "const");
  return normal;
}

std::string key_form(std::string_view normal) {
  std::string key;
  for (std::string_view token; !(token = take_token(normal)).empty();)
    append_token(key, is_digit(token.front()) ? without_suffix(token) : token);
  return key;
}

std::string with_plain_numbers(std::string_view key) {
  std::string plain;
  const char* done = key.data();
  const auto replace = [&](std::string_view piece, const char* with) {
    plain.append(done, piece.data()).append(with);
    done = piece.data() + piece.size();
  };
  for_each_literal(key, [&](std::string_view token, std::string_view cast) {
    std::string_view type = cast.substr(cast.empty() ? 0 : 1);
    if (is_integer_keyword(take_token(type)) && cast.data() >= done) replace(cast, "");
    if (!is_digit(token.front())) replace(token, token == "true" ? "1" : "0");
  });
  return plain.append(done, key.data() + key.size());
}

std::vector<lookup_key> lookup_keys(std::string_view readable) {
  std::vector<lookup_key> keys;
  const auto add = [&](std::string_view text, bool loose) {
    const auto same = [&](const lookup_key& key) { return key.text == text; };
    if (std::ranges::none_of(keys, same)) keys.push_back({std::string(text), loose});
  };
  const std::string typed = key_form(normal_form(readable));
  for (const std::string& full : {typed, with_plain_numbers(typed)}) {
    const std::string_view qualified = without_parameters(full);
    add(full, false);
    add(qualified, false);
    add(without_scope(qualified), true);
    add(without_arguments(qualified), true);
    add(base_name(qualified), true);
    if (!scope_of(full).empty())
      add(std::string_view(full).substr(scope_of(full).size() + 2), true);
  }
  return keys;
}

std::vector<std::string_view> literal_types(std::string_view normal) {
  std::vector<std::string_view> types;
  for_each_literal(normal, [&](std::string_view token, std::string_view cast) {
    types.push_back(!cast.empty()             ? cast
                    : is_digit(token.front()) ? token.substr(without_suffix(token).size())
                                              : "(bool)");
  });
  return types;
}

}  // namespace cudacompat::format
