#include "cli/widen.hpp"

#include <map>

#include "cli/compress.hpp"
#include "cli/console.hpp"
#include "cli/in_parallel.hpp"
#include "cli/inputs/host_floors.hpp"
#include "cli/inputs/input_files.hpp"
#include "cli/toolkit/isa_floor.hpp"
#include "common/spelling.hpp"
#include "common/utf8.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/group_scratch.hpp"
#include "format/ptx/reader.hpp"
#include "preflight/linked_code.hpp"
#include "report/json.hpp"
#include "system/output_file.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

/// One PTX entry, and what is to stand in its place.
struct change {
  const format::fatbin_entry* entry;
  ptx_use use;
  ptx_version isa = {};  ///< Not known if it stays as it is.
  std::string note = {};
  std::string header = {};
  std::string payload = {};
};

/// Without the spaces and comments that only a person needs.
std::string minified(std::string_view ptx) {
  std::string text;
  while (!ptx.empty()) {
    const std::string_view line = trim(take_line(ptx));
    if (!line.empty() && !line.starts_with("//")) text.append(line).push_back('\n');
  }
  return text;
}

/// Nothing in the host file may move, so the new entry must fit the room of the old.
bool fit_into_place(change& made, const std::string& ptx) {
  const format::fatbin_entry& entry = *made.entry;
  if (entry.header.empty()) {
    made.payload = ptx;
    return true;
  }
  format::fatbin_entry_header header = format::read_entry_header(entry.header);
  for (const effort how_hard : {effort::usual, effort::utmost}) {
    const std::string text = (how_hard == effort::usual ? ptx : minified(ptx)) + '\0';
    made.payload = compress(entry.code.codec, text, how_hard);
    if (made.payload.size() > header.padded_size) continue;
    if (entry.code.codec != compression::none) {
      header.compressed_size = static_cast<std::uint32_t>(made.payload.size());
      header.plain_size = text.size();
    }
    header.major = static_cast<std::uint16_t>(made.isa.major);
    header.minor = static_cast<std::uint16_t>(made.isa.minor);
    made.header = format::bytes_of(header).substr(0, entry.header.size());
    made.payload.resize(header.padded_size);
    return true;
  }
  return false;
}

void lower(change& made, const std::vector<toolkit>& toolkits) {
  const std::string original = format::clean_ptx(made.entry->unpack());
  const std::string ptx = format::without_line_info(original);
  // Every driver gets this text, and a launch that takes all dynamic shared memory must still fit.
  if (ptx.contains("%reserved_smem_offset_1") && ptx.contains(".extern .shared"))
    made.use.least_rewritten = std::max(made.use.least_rewritten, format::first_with_group_scratch);
  const std::optional<isa_floor> floor = find_isa_floor(ptx, toolkits, made.use);
  if (!floor) {
    made.note = cat("left alone: ptxas ", toolkits.front().version, " cannot read it");
    return;
  }
  const std::string held = floor->feature.empty() ? "" : "held by " + floor->feature;
  made.isa = floor->isa;
  if (floor->isa >= made.entry->code.isa ||
      !fit_into_place(made, made.use.lower(ptx, floor->isa))) {
    made.note = floor->isa >= made.entry->code.isa
                    ? cat("already as low as it can be", held.empty() ? "" : ", ", held)
                    : "left alone: the result does not fit in its place";
    made.isa = {};
  } else {
    made.note = cat(held, format::has_line_info(original)
                              ? (held.empty() ? "line info removed" : ", line info removed")
                              : "");
  }
}

std::string rewritten(std::string_view file, const std::vector<change>& changes) {
  std::string bytes(file);
  const auto put = [&](std::string_view old, const std::string& with) {
    bytes.replace(static_cast<std::size_t>(old.data() - file.data()), with.size(), with);
  };
  for (const change& each : changes) {
    if (!each.isa.known()) continue;
    if (each.entry->header.empty()) return each.payload;
    put(each.entry->header, each.header);
    put(each.entry->payload, each.payload);
  }
  return bytes;
}

std::set<std::string> remaining_floors(const format::file_contents& file) {
  std::set<std::string> floors;
  for (const host_floor& floor : host_floors(file)) {
    floors.insert(cat(floor.demand(), "; ", floor.remedy));
  }
  for (const load::linked_fatbin& fatbin : load::loadable_fatbins(file)) {
    for (const image& code : fatbin.images()) {
      if (code.codec == compression::zstd)
        floors.insert("zstd compression needs driver 550; build with nvcc --compress-mode=speed");
      if (code.kind != code_kind::cubin || !code.toolkit.known()) continue;
      floors.insert(
          cat("cubins from CUDA ", code.toolkit, " need driver ",
              release_of(rules::first_driver_for(code.toolkit)).branch,
              ", and on their GPUs the driver tries no PTX; build only PTX to avoid that"));
    }
  }
  return floors;
}

void report_changes(const widen_arguments& arguments, const std::vector<change>& changes,
                    const std::set<std::string>& floors) {
  load::json entries = load::json::array();
  std::map<std::string, std::size_t> lines;
  for (const change& each : changes) {
    const image& code = each.entry->code;
    entries.push_back({{"target", target_name(code)},
                       {"from", to_string(code.isa)},
                       {"to", to_string(each.isa.known() ? each.isa : code.isa)},
                       {"note", each.note}});
    ++lines[cat(target_name(code), ": ISA ", code.isa, " (driver ",
                first_release_with(code.isa).branch, ")",
                each.isa.known()
                    ? cat(" to ", each.isa, " (driver ", first_release_with(each.isa).branch, ")")
                    : "",
                each.note.empty() ? "" : ", ", each.note)];
  }
  if (arguments.json)
    return print_raw(load::dump({{"entries", std::move(entries)}, {"remaining_floors", floors}}));
  print({{arguments.output, colour::bold}, {changes.empty() ? ": no PTX to widen" : ""}});
  for (const auto& [line, count] : lines)
    print(cat("  ", line, count > 1 ? cat(" (", count, " times)") : ""));
  if (!floors.empty()) print("  Floors that remain:");
  for (const std::string& floor : floors) print("    " + floor);
}

}  // namespace

int widen(const widen_arguments& arguments) {
  input_file input(utf8_path(arguments.file));
  const std::vector<toolkit> toolkits = open_toolkits(arguments.toolkits);
  if (toolkits.empty())
    fail(errc::invalid_argument,
         "Widening needs ptxas: put nvcc on PATH, or name a toolkit with --toolkit.");

  const ptx_version least_rewritten = release_of(parse_driver(arguments.min_driver)).ptx;
  std::vector<change> changes;
  for (const format::code_group& group : input.contents.groups) {
    for (const format::fatbin_entry& entry : group.images.entries) {
      if (entry.code.kind == code_kind::ptx)
        changes.push_back({&entry, {entry.ptxas_options(), group.is_relocatable, least_rewritten}});
    }
  }
  std::set<std::string> floors;
  with_subject(cat("Cannot widen ", in_quotes(arguments.file)), [&] {
    in_parallel("widening", changes.size(), 0, [&](std::size_t i) { lower(changes[i], toolkits); });
    floors = remaining_floors(input.contents);
  });

  const std::string bytes = rewritten(input.bytes, changes);
  input.file.reset();  // Windows does not write a file that is mapped.
  system::write_output(utf8_path(arguments.output), bytes, input.path);
  report_changes(arguments, changes, floors);
  return exit_status::yes;
}

}  // namespace cudacompat::cli
