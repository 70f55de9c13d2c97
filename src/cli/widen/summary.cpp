#include "cli/widen/summary.hpp"

#include <cudacompat/driver_table.hpp>

#include <map>
#include <utility>

#include "cli/console.hpp"
#include "report/json.hpp"

namespace cudacompat::cli {
namespace {

std::string line_of(const ptx_outcome& each) {
  const auto with_driver = [](ptx_version isa) {
    return cat(isa, " (driver ", first_release_with(isa).branch, ")");
  };
  return cat(target_name(each.before), ": ISA ", with_driver(each.before.isa),
             each.after.isa != each.before.isa ? " to " + with_driver(each.after.isa) : "",
             each.note.empty() ? "" : ", ", each.note,
             each.after.codec != each.before.codec ? ", LZ4 in place of zstd" : "");
}

}  // namespace

std::size_t print_widening(const widen_arguments& arguments,
                           const std::vector<widened_file>& files) {
  load::json entries = load::json::array();
  std::map<std::pair<bool, std::string>, std::pair<std::size_t, std::set<std::string>>> lines;
  std::set<std::string> floors;
  std::size_t too_new = 0;
  for (const widened_file& file : files) {
    floors.insert(file.floors.begin(), file.floors.end());
    for (const ptx_outcome& each : file.outcomes) {
      entries.push_back({{"file", file.name},
                         {"target", target_name(each.before)},
                         {"from", to_string(each.before.isa)},
                         {"to", to_string(each.after.isa)},
                         {"too_new", each.is_too_new},
                         {"note", each.note}});
      auto& [count, names] = lines[{each.is_too_new, line_of(each)}];
      ++count;
      names.insert(utf8(utf8_path(file.name).filename()));
      too_new += each.is_too_new ? 1 : 0;
    }
  }
  if (arguments.json) {
    print_raw(load::dump({{"entries", std::move(entries)}, {"remaining_floors", floors}}));
    return too_new;
  }
  print({{arguments.output, colour::bold}, {lines.empty() ? ": no PTX to widen" : ""}});
  bool has_heading = false;
  for (const auto& [key, sum] : lines) {
    const auto& [count, names] = sum;
    if (key.first && !std::exchange(has_heading, true)) {
      print({{cat("  Still too new for driver ", arguments.min_driver.value_or(usual_min_driver),
                  ':'),
              colour::red}});
    }
    print(cat(key.first ? "    " : "  ", key.second, count > 1 ? cat(" (", count, " times)") : "",
              files.size() > 1 ? ", in " + some_of({names.begin(), names.end()}, 2) : ""));
  }
  if (!floors.empty()) print("  Floors that remain:");
  for (const std::string& floor : floors) print("    " + floor);
  return too_new;
}

}  // namespace cudacompat::cli
