#include "format/ptx/draft.hpp"

#include "common/text.hpp"

namespace cudacompat::format {
namespace {

/// "shared" is not all of "shared::cta".
std::size_t find_whole(std::string_view opcode, std::string_view modifiers) {
  return cat(opcode, '.').find(cat(modifiers, '.'));
}

}  // namespace

draft::draft(const ptx_instruction& original, const predicate_names& predicates)
    : opcode(original.opcode), original_(original), predicates_(predicates) {
  for (const ptx_instruction::operand& each : original.operands) operands.emplace_back(each.text);
}

bool draft::has(std::string_view modifiers) const {
  return find_whole(opcode, modifiers) != std::string::npos;
}

bool draft::replace(std::string_view modifiers, std::string_view with) {
  const std::size_t at = find_whole(opcode, modifiers);
  if (at != std::string::npos) opcode.replace(at, modifiers.size(), with);
  return at != std::string::npos;
}

void draft::remove_all(std::string_view start) {
  for (std::size_t at = 0; (at = opcode.find(start)) != std::string::npos;)
    opcode.erase(at, opcode.find('.', at + 1) - at);
}

bool draft::is_predicate(std::string_view operand) const {
  const std::string_view stem = operand.substr(0, operand.find_last_not_of("0123456789") + 1);
  return predicates_.count(operand) + predicates_.contains(stem);
}

void draft::prepend(std::string_view steps) {
  for (std::string_view step : split(steps, ";")) {
    steps_ += original_.guard();
    for (step = trim(step); !step.empty(); step.remove_prefix(1)) {
      if (step.front() != '#' || step.size() < 2 || !is_digit(step[1])) {
        steps_ += step.front();
        continue;
      }
      step.remove_prefix(1);
      // One that is missing makes a step that the JIT refuses, as it would the instruction.
      const auto index = static_cast<std::size_t>(step.front() - '0');
      if (index < operands.size()) steps_ += operands[index];
    }
    steps_ += "; ";
  }
}

void draft::become(std::string_view steps) {
  prepend(steps);
  opcode.clear();
}

bool draft::is_changed() const { return opcode != original_.opcode || !steps_.empty(); }

std::string draft::text() const {
  std::string all = steps_;
  if (!opcode.empty()) all += cat(original_.guard(), opcode, ' ', join(operands, ", "), "; ");
  if (!all.contains("#")) return std::string(trim(all));
  std::string scope = "{ ";
  for (const std::string_view kind : {"#r.b32", "#h.b16", "#d.b64", "#p.pred"}) {
    if (all.contains(kind.substr(0, 2)))
      scope += cat(".reg ", kind.substr(2), " %cudacompat_", kind[1], "<8>; ");
  }
  for (const char letter : all) scope += letter == '#' ? "%cudacompat_" : cat(letter);
  return scope + '}';
}

}  // namespace cudacompat::format
