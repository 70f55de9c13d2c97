#include "cli/pack/declarations.hpp"

#include <algorithm>
#include <set>

#include "cli/pack/statements.hpp"
#include "common/text.hpp"
#include "format/names/arithmetic.hpp"
#include "format/names/declarations.hpp"
#include "format/names/names.hpp"
#include "format/names/normal_form.hpp"

namespace cudacompat::cli {
namespace {

using format::evaluate;
using format::template_parameter;

struct scope {
  std::string visible;  ///< As a user writes it, without inline namespaces. Each ends in "::".
  std::string real;
};

bool is_name(std::string_view token) { return is_word(token.front()) && !is_digit(token.front()); }

bool is_class_key(std::string_view token) {
  return token == "struct" || token == "class" || token == "union";
}

bool take_word(token_list& tokens, std::string_view word) {
  const auto found = std::ranges::find(tokens, word);
  if (found == tokens.end()) return false;
  tokens.erase(found);
  return true;
}

std::string text_of(token_list::const_iterator begin, token_list::const_iterator end) {
  return format::normal_form(join(token_list(begin, end), " "));
}

/// As the demangler writes a value of this type.
std::optional<std::string> literal_of(std::string_view type, long long value) {
  constexpr std::pair<std::string_view, const char*> suffixes[] = {
      {"int", ""},         {"unsigned", "u"},       {"long", "l"},
      {"long long", "ll"}, {"unsigned long", "ul"}, {"unsigned long long", "ull"}};
  if (value < 0 && type.starts_with("unsigned")) return std::nullopt;
  for (const auto& [name, suffix] : suffixes) {
    if (type == name) return cat(value, suffix);
  }
  return std::nullopt;
}

class declaration_reader {
 public:
  explicit declaration_reader(const preprocessed_source& source) : statements_(source) {
    read_scope({});
  }

  declarations found;

 private:
  void read_scope(const scope& in) {
    for (statement next; (next = statements_.next()).end != '}';) {
      owner_ = next.owner;
      token_list& tokens = next.tokens;
      const bool is_template = !tokens.empty() && tokens.front() == "template";
      if (next.is_kernel && !is_template) note_inline_scope(tokens.begin(), tokens.end(), in);
      if (is_template && next.is_kernel) read_kernel_template(tokens, in);
      if (next.end == ';' && !is_template) read_plain(tokens, in);
      if (next.end == '{' && (is_template || !read_block(tokens, in))) statements_.skip_block();
    }
  }

  /// A kernel's symbol has the inline namespaces that its user leaves out.
  void note_inline_scope(token_list::const_iterator begin, token_list::const_iterator end,
                         const scope& in) {
    const auto open = std::find(begin, end, "(");
    if (in.visible != in.real && open != begin && open != end && is_name(open[-1]))
      define(cat(in.visible, open[-1]), cat(in.real, open[-1]));
  }

  /// False if it is a block of no interest.
  bool read_block(token_list tokens, const scope& in) {
    const bool is_inline = take_word(tokens, "inline");
    const bool is_typedef = take_word(tokens, "typedef");
    if (tokens.empty() || std::ranges::count(tokens, "(") != 0) return false;
    if (tokens.size() == 2 && tokens[0] == "extern") {
      read_scope(in);
    } else if (take_word(tokens, "namespace")) {
      const std::string name = tokens.empty() ? "" : join(tokens, "") + "::";
      read_scope({is_inline ? in.visible : in.visible + name,
                  format::without_varying_namespaces(in.real + name)});
    } else if (tokens.front() == "enum" || is_class_key(tokens.front())) {
      read_type(std::move(tokens), is_typedef, in);
    } else {
      return false;
    }
    return true;
  }

  void read_type(token_list tokens, bool is_typedef, const scope& in) {
    const bool is_enum = take_word(tokens, "enum");
    const bool has_class_key = !tokens.empty() && is_class_key(tokens.front());
    if (has_class_key) tokens.erase(tokens.begin());
    tokens.erase(std::ranges::find(tokens, ":"), tokens.end());
    take_word(tokens, "final");
    if (tokens.size() > 1) return statements_.skip_block();
    std::string name = tokens.empty() ? "" : std::string(tokens.front());
    if (!name.empty()) define(in.visible + name, in.real + name);

    token_list enumerators;
    if (is_enum) {
      enumerators = statements_.next().tokens;
    } else if (name.empty()) {
      statements_.skip_block();
    } else {
      read_scope({in.visible + name + "::", in.real + name + "::"});
    }
    const token_list declarator = is_typedef ? statements_.next().tokens : token_list();
    if (declarator.size() == 1) {
      if (name.empty()) name = declarator.front();
      define(cat(in.visible, declarator.front()), in.real + name);
    }
    read_enumerators(enumerators, name, has_class_key, in);
  }

