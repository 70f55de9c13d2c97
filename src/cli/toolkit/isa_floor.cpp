#include "cli/toolkit/isa_floor.hpp"

#include <cudacompat/rules.hpp>

#include "cli/toolkit/condensed_ptx.hpp"
#include "common/text.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/needs.hpp"
#include "format/ptx/reader.hpp"
#include "format/ptx/rewrites.hpp"

namespace cudacompat::cli {
namespace {

constexpr auto npos = std::string_view::npos;

ptx_version next_isa(ptx_version isa) {
  for (const driver_release& release : driver_table) {
    if (release.ptx > isa) return release.ptx;
  }
  return {isa.major, isa.minor + 1};
}

/// One line of ptxas: "part.ptx, line 4; error : Feature 'alloca' requires PTX ISA .version 7.3 or
/// later".
struct complaint {
  explicit complaint(std::string_view message) {
    const std::size_t open = message.find('\'');
    const std::size_t close = message.rfind('\'');
    const std::size_t verb = message.find(" require");
    const std::size_t start = open < close ? open + 1 : message.find(": ") + 2;
    feature = trim(message.substr(start, (open < close ? close : verb) - start));
    if (verb != npos) needs = version_after<ptx_version>(message.substr(verb), ".version ");
  }

  std::string_view feature;
  ptx_version needs;
};

/// The least that might silence this log, which is about PTX of the ISA `refused`.
isa_floor floor_after(std::string_view log, ptx_version refused) {
  isa_floor raised{next_isa(refused)};
  for (const std::string_view message : split(log, "\n")) {
    if (!message.contains("error") && !message.contains("fatal")) continue;
    const complaint found(message);
    if (raised.feature.empty() || found.needs > raised.isa)
      raised = {std::max(found.needs, raised.isa), std::string(found.feature)};
  }
  return raised;
}

/// Raises the floor until this ptxas takes the code. False if it does not up to `ceiling`.
bool settle(std::string_view ptx, const ptx_use& use, const toolkit& tools, ptx_version ceiling,
            isa_floor& floor) {
  while (floor.isa <= ceiling) {
    const std::string log =
        complaints_about(minified(distinct_instructions(use.lower(ptx, floor.isa))), tools);
    if (log.empty()) return true;
    floor = floor_after(log, floor.isa);
  }
  return false;
}

bool reads_target(const toolkit& tools, architecture target) {
  return !tools.check(cat(".version ", first_ptx(target), "\n.target ", target, '\n'), target);
}

}  // namespace

std::string ptx_use::lower(std::string_view ptx, ptx_version isa) const {
  return format::with_isa(format::rewrite_for(ptx, std::max(isa, least_rewritten)), isa);
}

std::string complaints_about(std::string_view ptx, const toolkit& tools) {
  return tools.check(ptx, format::describe_ptx(ptx).target).value_or("") +
         format::complaints_beyond_version(ptx);
}

std::optional<isa_floor> find_isa_floor(std::string_view ptx, const std::vector<toolkit>& toolkits,
                                        const ptx_use& use) {
  if (toolkits.empty()) return std::nullopt;
  const image code = format::describe_ptx(ptx);
  const std::string sample = format::rewrites_look_at_bodies(ptx) ? "" : distinct_instructions(ptx);
  if (!sample.empty()) ptx = sample;
  const ptx_version own = format::isa_as_compiled(code);
  isa_floor floor{model_of(code.target.sm) != nullptr ? first_ptx(code.target) : code.isa};
  floor.isa = std::min(floor.isa, code.isa);
  if (const format::driver_need need = format::unproven_need(ptx, use.ptxas_options, use.is_linked);
      need.isa.known())
    floor = {need.isa, need.feature};
  // PTX that was stamped lower than it can be is raised again.
  const ptx_version highest = std::max(own, release_of(toolkits.front().version).ptx);
  if (!settle(ptx, use, toolkits.front(), highest, floor)) return std::nullopt;
  floor.verified_by = toolkits.front().version;

  for (auto older = toolkits.begin() + 1; older != toolkits.end(); ++older) {
    const ptx_version ceiling = std::min(release_of(older->version).ptx, own);
    isa_floor checked = floor;
    if (floor.isa > ceiling) break;
    if (settle(ptx, use, *older, ceiling, checked)) {
      checked.verified_by = older->version;
    } else if (ceiling == own || !reads_target(*older, code.target)) {
      continue;  // It does not read the original either, so it says nothing about the stamp.
    } else {
      checked.isa = std::min(checked.isa, own);
      checked.verified_by = floor.verified_by;
    }
    floor = std::move(checked);
  }
  floor.needs_rewrites = use.lower(ptx, floor.isa) != format::with_isa(ptx, floor.isa);
  return floor;
}

}  // namespace cudacompat::cli
