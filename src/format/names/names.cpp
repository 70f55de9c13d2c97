#include "format/names/names.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <numeric>

#include "common/text.hpp"
#include "format/names/demangled_size.hpp"

namespace cudacompat::format {
namespace {

constexpr auto npos = std::string_view::npos;

/// The last place outside all brackets where `wanted` starts.
std::size_t last_outside_brackets(std::string_view text, std::string_view wanted) {
  std::size_t found = npos;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (depth == 0 && text.substr(i).starts_with(wanted)) found = i;
    if (text[i] == '<' || text[i] == '(') ++depth;
    if (text[i] == '>' || text[i] == ')') --depth;
  }
  return found;
}

std::string_view before_last(std::string_view name, std::string_view bracket) {
  const bool closes = !name.empty() && name.back() == (bracket == "(" ? ')' : '>');
  return closes ? name.substr(0, last_outside_brackets(name, bracket)) : name;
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

/// Under -rdc, a name that is private to its source starts with that source's id and its length.
std::string_view static_prefix(std::string_view symbol) {
  std::string_view rest = symbol;
  if (!take_prefix(rest, "__nv_static_")) return {};
  const auto id_size = static_cast<std::size_t>(take_number(rest));
  return id_size < rest.size() && id_size + 2 < rest.size()
             ? symbol.substr(0, symbol.size() - rest.size() + id_size + 2)
             : std::string_view();
}

/// Substitutions let a name double with every few letters of its symbol. The estimate keeps the
/// demangler from the worst of them.
std::string demangled(std::string_view symbol) {
  const std::size_t in_proportion = 1024 + 32 * symbol.size();
  if (estimate_demangled_size(symbol) > 64 * static_cast<double>(in_proportion))
    return outline_of(symbol);
  std::string name = boost::core::demangle(std::string(symbol).c_str());
  return name == symbol || name.size() > in_proportion ? outline_of(symbol) : name;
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
  if (rest.starts_with("I")) return cat(join(words, "::"), '<', rest, ">()");
  if (is_nested && !take_prefix(rest, "E")) return std::string(symbol);
  return cat(join(words, "::"), rest.empty() ? "" : cat("(_", rest, ')'));
}

std::string readable_name(std::string_view symbol) {
  symbol.remove_prefix(static_prefix(symbol).size());
  if (!symbol.starts_with("_Z")) return std::string(symbol);
  std::string name = demangled(symbol);
  if (name.starts_with("void ")) name.erase(0, 5);
  return without_varying_namespaces(std::move(name));
}

std::string without_varying_namespaces(std::string name) {
  erase_namespaces(name, "(anonymous namespace)");
  for (const char* scope : varying_scopes) erase_namespaces(name, scope);
  return name;
}

std::string variable_identity(std::string_view name, std::string_view symbol) {
  // Sources that are linked together may each have their own.
  if (!static_prefix(symbol).empty()) return cat(name, " (", symbol, ')');
  // A function's second static variable of one name has a symbol that ends in _0.
  const std::string_view last = symbol.substr(symbol.find_last_not_of("_0123456789") + 1);
  return cat(name, symbol.contains("_GLOBAL__N_") ? " (anonymous)" : "",
             symbol.starts_with("_ZZ") ? last : "");
}

std::string_view without_parameters(std::string_view name) { return before_last(trim(name), "("); }

std::string_view base_name(std::string_view name) {
  return trim(without_scope(before_last(without_parameters(name), "<")));
}

std::string_view scope_of(std::string_view name) {
  name = without_arguments(without_parameters(name));
  const std::size_t end = last_outside_brackets(name, "::");
  return name.substr(0, end == npos ? 0 : end);
}

std::string_view without_arguments(std::string_view name) { return before_last(name, "<"); }

std::string_view without_scope(std::string_view name) {
  const std::size_t scope = last_outside_brackets(name, "::");
  return scope == npos ? name : name.substr(scope + 2);
}

std::vector<std::string_view> split_arguments(std::string_view list) {
  std::vector<std::string_view> arguments;
  int depth = 0;
  std::size_t begin = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '<' || list[i] == '(') ++depth;
    if (list[i] == '>' || list[i] == ')') --depth;
    if (list[i] != ',' || depth != 0) continue;
    arguments.push_back(trim(list.substr(begin, i - begin)));
    begin = i + 1;
  }
  if (!trim(list).empty()) arguments.push_back(trim(list.substr(begin)));
  return arguments;
}

std::string suggest(std::string_view wanted, const std::vector<std::string_view>& known) {
  std::vector<std::pair<std::size_t, std::string_view>> ranked;
  for (const std::string_view name : known) {
    const std::string_view qualified = without_parameters(name);
    ranked.emplace_back(
        std::min(edit_distance(wanted, qualified), edit_distance(wanted, base_name(name))), name);
  }
  std::ranges::sort(ranked);
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  std::vector<std::string> nearest;
  for (std::size_t i = 0; i < ranked.size() && i < 3; ++i) {
    nearest.push_back(in_quotes(ranked[i].second));
  }
  return nearest.empty() ? "" : cat("; the nearest: ", join(nearest, ", "));
}

}  // namespace cudacompat::format
