#include "format/ptx/grid_constant.hpp"

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "format/base/limits.hpp"
#include "format/image/parameters.hpp"
#include "format/ptx/draft.hpp"
#include "format/ptx/graph.hpp"
#include "format/ptx/text_edits.hpp"

namespace cudacompat::format {
namespace {

using names = std::vector<std::string_view>;

bool has_name(const ptx_instruction::operand& operand, std::string_view name) {
  return std::ranges::find(operand.names, name) != operand.names.end();
}

bool takes_parameter_address(const ptx_instruction& each) {
  return each.opcode == "cvta.param.u64" && each.operands.size() == 2;
}

enum class fate { is_only_read, is_stored, may_be_told_apart };

/// The worst that may become of the pointers in these registers, within one function.
fate follow(const function_body& body, names pending) {
  fate worst = fate::is_only_read;
  for (std::set<std::string_view> seen; !pending.empty();) {
    const std::string_view pointer = pending.back();
    pending.pop_back();
    if (!seen.insert(pointer).second) continue;
    for (const std::size_t index : body.mentions_of(pointer)) {
      const ptx_instruction& user = body.instructions()[index];
      const std::string_view operation = user.operation();
      for (std::size_t i = 0; i < user.operands.size(); ++i) {
        const bool is_address = user.operands[i].text.front() == '[';
        if (!has_name(user.operands[i], pointer) || (i == 0 && !is_address)) continue;
        if (operation == "isspacep" ||
            ((is_address || operation == "cvta") && user.has_modifier(".global")))
          return fate::may_be_told_apart;
        if (std::string_view(" mov add sub mad and or selp shfl ")
                .contains(cat(' ', operation, ' '))) {
          pending.insert(pending.end(), user.operands[0].names.begin(),
                         user.operands[0].names.end());
        } else if (!is_address && std::string_view(" st atom call cvt shr bfe xor prmt ")
                                      .contains(cat(' ', operation, ' '))) {
          worst = fate::is_stored;
        }
      }
    }
  }
  return worst;
}

/// Where a pointer that was stored, taken apart or passed to a function may come back.
names loaded_pointers(const function_body& body, bool is_kernel) {
  names found;
  for (const ptx_instruction& each : body.instructions()) {
    if (each.operands.size() < 2 || !each.opcode.ends_with("64") || each.has_modifier(".f64"))
      continue;
    const bool joins_halves = each.operation() == "bfi" || each.operation() == "or" ||
                              (each.operation() == "mov" && each.operands[1].text.starts_with("{"));
    if (each.operation() != "ld" && each.operation() != "atom" && !joins_halves) continue;
    const names& source = each.operands[1].names;
    const bool is_from_host = is_kernel && each.has_modifier(".param") && !source.empty() &&
                              !source.front().starts_with("retval");
    if (!is_from_host)
      found.insert(found.end(), each.operands[0].names.begin(), each.operands[0].names.end());
  }
  return found;
}

bool could_tell_a_copy(const ptx_graph& graph, std::size_t kernel, const function_body& body) {
  names pointers;
  for (const ptx_instruction& each : body.instructions()) {
    if (takes_parameter_address(each)) pointers.push_back(each.operands[0].text);
  }
  if (const fate found = follow(body, pointers); found != fate::is_stored)
    return found == fate::may_be_told_apart;

  for (const std::size_t index : graph.reached_from(kernel)) {
    const ptx_node& node = graph.nodes[index];
    if (!node.definition.is_code() || node.definition.name == "vprintf" ||
        node.definition.name == "__assertfail")
      continue;
    const function_body reached(node.definition.text);
    if (!node.definition.defines || node.handles_function_pointers ||
        follow(reached, loaded_pointers(reached, index == kernel)) == fate::may_be_told_apart)
      return true;
  }
  return false;
}

/// The copy lies as the parameters do, so one distance leads from any of them to its copy.
constexpr std::string_view distance = "%cudacompat_to_copy";

/// Empty if the kernel's head is not understood.
std::string prologue_of(const function_body& body) {
  const ptx_instruction& head = body.instructions().front();
  const std::vector<detail::parameter> parameters =
      decode_parameters(read_ptx_parameters(head.text));
  if (head.operands.empty() || !head.text.ends_with("{")) return {};
  const names& declared = head.operands.front().names;  // The kernel's own is the first.
  if (parameters.empty() || declared.size() != parameters.size() + 1) return {};

  const auto takes_address = [&](std::size_t index) {
    return index != 0 && body.instructions()[index].operation() != "ld";
  };
  std::string copies;
  std::size_t most_aligned = 0;
  std::uint64_t end = 0;
  std::uint64_t size = 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const detail::parameter& each = parameters[i];
    if (each.alignment > parameters[most_aligned].alignment) most_aligned = i;
    end += std::uint64_t{each.size} + each.alignment;
    const std::vector<std::size_t>& mentions = body.mentions_of(declared[i + 1]);
    if (std::ranges::none_of(mentions, takes_address)) continue;
    if (end > max_parameters) return {};
    size = end;
    copies += cat("mov.u64 %cudacompat_at, ", declared[i + 1], "; add.u64 %cudacompat_at, ",
                  "%cudacompat_at, ", distance, "; ");
    for (std::uint32_t at = 0, step = std::clamp(each.alignment, 1U, 8U); at < each.size;
         at += step) {
      while (at + step > each.size) step /= 2;
      copies += cat("ld.param.b", step * 8, " %cudacompat_word, [", declared[i + 1], '+', at,
                    "]; st.local.b", step * 8, " [%cudacompat_at+", at, "], %cudacompat_word; ");
    }
  }
  // Neither the parameters nor the stack need start at more than a multiple of 16 bytes.
  const std::uint32_t alignment = std::max(parameters[most_aligned].alignment, 1U);
  const std::string_view at = "%cudacompat_at";
  return cat(" .local .align 8 .b8 cudacompat_copy[", size + alignment, "]; .reg .b64 ", distance,
             ", ", at, ", %cudacompat_word; mov.u64 ", distance, ", cudacompat_copy; mov.u64 ", at,
             ", ", declared[1], "; sub.u64 ", distance, ", ", distance, ", ", at, "; mov.u64 ", at,
             ", ", declared[most_aligned + 1], "; add.u64 ", at, ", ", at, ", ", distance,
             "; neg.s64 ", at, ", ", at, "; and.b64 ", at, ", ", at, ", ", alignment - 1,
             "; add.u64 ", distance, ", ", distance, ", ", at, "; ", copies);
}

}  // namespace

std::string with_parameters_copied(std::string_view ptx) {
  const ptx_graph graph(ptx);
  text_edits edits(ptx);
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
    const ptx_statement& kernel = graph.nodes[node].definition;
    if (kernel.kind != ptx_statement::kernel || !kernel.text.contains("cvta.param")) continue;
    const function_body body(kernel.text);
    const std::string prologue = could_tell_a_copy(graph, node, body) ? "" : prologue_of(body);
    if (prologue.empty()) continue;
    const std::string_view head = body.instructions().front().text;
    edits.insert(head.data() + head.size(), prologue);
    for (const ptx_instruction& each : body.instructions()) {
      if (!takes_parameter_address(each)) continue;
      const draft::predicate_names none;
      draft it(each, none);
      it.become(cat("mov.u64 #d0, #1; add.u64 #d0, #d0, ", distance, "; cvta.local.u64 #0, #d0;"));
      edits.replace(each.text, it.text());
    }
  }
  return edits.result();
}

}  // namespace cudacompat::format
