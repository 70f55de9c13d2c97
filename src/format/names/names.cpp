#include "format/names/names.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <numeric>

#include "common/text.hpp"

namespace cudacompat::format {
namespace {

constexpr auto npos = std::string_view::npos;

/// The last place outside all brackets where `wanted` starts.
std::size_t last_outside_brackets(std::string_view text, std::string_view wanted) {
  std::size_t found = npos;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (depth == 0 && starts_with(text.substr(i), wanted)) found = i;
    if (text[i] == '<' || text[i] == '(') ++depth;
    if (text[i] == '>' || text[i] == ')') --depth;
  }
  return found;
}

std::string_view before_last(std::string_view name, std::string_view bracket) {
  const bool closes = !name.empty() && name.back() == (bracket == "(" ? ')' : '>');
  return closes ? name.substr(0, last_outside_brackets(name, bracket)) : name;
}

std::string_view without_scope(std::string_view name) {
  const std::size_t scope = last_outside_brackets(name, "::");
  return scope == npos ? name : name.substr(scope + 2);
}

void erase_namespaces(std::string& name, std::string_view prefix) {
  for (std::size_t at = name.find(prefix); at != npos; at = name.find(prefix, at)) {
    std::size_t end = at + prefix.size();
    while (end < name.size() && is_word(name[end])) ++end;
    if ((at == 0 || !is_word(name[at - 1])) && name.compare(end, 2, "::") == 0) {
      name.erase(at, end + 2 - at);
    } else {
      at = end;
    }
  }
}

/// Scopes whose names differ between builds of one source. The last two list the architectures.
constexpr const char* varying_scopes[] = {"_GLOBAL__N_", "_INTERNAL_", "CUB_", "THRUST_"};

/// In a mangled symbol, each of them follows its length, which has two digits.
std::string without_varying_scopes(std::string symbol) {
  for (const char* scope : varying_scopes) {
    for (std::size_t at = 2; (at = symbol.find(scope, at)) != npos;) {
      std::string_view digits = std::string_view(symbol).substr(at - 2, 2);
      const int size = take_number(digits);
      if (size >= 10) {
        symbol.erase(at - 2, 2 + size);
      } else {
        ++at;
      }
    }
  }
  return symbol;
}

std::string_view take_token(std::string_view& text) {
  text = trim(text);
  std::size_t size = 0;
  while (size < text.size() && is_word(text[size])) ++size;
  const std::string_view token = text.substr(0, std::max<std::size_t>(size, 1));
  text.remove_prefix(token.size());
  return token;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr std::size_t enough = 128;
  a = a.substr(0, enough);
  b = b.substr(0, enough);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string outline_of(std::string_view symbol) {
  const std::string steady = without_varying_scopes(std::string(symbol));
  std::string_view rest = std::string_view(steady).substr(2);
  const bool is_nested = take_prefix(rest, "N");
  std::vector<std::string_view> words;
  do {
    take_prefix(rest, "L");  // Internal linkage.
    const auto size = static_cast<std::size_t>(take_number(rest));
    if (size > rest.size()) break;
    words.push_back(rest.substr(0, size));
    rest.remove_prefix(size);
  } while (is_nested);
  if (words.empty()) return std::string(symbol);
  if (starts_with(rest, "I")) return cat(join(words, "::"), '<', rest, ">()");
  if (is_nested && !take_prefix(rest, "E")) return std::string(symbol);
  return cat(join(words, "::"), rest.empty() ? "" : cat("(_", rest, ')'));
}

std::string readable_name(std::string_view symbol) {
  std::string name(symbol);
  if (!starts_with(symbol, "_Z")) return name;
  name = boost::core::demangle(name.c_str());
  if (name == symbol) name = outline_of(symbol);
  if (starts_with(name, "void ")) name.erase(0, 5);
  erase_namespaces(name, "(anonymous namespace)");
  for (const char* scope : varying_scopes) erase_namespaces(name, scope);
  return name;
}

std::string variable_identity(std::string_view name, std::string_view symbol) {
  // A function's second static variable of one name has a symbol that ends in _0.
  const std::string_view last = symbol.substr(symbol.find_last_not_of("_0123456789") + 1);
  return cat(name, contains(symbol, "_GLOBAL__N_") ? " (anonymous)" : "",
             starts_with(symbol, "_ZZ") ? last : "");
}

std::string normal_form(std::string_view name) {
  name = trim(name);
  if (starts_with(name, "::")) name.remove_prefix(2);

  std::string normal;
  const auto emit = [&](std::string_view token) {
    if (!normal.empty() && is_word(normal.back()) && is_word(token.front())) normal += ' ';
    normal += token;
  };
  // The demangler writes `float const*`: a leading const waits here for the end of its type.
  std::vector<bool> const_waits = {false};
  std::string_view previous;
  for (std::string_view token; !(token = take_token(name)).empty(); previous = token) {
    const char first = token.front();
    if (token == "const" && (previous == "(" || previous == "<" || previous == ",")) {
      const_waits.back() = true;
      continue;
    }
    if (token == "int" && (previous == "unsigned" || previous == "long" || previous == "short")) {
      continue;
    }
    if (const_waits.back() && contains("*&,)>", token)) {
      emit("const");
      const_waits.back() = false;
    }
    if (first == '(' || first == '<') const_waits.push_back(false);
    if ((first == ')' || first == '>') && const_waits.size() > 1) const_waits.pop_back();
    emit(is_digit(first) ? token.substr(0, token.find_last_not_of("uUlL") + 1) : token);
  }
  return normal;
}

std::string_view without_parameters(std::string_view name) { return before_last(trim(name), "("); }

std::string_view base_name(std::string_view name) {
  return trim(without_scope(before_last(without_parameters(name), "<")));
}

std::vector<lookup_key> lookup_keys(std::string_view readable) {
  const std::string full = normal_form(readable);
  const std::string_view qualified = without_parameters(full);
  std::vector<lookup_key> keys = {{full, false}};
  const auto add = [&](std::string_view text, bool loose) {
    const auto same = [&](const lookup_key& key) { return key.text == text; };
    if (std::none_of(keys.begin(), keys.end(), same)) keys.push_back({std::string(text), loose});
  };
  add(qualified, false);
  add(without_scope(qualified), true);
  add(before_last(qualified, "<"), true);
  add(base_name(qualified), true);
  return keys;
}

std::string suggest(std::string_view wanted, const std::vector<std::string_view>& known) {
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  for (const std::string_view name : known) {
    const std::string_view qualified = without_parameters(name);
    ranked.emplace_back(
        std::min(edit_distance(wanted, qualified), edit_distance(wanted, base_name(name))), name);
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  std::vector<std::string> nearest;
  for (std::size_t i = 0; i < ranked.size() && i < 3; ++i) {
    nearest.push_back(in_quotes(ranked[i].second));
  }
  return nearest.empty() ? "" : cat("; the nearest: ", join(nearest, ", "));
}

}  // namespace cudacompat::format