  void read_enumerators(const token_list& tokens, const std::string& type, bool is_scoped,
                        const scope& in) {
    const std::string own_scope = type.empty() ? in.visible : in.visible + type + "::";
    std::optional<long long> value = -1;
    int depth = 0;
    for (auto begin = tokens.begin(), end = begin; begin < tokens.end();
         begin = end + (end != tokens.end())) {
      end = std::find_if(begin, tokens.end(), [&](std::string_view token) {
        depth += token == "(" ? 1 : token == ")" ? -1 : 0;
        return token == "," && depth == 0;
      });
      // A comma among template arguments leaves a piece that is no enumerator, and no count after
      // it.
      if (end - begin > 1 && begin[1] != "=") return;
      value = end - begin > 2 ? value_of(begin + 2, end, own_scope)
              : value         ? std::optional(*value + 1)
                              : std::nullopt;
      if (!value) continue;
      const std::string literal = type.empty() ? cat(*value) : cat('(', in.real, type, ')', *value);
      define(cat(own_scope, *begin), literal, value);
      if (!is_scoped) define(cat(in.visible, *begin), literal, value);
    }
  }

  void read_plain(token_list tokens, const scope& in) {
    if (tokens.size() < 2) return;
    const auto equals = std::ranges::find(tokens, "=");
    if (tokens[0] == "using" && tokens[1] != "namespace") {
      const bool is_alias = equals != tokens.end();
      define_as(cat(in.visible, is_alias ? tokens[1] : tokens.back()),
                is_alias ? equals + 1 : tokens.begin() + 1, tokens.end(), in);
    } else if (tokens.size() == 2 && is_class_key(tokens[0])) {
      define(cat(in.visible, tokens[1]), cat(in.real, tokens[1]));
    } else if (take_word(tokens, "typedef")) {
      if (is_name(tokens.back()))
        define_as(cat(in.visible, tokens.back()), tokens.begin(), tokens.end() - 1, in);
    } else if (equals - tokens.begin() >= 3 && equals != tokens.end()) {
      read_constant({tokens.begin(), equals}, {equals + 1, tokens.end()}, in);
    }
  }

  void read_constant(token_list declared, const token_list& initialiser, const scope& in) {
    const std::string name = cat(in.visible, declared.back());
    declared.pop_back();
    const bool is_constexpr = take_word(declared, "constexpr");
    if (!take_word(declared, "const") && !is_constexpr) return;
    for (const char* word : {"static", "inline"}) take_word(declared, word);
    const std::string type = resolved(declared.begin(), declared.end(), in.visible);
    const std::string text = resolved(initialiser.begin(), initialiser.end(), in.visible);
    const std::optional<long long> value =
        value_of(initialiser.begin(), initialiser.end(), in.visible);
    const bool has_its_type = text.starts_with(cat('(', type, ')')) || type == "auto" ||
                              (type == "bool" && (text == "true" || text == "false"));
    if (has_its_type && format::literal_types(text).size() == 1) return define(name, text, value);
    const std::optional<std::string> literal = value ? literal_of(type, *value) : std::nullopt;
    if (literal) define(name, *literal, value);
  }

  void read_kernel_template(token_list tokens, const scope& in) {
    // A normal form drops `typename`, and with it what tells a type from a value.
    for (auto token = tokens.begin(); tokens.end() - token > 2; ++token) {
      if (*token == "typename" && token[2] != "::" && token[2] != "<") *token = "class";
    }
    int depth = 0;
    int parentheses = 0;
    const auto head_end =
        std::find_if(tokens.begin() + 1, tokens.end(), [&](std::string_view token) {
          parentheses += token == "(" ? 1 : token == ")" ? -1 : 0;
          if (parentheses == 0) depth += token == "<" ? 1 : token == ">" ? -1 : 0;
          return depth == 0;
        });
    const auto name_end = std::find(head_end, tokens.end(), "(");
    // An instantiation has no parameters, and neither has a specialisation.
    if (head_end - tokens.begin() < 3 || name_end == tokens.end()) return;
    const std::string name(name_end[-1]);
    note_inline_scope(head_end, tokens.end(), in);

    const std::string head = text_of(tokens.begin() + 2, head_end);
    std::map<std::string, std::string> earlier;
    std::vector<std::string> parameters;
    for (const std::string_view each : format::split_arguments(head))
      parameters.push_back(read_parameter(each, in, earlier));
    // Only one declaration has the defaults. Of templates that differ otherwise, nothing is known.
    const std::string described = join(parameters, "\n");
    std::string& known =
        found.templates
            .try_emplace(in.real + name, declarations::kernel_template{described, owner_})
            .first->second.parameters;
    const std::vector<std::string_view> before = split(known, "\n");
    const bool is_same =
        std::equal(before.begin(), before.end(), parameters.begin(), parameters.end(),
                   [](std::string_view a, std::string_view b) {
                     return a == b || (a[0] == b[0] && (a.size() == 1 || b.size() == 1));
                   });
    if (!is_same || described.size() > known.size()) known = is_same ? described : "";
  }

