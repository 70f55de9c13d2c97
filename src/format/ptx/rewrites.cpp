#include "format/ptx/rewrites.hpp"

#include "common/text.hpp"
#include "format/ptx/grid_constant.hpp"
#include "format/ptx/group_scratch.hpp"
#include "format/ptx/lexer.hpp"
#include "format/ptx/text_edits.hpp"

namespace cudacompat::format {
namespace {

constexpr std::string_view parameter_address = "cvta.param";

/// "ld" for "ld.global.u32", and ".pragma" for itself, as a word in a list.
std::string spaced_operation(std::string_view opcode) {
  return cat(' ', opcode.substr(0, opcode.find('.', 1)), ' ');
}

/// A name has no dot, unless one letter follows it to pick an element of a vector.
bool may_be_opcode(std::string_view token) {
  return token == ".pragma" || token == ".noreturn" ||
         (token.size() > 3 && token.front() >= 'a' && token.find('.') < token.size() - 2);
}

void note_registers(std::string_view first, ptx_lexer& lexer, draft::predicate_names& predicates) {
  bool are_predicates = false;
  // A function's head declares them too, and has no semicolon.
  for (std::string_view token = first; !token.empty() && token != ";" && token != ")";
       token = lexer.next()) {
    are_predicates |= token.ends_with(".pred");
    if (name_in(token).empty()) continue;
    if (are_predicates) {
      predicates.insert(token);
    } else {
      predicates.erase(token);
    }
  }
}

std::string with_rewrites(std::string_view ptx, const std::vector<ptx_rewrite>& rewrites) {
  std::string operations;
  for (const ptx_rewrite& each : rewrites) operations += each.operations;
  text_edits edits(ptx);
  draft::predicate_names predicates;
  ptx_lexer lexer(ptx);
  for (std::string_view first; !(first = lexer.next()).empty();) {
    if (first == ".reg" || first.starts_with(".reg.")) note_registers(first, lexer, predicates);
    std::string_view opcode = first;
    if (first == "@") {
      ptx_lexer ahead = lexer;
      if (ahead.next() == "!") ahead.next();
      opcode = ahead.next();
    }
    if (!may_be_opcode(opcode)) continue;
    const std::string operation = spaced_operation(opcode);
    if (!operations.contains(operation)) continue;
    const ptx_instruction original =
        first == ".noreturn" ? ptx_instruction{first, first} : read_instruction(first, lexer);
    draft it(original, predicates);
    for (const ptx_rewrite& each : rewrites) {
      if (!it.opcode.empty() && each.operations.contains(operation)) each.apply(it);
    }
    if (it.is_changed()) edits.replace(original.text, it.text());
  }
  return edits.result();
}

}  // namespace

bool rewrites_look_at_bodies(std::string_view ptx) {
  return ptx.contains(parameter_address) || uses_group_scratch(ptx);
}

std::string rewrite_for(std::string_view ptx, ptx_version isa) {
  std::vector<ptx_rewrite> needed = ptx_rewrites();
  while (!needed.empty() && needed.back().since <= isa) needed.pop_back();
  std::string rewritten = with_rewrites(ptx, needed);
  if (isa < first_with_parameter_addresses && rewritten.contains(parameter_address))
    rewritten = with_parameters_copied(rewritten);
  if (isa < first_with_group_scratch && uses_group_scratch(rewritten))
    rewritten = with_own_group_scratch(rewritten);
  return rewritten;
}

}  // namespace cudacompat::format
