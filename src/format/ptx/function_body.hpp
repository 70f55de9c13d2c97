#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "format/ptx/lexer.hpp"

namespace cudacompat::format {

/// An instruction, or a declaration inside a function. All views point into the module.
struct ptx_instruction {
  struct operand {
    std::string_view text;
    std::vector<std::string_view> names = {};  ///< The registers and symbols in it.

    bool is_name() const { return names.size() == 1 && names.front() == text; }
    /// As "[v]" or "[%rd1+8]".
    bool is_address() const { return names.size() == 1 && text.front() == '['; }
  };

  std::string_view text;    ///< From its predicate to its semicolon.
  std::string_view opcode;  ///< With its modifiers: "ld.const.u32".
  std::vector<operand> operands = {};

  /// "ld" for "ld.const.u32"; empty for a declaration.
  std::string_view operation() const { return opcode.substr(0, opcode.find('.')); }
  bool has_modifier(std::string_view modifier) const;
  /// "@!p ", or empty.
  std::string_view guard() const {
    return text.substr(0, static_cast<std::size_t>(opcode.data() - text.data()));
  }
};

/// Reads on from `first`, which the lexer has just given, to the semicolon.
ptx_instruction read_instruction(std::string_view first, ptx_lexer& lexer);

/// The instructions of a kernel or function. Its head stands first, as a declaration.
class function_body {
 public:
  explicit function_body(std::string_view definition);

  const std::vector<ptx_instruction>& instructions() const { return instructions_; }
  /// The instructions that have `name` in an operand, in order.
  const std::vector<std::size_t>& mentions_of(std::string_view name) const;

 private:
  std::vector<ptx_instruction> instructions_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> mentions_;
  std::vector<std::size_t> no_mentions_;
};

/// The identifier in a token that may name something, as "v" or "v.x" do; else empty.
std::string_view name_in(std::string_view token);

}  // namespace cudacompat::format
