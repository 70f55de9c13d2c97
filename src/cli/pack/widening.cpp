#include "cli/pack/widening.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "cli/console.hpp"
#include "cli/in_parallel.hpp"
#include "cli/toolkit/isa_floor.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/imports.hpp"
#include "format/ptx/rewrites.hpp"

namespace cudacompat::cli {
namespace {

using format::build;
using format::part;

/// Cuts a part anew, and keeps what its text cannot tell.
std::vector<part> cut(const part& whole, std::string_view text, format::grain size) {
  std::map<std::string_view, const format::kernel_symbol*> kernels;
  std::map<std::string_view, std::string_view> variable_names;
  std::vector<format::variable_symbol> imports;
  for (const format::kernel_symbol& each : whole.symbols.kernels) kernels[each.symbol] = &each;
  for (const format::variable_symbol& each : whole.symbols.variables) {
    variable_names[each.symbol] = each.name;
    if (each.is_imported) imports.push_back(each);
  }
  std::vector<part> pieces = format::build_from_ptx(text, {{}, size}).parts;
  for (part& piece : pieces) {
    piece.jit = whole.jit;
    for (format::kernel_symbol& each : piece.symbols.kernels) each = *kernels.at(each.symbol);
    std::vector<format::variable_symbol>& variables = piece.symbols.variables;
    for (format::variable_symbol& each : variables) each.name = variable_names.at(each.symbol);
    if (piece.bytes.contains(format::imported_addresses))
      variables.insert(variables.end(), imports.begin(), imports.end());
  }
  return pieces;
}

std::optional<isa_floor> floor_of(const part& piece, const std::vector<toolkit>& toolkits) {
  return find_isa_floor(piece.bytes, toolkits, {piece.jit.others});
}

/// PTX that needs rewrites keeps its text and its version, and only an old driver gets them.
void stamp(part& piece, const std::optional<isa_floor>& floor) {
  if (!floor) return;
  if (format::rewrite_for(piece.bytes, floor->isa) == piece.bytes || floor->isa > piece.isa)
    piece.bytes = format::with_isa(piece.bytes, floor->isa);
  piece.isa = floor->isa;
  piece.floor_feature = floor->feature;
  piece.verified_by = floor->verified_by;
}

/// The sources are linked as a whole, so the highest floor is that of all. Their text stays.
part widen_linked(part whole, const std::vector<toolkit>& toolkits) {
  isa_floor highest;
  for (const std::string_view source : split(whole.bytes, format::between_linked_sources)) {
    const std::optional<isa_floor> floor =
        find_isa_floor(format::without_line_info(source), toolkits, {whole.jit.others, true});
    if (!floor) return whole;
    if (floor->isa > highest.isa) highest = *floor;
  }
  whole.isa = highest.isa;
  whole.floor_feature = highest.feature;
  whole.verified_by = highest.verified_by;
  return whole;
}

/// A kernel that needs a new feature is parted from its neighbours, so as not to hold them back.
std::vector<part> widen_part(part piece, const std::vector<toolkit>& toolkits) {
  if (piece.is_relocatable) return {widen_linked(std::move(piece), toolkits)};
  const std::optional<isa_floor> floor = floor_of(piece, toolkits);
  if (floor && !floor->feature.empty() && piece.symbols.kernels.size() > 1) {
    std::vector<part> singles = cut(piece, piece.bytes, format::grain::kernel);
    bool is_any_lower = false;
    for (part& single : singles) {
      stamp(single, singles.size() > 1 ? floor_of(single, toolkits) : floor);
      is_any_lower |= !single.symbols.kernels.empty() && single.isa < floor->isa;
    }
    if (is_any_lower) return singles;
  }
  stamp(piece, floor);
  return {std::move(piece)};
}

build without_line_info(const build& original) {
  build copy = original;
  copy.parts.clear();
  for (const part& piece : original.parts) {
    const std::string text = format::without_line_info(piece.bytes);
    if (piece.debug) {  // It has been kept whole until now.
      for (part& each : cut(piece, text, format::grain::for_jit))
        copy.parts.push_back(std::move(each));
    } else {
      copy.parts.push_back(piece);
      copy.parts.back().bytes = text;
      copy.parts.back().line_info = false;
    }
  }
  return copy;
}

bool needs_widening(const build& each) {
  return each.code.kind == code_kind::ptx && !each.code.widened;
}

}  // namespace

void widen_builds(std::vector<build>& builds, const project& work) {
  if (work.toolkits.empty()) return;
  for (std::size_t i = 0, count = builds.size(); i < count; ++i) {
    const auto has_line_info = [](const part& piece) {
      return piece.line_info && !piece.is_relocatable;
    };
    if (needs_widening(builds[i]) &&
        std::any_of(builds[i].parts.begin(), builds[i].parts.end(), has_line_info)) {
      builds.push_back(without_line_info(builds[i]));
      builds[i].code.widened = true;
    }
  }

  struct task {
    build* owner;
    std::vector<part> parts;
  };
  std::vector<task> tasks;
  for (build& each : builds) {
    if (!needs_widening(each)) continue;
    for (part& piece : std::exchange(each.parts, {})) tasks.push_back({&each, {std::move(piece)}});
    each.code.widened = true;
  }
  in_parallel("widening", tasks.size(), work.jobs, [&](std::size_t i) {
    tasks[i].parts = widen_part(std::move(tasks[i].parts.front()), work.toolkits);
  });
  for (task& done : tasks) {
    for (part& piece : done.parts) {
      done.owner->code.widened &= piece.verified_by.known();
      done.owner->parts.push_back(std::move(piece));
    }
  }
}

}  // namespace cudacompat::cli
