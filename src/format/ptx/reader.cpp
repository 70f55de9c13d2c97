#include "format/ptx/reader.hpp"

#include "format/base/bytes.hpp"
#include "format/base/limits.hpp"
#include "format/image/parameters.hpp"
#include "format/image/symbols.hpp"
#include "format/ptx/lexer.hpp"

namespace cudacompat::format {
namespace {

bool is_identifier(std::string_view token) {
  return !token.empty() && is_word(token.front()) && !is_digit(token.front());
}

/// Both numbers must be there, and a bundle stores each in a byte.
template <class Version>
Version parse_version(std::string_view text) {
  const std::string_view whole = text;
  const auto version = take_version<Version>(text);
  const bool has_minor = whole.substr(0, whole.size() - text.size()).contains(".");
  return has_minor && version.major <= 99 && version.minor <= 99 ? version : Version{};
}

void skip_group(ptx_lexer& lexer, std::string_view open, std::string_view close) {
  for (std::size_t depth = 1; depth > 0;) {
    const std::string_view token = lexer.next();
    require(!token.empty(), "the PTX is cut short");
    if (token == open) ++depth;
    if (token == close) --depth;
  }
}

/// The words that declare a variable or a parameter, as they come.
class declarator {
 public:
  void read(std::string_view token, ptx_lexer& lexer) {
    if (token == "[") {
      std::string_view length = lexer.peek();
      count_ *= static_cast<std::uint64_t>(std::max(take_number(length), 0));
      is_array_ = true;
      return;
    }
    if (!token.starts_with(".")) return;
    for (std::string_view word : split(token, ".")) {
      if (word == "ptr") is_pointer_ = true;
      if (word == "align" && !is_pointer_) {
        std::string_view number = lexer.peek();
        alignment_ = static_cast<std::uint32_t>(std::max(take_number(number), 0));
      }
      const char letter = word.front();
      word.remove_prefix(1);
      const int bits = take_number(word);
      if (bits <= 0 || bits > 128) continue;
      if (letter == 'v') count_ *= static_cast<std::uint64_t>(bits);
      if (letter == 'b' || letter == 'u' || letter == 's' || letter == 'f') {
        letter_ = letter;
        element_ = static_cast<std::uint32_t>(bits) / (word == "x2" ? 4 : 8);
      }
    }
  }

  std::uint64_t size() const { return element_ * count_; }

  detail::parameter as_parameter() const {
    using detail::parameter_kind;
    const parameter_kind scalar =
        letter_ == 'f' ? parameter_kind::floating : parameter_kind::integer;
    const bool is_known = !is_array_ && (letter_ != 'b' || is_pointer_);
    return {static_cast<std::uint32_t>(size()), std::max(alignment_, element_),
            is_known ? scalar : parameter_kind::other};
  }

