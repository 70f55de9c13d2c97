#include "format/ptx/address_flow.hpp"

#include <algorithm>
#include <set>

#include "common/text.hpp"

namespace cudacompat::format {
namespace {

bool is_64_bit(const ptx_instruction& instruction) { return instruction.opcode.ends_with("64"); }

/// Some symbols, and the registers that hold one of their addresses plus an offset.
class derived_addresses {
 public:
  derived_addresses(const function_body& body, std::vector<std::string_view> pending)
      : names_(pending.begin(), pending.end()) {
    while (!pending.empty()) {
      const std::string_view name = pending.back();
      pending.pop_back();
      for (const std::size_t index : body.mentions_of(name)) {
        const ptx_instruction& instruction = body.instructions()[index];
        mentions.insert(index);
        if (passes_on(instruction) && names_.insert(instruction.operands[0].text).second)
          pending.push_back(instruction.operands[0].text);
      }
    }
  }

  /// A bit for each operand that names one of them.
  unsigned places_in(const ptx_instruction& instruction) const {
    unsigned places = 0;
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      for (const std::string_view name : instruction.operands[i].names) {
        if (names_.contains(name)) places |= 1U << std::min<std::size_t>(i, 31);
      }
    }
    return places;
  }

  /// Whether its result is one of the addresses, whichever way it goes.
  bool passes_on(const ptx_instruction& instruction) const {
    if (!is_64_bit(instruction) && !instruction.opcode.starts_with("mad.wide")) return false;
    for (const ptx_instruction::operand& operand : instruction.operands) {
      if (!operand.names.empty() && !operand.is_name()) return false;
    }
    const std::string_view operation = instruction.operation();
    const unsigned sources = places_in(instruction) >> 1;
    if (operation == "add") return sources == 0b01 || sources == 0b10;
    if (operation == "selp") return sources == 0b11;
    if (operation == "mad") return sources == 0b100;
    return sources == 0b01 && (operation == "mov" || operation == "sub" ||
                               instruction.opcode.starts_with("cvta.global."));
  }

  /// Whether it loads from one of the addresses, and does nothing else with them.
  bool is_loaded_by(const ptx_instruction& instruction) const {
    return instruction.operation() == "ld" && places_in(instruction) == 0b10 &&
           instruction.operands[1].is_address();
  }

  std::set<std::size_t> mentions;  ///< The instructions that name any of them.

 private:
  std::set<std::string_view> names_;
};

/// Whether this instruction stores an argument of a call that only prints it.
bool is_printed_argument(const std::vector<ptx_instruction>& instructions, std::size_t index) {
  const ptx_instruction& store = instructions[index];
  if (!store.opcode.starts_with("st.param.") || store.operands.empty() ||
      !store.operands[0].text.starts_with("[param")) {
    return false;
  }
  while (index < instructions.size() && instructions[index].operation() != "call") ++index;
  if (index == instructions.size()) return false;
  const auto& operands = instructions[index].operands;
  return std::ranges::any_of(operands, [](const ptx_instruction::operand& each) {
    return each.text == "vprintf" || each.text == "__assertfail";
  });
}

}  // namespace

bool only_prints(const function_body& body, std::string_view literal) {
  const derived_addresses addresses(body, {literal});
  return std::ranges::all_of(addresses.mentions, [&](std::size_t index) {
    const ptx_instruction& instruction = body.instructions()[index];
    return addresses.passes_on(instruction) || addresses.is_loaded_by(instruction) ||
           is_printed_argument(body.instructions(), index);
  });
}

std::optional<std::vector<std::size_t>> accesses_to_constants(
    const function_body& body, const std::vector<std::string_view>& constants) {
  const derived_addresses offsets(body, constants);
  std::vector<std::size_t> accesses;
  for (const std::size_t index : offsets.mentions) {
    const ptx_instruction& instruction = body.instructions()[index];
    const bool reads = offsets.is_loaded_by(instruction) && instruction.has_modifier(".const");
    const bool converts =
        instruction.opcode == "cvta.const.u64" && offsets.places_in(instruction) == 0b10;
    if (reads || converts) {
      accesses.push_back(index);
    } else if (!offsets.passes_on(instruction) && instruction.opcode != ".reg") {
      return std::nullopt;
    }
  }
  return accesses;
}

bool could_be_register(const function_body& body, std::string_view variable) {
  for (const std::size_t index : body.mentions_of(variable)) {
    const ptx_instruction& instruction = body.instructions()[index];
    const std::string_view operation = instruction.operation();
    const bool takes_address =
        (operation == "mov" || operation == "cvta") && is_64_bit(instruction);
    for (const ptx_instruction::operand& operand : instruction.operands) {
      if (std::ranges::count(operand.names, variable) == 0) continue;
      if (operation.empty() || !(takes_address ? operand.is_name() : operand.is_address()))
        return false;
    }
  }
  return true;
}

}  // namespace cudacompat::format
