#include "format/ptx/needs.hpp"

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "format/image/parameters.hpp"
#include "format/ptx/jit_options.hpp"
#include "format/ptx/lexer.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::format {
namespace {

/// Today's ptxas takes these conversions from ISA 7.0 or 7.1 on, and the JITs only from 7.8 on.
bool is_late_bfloat_conversion(std::string_view opcode) {
  return opcode.contains(".f32.bf16") ||
         (opcode.contains(".bf16") &&
          (opcode.contains(".rm.") || opcode.contains(".rp.") || opcode.contains(".ftz.")));
}

// tests/matrix/instructions.txt finds these, by running the ISA through the real old JITs.
ptx_version real_floor_of(std::string_view opcode) {
  if (opcode.starts_with("fence.") && !opcode.contains(".mbarrier_init") &&
      !opcode.contains(".tensormap") &&
      (opcode.contains(".acquire") || opcode.contains(".release")))
    return {8, 6};
  if (opcode == ".unified") return {8, 0};
  if (opcode.starts_with("cvt.") && is_late_bfloat_conversion(opcode)) return {7, 8};
  if (opcode.starts_with("cp.") && opcode.contains(".shared::cta")) return {7, 8};
  return {};
}

/// As "0xFF00(1234)", where an address would be "0xFF00(x)".
bool masks_an_integer(std::string_view token, ptx_lexer lexer) {
  if (!token.starts_with("0x") || lexer.next() != "(") return false;
  const std::string_view operand = lexer.next();
  return operand.empty() || !is_word(operand.front()) || is_digit(operand.front());
}

}  // namespace

std::vector<ptx_need> needs_beyond_version(std::string_view ptx) {
  const ptx_version version = describe_ptx(ptx).isa;
  std::vector<ptx_need> needs;
  const auto add = [&](driver_need need, std::string_view place) {
    if (need.isa > version) needs.push_back({std::move(need), place});
  };
  for (const ptx_statement& each : read_ptx_statements(ptx)) {
    if (each.kind == ptx_statement::function && !each.defines)
      add(need_of_call(each.name), each.name);
    if (each.kind == ptx_statement::kernel)
      add(need_of_parameters(size_of_parameters(read_ptx_parameters(each.text))), each.text);
    ptx_lexer lexer(each.text);
    for (std::string_view token; !(token = lexer.next()).empty();) {
      if (each.is_data() && masks_an_integer(token, lexer)) add({{7, 3}, "mask()"}, token);
      if (const ptx_version floor = real_floor_of(token); floor.known())
        add({floor, std::string(token)}, token);
    }
  }
  return needs;
}

std::string complaints_beyond_version(std::string_view ptx) {
  std::string log;
  const char* counted = ptx.data();
  std::ptrdiff_t line = 1;
  for (const ptx_need& each : needs_beyond_version(ptx)) {
    line += std::count(counted, each.place.data(), '\n');
    counted = each.place.data();
    log += cat("input, line ", line, "; error : Feature '", each.feature,
               "' requires PTX ISA .version ", each.isa, " or later\n");
  }
  return log;
}

std::vector<std::string_view> unresolved_symbols(std::string_view ptx) {
  std::vector<std::string_view> declared;
  std::set<std::string_view> defined;
  for (const ptx_statement& each : read_ptx_statements(ptx)) {
    if (ptx_lexer lexer(each.text); lexer.next() == ".alias") defined.insert(lexer.next());
    if (!each.is_code() && !each.is_data()) continue;
    if (each.defines) defined.insert(each.name);
    if (!each.defines && !supplied_since(each.name)) declared.push_back(each.name);
  }
  const auto is_defined = [&](std::string_view name) { return defined.contains(name); };
  std::erase_if(declared, is_defined);
  return declared;
}

driver_need unproven_need(std::string_view ptx, std::string_view ptxas_options, bool is_linked) {
  const ptx_version own = isa_as_compiled(describe_ptx(ptx));
  if (const std::string_view option = recent_option_in(ptxas_options); !option.empty())
    return {own, cat("the ptxas option ", option)};
  for (const std::string_view symbol : unresolved_symbols(ptx)) {
    // The device runtime calls these, and no other input of a link has them.
    if (!is_linked || symbol.starts_with("__cuda_syscall") || symbol.starts_with("cnp"))
      return {own, std::string(symbol)};
  }
  return {};
}

}  // namespace cudacompat::format