 private:
  std::uint32_t element_ = 8;  // As for a texture reference, which has no sized type.
  std::uint32_t alignment_ = 0;
  std::uint64_t count_ = 1;
  char letter_ = 'b';
  bool is_array_ = false;
  bool is_pointer_ = false;
};

ptx_statement::kind_type kind_declared_by(std::string_view token) {
  if (!token.starts_with(".")) return ptx_statement::unknown;
  const std::string_view word = token.substr(0, token.find('.', 1));
  if (word == ".entry") return ptx_statement::kernel;
  if (word == ".func") return ptx_statement::function;
  if (word == ".const") return ptx_statement::constant;
  if (word == ".global") return ptx_statement::variable;
  if (word == ".shared") return ptx_statement::shared;
  if (word == ".pragma") return ptx_statement::header;
  if (word == ".section") return ptx_statement::line_info;
  return ptx_statement::unknown;
}

/// Directives that end with their operands, not with a semicolon.
bool read_bare_directive(std::string_view token, ptx_lexer& lexer, ptx_statement& statement) {
  const bool is_file = token == ".file";
  if (!is_file && token != ".version" && token != ".target" && token != ".address_size") {
    return false;
  }
  statement.kind = is_file ? ptx_statement::line_info : ptx_statement::header;
  if (is_file) lexer.next();
  lexer.next();
  while (lexer.peek() == ",") {
    lexer.next();
    lexer.next();
  }
  return true;
}

void read_declaration(std::string_view token, ptx_lexer& lexer, ptx_statement& statement) {
  declarator declared;
  bool is_extern = false;
  bool has_body = false;
  bool in_initialiser = false;
  bool declares_several = false;
  for (; token != ";"; token = lexer.next()) {
    require(!token.empty(), "the PTX is cut short");
    statement.is_visible |= token == ".visible" || token == ".weak";
    statement.is_opaque |= token == ".texref" || token == ".surfref" || token == ".samplerref";
    if (token == "(") {
      statement.is_managed |= lexer.peek() == ".managed";
      skip_group(lexer, "(", ")");
    } else if (token == "{") {
      skip_group(lexer, "{", "}");
      has_body = !in_initialiser;
      if (has_body) break;
    } else if (token == "=") {
      in_initialiser = true;
    } else if (token == ",") {
      declares_several = true;
    } else if (statement.kind == ptx_statement::unknown) {
      is_extern |= token == ".extern";
      statement.kind = kind_declared_by(token);
      declared.read(token, lexer);
    } else if (!in_initialiser) {
      if (statement.name.empty() && is_identifier(token)) statement.name = token;
      declared.read(token, lexer);
    }
  }
  require(statement.name.size() <= max_name_bytes, "a name is too long");
  statement.defines = statement.is_code() ? has_body : !is_extern;
  statement.size = declared.size();
  if (!statement.is_code() && declares_several) statement.kind = ptx_statement::unknown;
  // Directives may stand between a kernel's parameters and its body, and one ends in a semicolon.
  if (statement.kind == ptx_statement::kernel && lexer.peek() == "{") statement.defines = true;
}

}  // namespace

bool is_ptx(std::string_view bytes) { return ptx_lexer(without_bom(bytes)).next() == ".version"; }

std::string clean_ptx(std::string_view bytes) {
  std::string text(without_bom(bytes.substr(0, bytes.find('\0'))));
  if (text.contains("\r")) std::erase(text, '\r');
  for (char& c : text) c = (c & 0x80) != 0 ? '?' : c;
  if (!text.ends_with("\n")) text += '\n';
  return text;
}

image describe_ptx(std::string_view text) {
  ptx_lexer lexer(without_bom(text));
  require(lexer.next() == ".version", "the PTX does not start with .version");
  image code{code_kind::ptx};
  const std::string_view comment(text.data(),
                                 static_cast<std::size_t>(lexer.position() - text.data()));
  code.isa = parse_version<ptx_version>(lexer.next());
  require(code.isa.known() && lexer.next() == ".target", "the PTX has no version or no target");

  std::string_view target = lexer.next();
  require(target.starts_with("sm_") || target.starts_with("compute_"), "an unknown PTX target");
  target.remove_prefix(target.find('_') + 1);
  code.target.sm = take_number(target);
  require(code.target.sm > 0 && code.target.sm <= max_sm, "an unknown PTX target");
  if (target == "a") code.target.features = feature_set::exact;
  if (target == "f") code.target.features = feature_set::family;

  code.toolkit = parse_version<cuda_version>(text_after(comment, "release "));
  return code;
}

std::vector<ptx_statement> read_ptx_statements(std::string_view text) {
  std::vector<ptx_statement> statements;
  ptx_lexer lexer(text);
  for (std::string_view token; !(token = lexer.next()).empty();) {
    ptx_statement statement;
    if (!read_bare_directive(token, lexer, statement)) read_declaration(token, lexer, statement);
    statement.text = {token.data(), static_cast<std::size_t>(lexer.position() - token.data())};
    statements.push_back(statement);
  }
  return statements;
}

std::string read_ptx_parameters(std::string_view kernel) {
  ptx_lexer lexer(kernel);
  std::string_view token = lexer.next();
  while (!token.empty() && token != "(" && token != "{") token = lexer.next();

  std::vector<detail::parameter> parameters;
  while ((token == "(" || token == ",") && lexer.peek() != ")") {
    declarator parameter;
    for (token = lexer.next(); !token.empty() && token != "," && token != ")";) {
      parameter.read(token, lexer);
      token = lexer.next();
    }
    require(parameters.size() < max_parameters, "too many parameters");
    parameters.push_back(parameter.as_parameter());
  }
  return encode_parameters(parameters);
}

std::vector<std::string_view> read_ptx_kernels(std::string_view text) {
  std::vector<std::string_view> kernels;
  for (const ptx_statement& each : read_ptx_statements(text)) {
    const bool is_kernel = each.kind == ptx_statement::kernel && each.defines && !each.name.empty();
    if (is_kernel && !is_toolkit_artefact(each.name)) kernels.push_back(each.name);
  }
  return kernels;
}

}  // namespace cudacompat::format
