#include "format/ptx/function_body.hpp"

namespace cudacompat::format {
namespace {

std::string_view up_to(const char* begin, const ptx_lexer& lexer) {
  return {begin, static_cast<std::size_t>(lexer.position() - begin)};
}

/// Reads operands up to `end`, which it takes too.
void read_operands(ptx_lexer& lexer, std::string_view end, ptx_instruction& instruction) {
  int depth = 0;
  bool starts_operand = true;
  for (std::string_view token; !(token = lexer.next()).empty() && token != end;) {
    if (token == "," && depth == 0) {
      starts_operand = true;
      continue;
    }
    if (starts_operand) instruction.operands.push_back({token});
    starts_operand = false;
    ptx_instruction::operand& operand = instruction.operands.back();
    operand.text = up_to(operand.text.data(), lexer);
    if (token == "(" || token == "[" || token == "{") ++depth;
    if (token == ")" || token == "]" || token == "}") --depth;
    if (const std::string_view name = name_in(token); !name.empty()) operand.names.push_back(name);
  }
  instruction.text = up_to(instruction.text.data(), lexer);
}

}  // namespace

std::string_view name_in(std::string_view token) {
  if (token.front() != '%' && (!is_word(token.front()) || is_digit(token.front()))) return {};
  const std::size_t dot = token.find('.');
  if (dot == std::string_view::npos) return token;
  return dot + 2 == token.size() ? token.substr(0, dot) : std::string_view();
}

bool ptx_instruction::has_modifier(std::string_view modifier) const {
  for (std::size_t at = 0; (at = opcode.find(modifier, at)) != std::string_view::npos; ++at) {
    const std::size_t end = at + modifier.size();
    if (end == opcode.size() || !is_word(opcode[end])) return true;
  }
  return false;
}

ptx_instruction read_instruction(std::string_view first, ptx_lexer& lexer) {
  ptx_instruction read{first, first};
  if (first == "@") {
    if (lexer.next() == "!") lexer.next();
    read.opcode = lexer.next();
  }
  read_operands(lexer, ";", read);
  return read;
}

function_body::function_body(std::string_view definition) {
  ptx_lexer lexer(definition);
  read_operands(lexer, "{", instructions_.emplace_back(ptx_instruction{definition, ".head"}));
  for (std::string_view token; !(token = lexer.next()).empty();) {
    if (token == ".loc") {
      lexer.skip_line();
    } else if (lexer.peek() == ":") {  // A label.
      lexer.next();
    } else if (token != "{" && token != "}" && token != ";") {
      instructions_.push_back(read_instruction(token, lexer));
    }
  }
  for (std::size_t i = 0; i < instructions_.size(); ++i) {
    for (const ptx_instruction::operand& operand : instructions_[i].operands) {
      for (const std::string_view name : operand.names) {
        std::vector<std::size_t>& mentions = mentions_[name];
        if (mentions.empty() || mentions.back() != i) mentions.push_back(i);
      }
    }
  }
}

const std::vector<std::size_t>& function_body::mentions_of(std::string_view name) const {
  const auto found = mentions_.find(name);
  return found != mentions_.end() ? found->second : no_mentions_;
}

}  // namespace cudacompat::format