  std::string read_parameter(std::string_view text, const scope& in,
                             std::map<std::string, std::string>& earlier) const {
    const std::string_view declared = text.substr(0, text.find('='));
    const std::vector<std::string_view> words = split(declared, " .*&");
    const bool is_type =
        (!words.empty() && words.front() == "class") || declared.starts_with("template<");
    const template_parameter kind = is_type                     ? template_parameter::type
                                    : declared.contains("auto") ? template_parameter::any_value
                                                                : template_parameter::value;
    std::string fallback = format::with_meanings(
        format::normal_form(text_after(text, "=")), "", [&](const std::string& name) {
          const auto parameter = earlier.find(name);
          return parameter != earlier.end() ? std::optional(parameter->second) : std::nullopt;
        });
    fallback = with_meanings(fallback, in.visible);
    if (const std::optional<long long> value =
            kind == template_parameter::value ? evaluate(fallback) : std::nullopt)
      fallback = cat(*value);
    earlier.emplace(words.size() > 1 ? std::string(words.back()) : cat('#', earlier.size()),
                    cat('$', earlier.size()));
    return cat(static_cast<char>(kind), fallback);
  }

  std::string with_meanings(std::string_view normal, std::string_view in) const {
    return format::with_meanings(
        normal, in.substr(0, in.rfind("::")), [&](const std::string& name) {
          const auto known = found.meanings.find(name);
          return known != found.meanings.end() ? std::optional(known->second.text) : std::nullopt;
        });
  }

  std::string resolved(token_list::const_iterator begin, token_list::const_iterator end,
                       std::string_view in) const {
    return with_meanings(text_of(begin, end), in);
  }

  std::optional<long long> value_of(token_list::const_iterator begin,
                                    token_list::const_iterator end, std::string_view in) const {
    const auto number = [&](const std::string& name) {
      const auto known = values_.find(name);
      return known != values_.end() ? std::optional(cat('(', known->second, ')')) : std::nullopt;
    };
    return evaluate(
        format::with_meanings(text_of(begin, end), in.substr(0, in.rfind("::")), number));
  }

  void define(const std::string& name, std::string text, std::optional<long long> value = {}) {
    found.meanings[name] = {std::move(text), owner_};
    if (value) values_[name] = *value;
  }

  /// A typedef of anything but a name, its template arguments and pointers is left out.
  void define_as(const std::string& name, token_list::const_iterator begin,
                 token_list::const_iterator end, const scope& in) {
    constexpr std::size_t longest = 2048;  // Each typedef can double the one before.
    const std::string text = resolved(begin, end, in.visible);
    if (format::split_arguments(text).size() == 1 && text.size() <= longest &&
        std::count(begin, end, "(") + std::count(begin, end, "[") == 0) {
      define(name, text);
    }
  }

  statement_reader statements_;
  file_owner owner_ = file_owner::system;
  std::map<std::string, long long> values_;
};

/// Of the thousands that libraries declare, only their everyday types and their enumerators.
bool is_for_users(std::string_view name, const declarations::meaning& meaning) {
  if (meaning.owner == file_owner::user) return true;
  if (name.contains("__") || name.starts_with("_")) return false;
  const std::string_view in = format::scope_of(name);
  if (meaning.owner == file_owner::toolkit && meaning.text.starts_with("(")) return true;
  if (!in.empty() && in != "std" && in != "cuda::std") return false;
  const std::string_view bare = format::without_scope(name);
  return (meaning.owner == file_owner::toolkit && meaning.text.starts_with("__")) ||
         std::string_view(" size_t ptrdiff_t uint ulong ushort ").contains(cat(' ', bare, ' ')) ||
         ((bare.starts_with("int") || bare.starts_with("uint")) && bare.ends_with("_t"));
}

void add_words(std::string_view name, std::set<std::string>& words) {
  const std::string key = format::key_form(name);
  for (std::string_view rest = key, token; !(token = format::take_token(rest)).empty();) {
    if (is_word(token.front())) words.emplace(token);
  }
}

}  // namespace

std::string declarations::glossary_for(const std::vector<std::string>& kernels) const {
  std::set<std::string> in_names;
  for (const std::string& kernel : kernels) add_words(format::normal_form(kernel), in_names);
  std::vector<std::string> lines;
  for (const auto& [name, each] : meanings) {
    if ((name == each.text && !name.contains("::")) || !is_for_users(name, each)) continue;
    std::set<std::string> words;
    add_words(each.text, words);
    if (std::ranges::all_of(words, [&](auto& word) { return in_names.contains(word); }))
      lines.push_back(cat(name, '=', each.text));
  }
  return join(lines, "\n");
}

declarations read_declarations(const preprocessed_source& source) {
  return declaration_reader(source).found;
}

}  // namespace cudacompat::cli
