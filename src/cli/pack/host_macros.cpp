#include "cli/pack/host_macros.hpp"

#include <map>
#include <optional>

#include "common/text.hpp"

namespace cudacompat::cli {
namespace {

using macro_map = std::map<std::string_view, std::string_view>;

std::optional<std::string> expanded(std::string_view text, const macro_map& macros, int depth) {
  constexpr std::string_view type_words = " char short int long signed unsigned float double ";
  constexpr int deepest = 16;
  if (text.starts_with("\"") && text.ends_with("\"")) return std::string(text);
  std::string plain;
  while (!text.empty()) {
    std::size_t size = 0;
    while (size < text.size() && is_word(text[size])) ++size;
    const std::string_view token = text.substr(0, std::max<std::size_t>(size, 1));
    text.remove_prefix(token.size());
    if (token == "\"" || token == "#") return std::nullopt;
    if (size == 0 || is_digit(token.front()) || type_words.contains(cat(' ', token, ' '))) {
      plain += token;
      continue;
    }
    const auto macro = macros.find(token);
    const std::optional<std::string> value = macro != macros.end() && depth < deepest
                                                 ? expanded(macro->second, macros, depth + 1)
                                                 : std::nullopt;
    if (!value) return std::nullopt;
    plain += *value;
  }
  return plain;
}

}  // namespace

std::vector<std::string> arithmetic_macros(std::string_view definitions) {
  macro_map macros;
  while (!definitions.empty()) {
    std::string_view line = trim(take_line(definitions));
    if (!take_prefix(line, "#define ") || line.starts_with("__CUDA_ARCH")) continue;
    const std::string_view name = line.substr(0, line.find(' '));
    if (!name.contains("(")) macros[name] = trim(line.substr(name.size()));
  }
  std::vector<std::string> found;
  for (const auto& [name, text] : macros) {
    if (const std::optional<std::string> value = expanded(text, macros, 0))
      found.push_back(cat(name, '=', *value));
  }
  return found;
}

}  // namespace cudacompat::cli
