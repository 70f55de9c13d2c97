#include "cli/toolkit/isa_floor.hpp"

#include <cudacompat/rules.hpp>

#include "cli/toolkit/under_gated.hpp"
#include "common/text.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/lexer.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::cli {
namespace {

constexpr auto npos = std::string_view::npos;

ptx_version next_isa(ptx_version isa) {
  for (const driver_release& release : driver_table) {
    if (release.ptx > isa) return release.ptx;
  }
  return {isa.major, isa.minor + 1};
}

bool is_instance(std::string_view instruction, const under_gated_feature& feature) {
  if (!starts_with(instruction, feature.opcode) || instruction.find('.') != feature.opcode.size()) {
    return false;
  }
  const std::vector<std::string_view> has = split(instruction, ".");
  auto at = has.begin();
  for (const std::string_view modifier : split(feature.modifiers, ".")) {
    at = std::find(at, has.end(), modifier);
    if (at == has.end()) return false;
    ++at;
  }
  return true;
}

void raise_for_under_gated(std::string_view ptx, isa_floor& floor) {
  format::ptx_lexer lexer(ptx);
  for (std::string_view token; !(token = lexer.next()).empty();) {
    if (token.front() < 'a' || token.size() < 4) continue;
    for (const under_gated_feature& feature : under_gated_features) {
      if (feature.needs > floor.isa && is_instance(token, feature)) {
        floor = {feature.needs, std::string(token), std::string(token)};
      }
    }
  }
}

/// One line of ptxas: "part.ptx, line 4; error : Feature 'bmsk' requires PTX ISA .version 7.6 or
/// later".
struct complaint {
  complaint(std::string_view message, const std::vector<std::string_view>& lines) {
    std::string_view number = text_after(message, "line ");
    const auto index = static_cast<std::size_t>(take_number(number) - 1);
    if (index < lines.size()) code = trim(lines[index]);
    const std::size_t open = message.find('\'');
    const std::size_t close = message.rfind('\'');
    const std::size_t verb = message.find(" require");
    const std::size_t start = open < close ? open + 1 : message.find(": ") + 2;
    feature = trim(message.substr(start, (open < close ? close : verb) - start));
    if (verb != npos) needs = version_after<ptx_version>(message.substr(verb), ".version ");
  }

  std::string_view opcode() const {
    format::ptx_lexer lexer(code);
    std::string_view token = lexer.next();
    while (token == "@" || token == "!" || token == "{" || starts_with(token, "%"))
      token = lexer.next();
    return token;
  }

  std::string_view code;
  std::string_view feature;
  ptx_version needs;
};

void learn_from(std::string_view log, std::string_view ptx, isa_floor& floor) {
  std::vector<std::string_view> lines;
  while (!ptx.empty()) lines.push_back(take_line(ptx));
  const isa_floor before = floor;
  std::optional<complaint> first;
  for (const std::string_view message : split(log, "\n")) {
    if (!contains(message, "error") && !contains(message, "fatal")) continue;
    const complaint found(message, lines);
    if (!first) first = found;
    if (found.opcode() == ".pragma") {
      if (std::count(floor.hints.begin(), floor.hints.end(), found.feature) == 0)
        floor.hints.emplace_back(found.feature);
    } else if (found.needs > floor.isa) {
      floor.isa = found.needs;
      floor.feature = found.feature;
      floor.evidence = found.opcode();
    }
  }
  if (floor.isa != before.isa) {
    floor.hints.clear();  // Under the higher version they may be allowed.
  } else if (floor.hints == before.hints) {
    floor = {next_isa(floor.isa), std::string(first ? first->feature : ""),
             std::string(first ? first->opcode() : "")};
  }
}

/// Raises the floor until this ptxas takes the code. False if it does not up to `ceiling`.
bool settle(std::string_view ptx, architecture target, const toolkit& tools, ptx_version ceiling,
            isa_floor& floor) {
  while (floor.isa <= ceiling) {
    const std::string lowered = floor.apply_to(ptx);
    const std::optional<std::string> log = tools.check(lowered, target);
    if (!log) return true;
    learn_from(*log, lowered, floor);
  }
  return false;
}

}  // namespace

std::string isa_floor::apply_to(std::string_view ptx) const {
  std::string lowered = format::with_isa(ptx, isa);
  for (const std::string& hint : hints) lowered = format::without_hint(lowered, hint);
  return lowered;
}

std::string complaints_about(std::string_view ptx, const toolkit& tools) {
  const image code = format::describe_ptx(ptx);
  std::string log = tools.check(ptx, code.target).value_or("");
  for (int number = 1; !ptx.empty(); ++number) {
    isa_floor floor{code.isa};
    raise_for_under_gated(take_line(ptx), floor);
    if (floor.isa > code.isa)
      log += cat("input, line ", number, "; error : Feature '", floor.feature,
                 "' requires PTX ISA .version ", floor.isa, " or later\n");
  }
  return log;
}

std::optional<isa_floor> find_isa_floor(std::string_view ptx,
                                        const std::vector<toolkit>& toolkits) {
  const image code = format::describe_ptx(ptx);
  isa_floor floor{model_of(code.target.sm) != nullptr ? first_ptx(code.target) : code.isa};
  raise_for_under_gated(ptx, floor);
  floor.isa = std::min(floor.isa, code.isa);
  if (toolkits.empty() || !settle(ptx, code.target, toolkits.front(), code.isa, floor))
    return std::nullopt;
  floor.verified_by = toolkits.front().version;

  for (auto older = toolkits.begin() + 1; older != toolkits.end(); ++older) {
    const ptx_version ceiling = std::min(release_of(older->version).ptx, code.isa);
    isa_floor checked = floor;
    if (floor.isa > ceiling) break;
    if (settle(ptx, code.target, *older, ceiling, checked)) {
      checked.verified_by = older->version;
    } else if (ceiling == code.isa) {
      continue;  // It does not read the original either, so it says nothing about the stamp.
    }
    checked.isa = std::min(checked.isa, code.isa);
    if (!checked.verified_by.known()) checked.verified_by = floor.verified_by;
    floor = std::move(checked);
  }
  return floor;
}

}  // namespace cudacompat::cli
