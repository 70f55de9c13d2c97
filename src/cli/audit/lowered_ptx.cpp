#include "cli/audit/lowered_ptx.hpp"

#include <algorithm>
#include <numeric>

#include "cli/toolkit/isa_floor.hpp"
#include "common/text.hpp"
#include "format/ptx/blame.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/jit_options.hpp"
#include "format/ptx/needs.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::cli {
lowered_ptx::lowered_ptx(const std::vector<const format::fatbin_entry*>& entries, bool is_complete,
                         const std::vector<toolkit>& toolkits)
    : toolkits_(toolkits), as_built_(entries.front()->code.isa) {
  std::map<std::string, bool> is_defined;
  for (const format::fatbin_entry* entry : entries) {
    unit& added =
        units_.emplace_back(unit{format::without_line_info(format::clean_ptx(entry->unpack()))});
    const format::jit_options jit = format::jit_options_in(entry->ptxas_options());
    added.recent_option = format::recent_option_in(jit.others);
    if (const auto found = find_isa_floor(added.text, toolkits, {jit.others, true}))
      added.floor = found->isa;
    for (const format::ptx_statement& each : format::read_ptx_statements(added.text)) {
      if (each.kind == format::ptx_statement::function)
        is_defined[std::string(each.name)] |= each.defines || format::supplied_since(each.name);
    }
  }
  for (const auto& [function, defined] : is_defined) {
    if (!defined && is_complete)
      unresolved_ += cat("error : it calls '", function,
                         "', which only a driver as new as the toolkit is known to supply\n");
  }
}

auto lowered_ptx::lost_under(ptx_version isa) -> const lost_kernels* {
  if (!std::ranges::all_of(units_, [](const unit& each) { return each.floor.has_value(); }))
    return nullptr;
  const auto [place, is_new] = by_isa_.try_emplace(isa);
  if (is_new) place->second = find_lost(isa);
  return &place->second;
}

ptx_version lowered_ptx::floor_of_all() const {
  ptx_version highest = unresolved_.empty() ? ptx_version{} : as_built_;
  for (const unit& each : units_) highest = std::max(highest, *each.floor);
  return highest;
}

auto lowered_ptx::find_lost(ptx_version isa) const -> lost_kernels {
  const auto is_above = [&](const unit& each) { return *each.floor > isa; };
  if (unresolved_.empty() && std::ranges::none_of(units_, is_above)) return {};
  format::blamed_code removed;
  std::vector<std::string> texts;
  for (const unit& each : units_) {
    std::string& text = texts.emplace_back(format::lower(each.text, isa));
    if (!each.recent_option.empty() && is_above(each)) {
      for (const std::string_view kernel : format::read_ptx_kernels(text))
        removed.emplace(kernel,
                        cat("an older JIT may not know the ptxas option ", each.recent_option));
    }
    for (std::string log;
         is_above(each) && !(log = complaints_about(text, toolkits_.front())).empty();) {
      if (format::remove_blamed(text, log, removed)) continue;
      for (const std::string_view kernel : format::read_ptx_kernels(text))
        removed.emplace(kernel, trim(text_after(split(log, "\n").front(), " : ")));
      break;
    }
  }
  std::vector<std::string*> sources(texts.size());
  std::iota(sources.begin(), sources.end(), texts.data());
  format::spread_blame(sources, unresolved_, removed);
  lost_kernels lost;
  for (const unit& each : units_) {
    for (const std::string_view kernel : format::read_ptx_kernels(each.text)) {
      if (const auto found = removed.find(kernel); found != removed.end())
        lost[found->second].emplace(kernel);
    }
  }
  return lost;
}

}  // namespace cudacompat::cli
