#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "format/ptx/function_body.hpp"

namespace cudacompat::format {

/// An instruction while it is being rewritten. In an operand or a step, `#r0` to `#r7` are spare
/// 32-bit registers; `#h`, `#d` and `#p` give 16 bits, 64 bits and predicates.
class draft {
 public:
  /// The registers that were last declared as predicates. "%p" stands for those of "%p<5>" too.
  using predicate_names = std::set<std::string_view>;

  /// Both must outlive it.
  draft(const ptx_instruction& original, const predicate_names& predicates);

  /// Whether the opcode has these modifiers, whole and in a row: ".f32.bf16".
  bool has(std::string_view modifiers) const;
  /// False if it lacks them.
  bool replace(std::string_view modifiers, std::string_view with = {});
  /// Removes every modifier that starts so.
  void remove_all(std::string_view start);
  bool is_predicate(std::string_view operand) const;

  /// Runs these before the instruction, under its guard. Each ends with a semicolon, and `#0` to
  /// `#9` stand for the operands.
  void prepend(std::string_view steps);
  /// Runs these in its place. No step but the last may write a predicate of the program's, which
  /// could be the guard.
  void become(std::string_view steps);

  bool is_changed() const;
  /// On one line, with a scope of its own if it needs one.
  std::string text() const;

  std::string opcode;  ///< Empty once it has become something else.
  std::vector<std::string> operands;

 private:
  const ptx_instruction& original_;
  const predicate_names& predicates_;
  std::string steps_;
};

}  // namespace cudacompat::format
