#include "cli/widen/widened_file.hpp"

#include <algorithm>

#include "cli/in_parallel.hpp"
#include "cli/inputs/host_floors.hpp"
#include "cli/toolkit/condensed_ptx.hpp"
#include "cli/toolkit/isa_floor.hpp"
#include "cli/widen/refit.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/group_scratch.hpp"
#include "format/ptx/reader.hpp"
#include "preflight/linked_code.hpp"

namespace cudacompat::cli {
namespace {

/// The work on one fatbin, or on one bare image.
class group_widening {
 public:
  group_widening(const format::code_group& group, const input_file& input,
                 std::string_view obstacle)
      : group_(group),
        obstacle_(input.is_in_stream(group) ? "it is in a compressed stream" : obstacle),
        may_grow_(group.place == format::code_place::file && input.contents.groups.size() == 1) {
    for (const format::fatbin_entry& entry : group.images.entries) {
      entries_.push_back({&entry});
      outcomes.push_back({entry.code, entry.code});
    }
  }

  void run(const widening_goal& goal, const std::vector<toolkit>& toolkits) {
    load::parallel_for(entries_.size(), [&](std::size_t i) { lower(i, goal.driver, toolkits); });
    if (obstacle_.empty())
      group_.images.bytes.empty() ? replace_bare() : replace_entries(goal.driver);
    entries_.clear();
    for (ptx_outcome& each : outcomes) {
      const bool is_held_by_zstd = goal.counts_zstd && has_zstd_floor(each.after, goal.driver);
      if (is_held_by_zstd)
        each.note += each.note.empty() ? "still under zstd" : ", still under zstd";
      each.is_too_new = is_held_by_zstd ||
                        each.after.isa > release_of(oldest_driver(each.before, goal.driver)).ptx;
    }
    const load::linked_fatbin fatbin(group_);
    for (const image& code : fatbin.images()) {
      if (code.kind == code_kind::cubin && code.toolkit.known()) cubin_toolkit = code.toolkit;
    }
  }

  /// The goal's, unless no driver that old has a GPU for this code.
  static cuda_version oldest_driver(const image& code, cuda_version goal) {
    const gpu_model* model = model_of(code.target.sm);
    if (model == nullptr) return newest_release.cuda;
    return std::max({goal, model->first_toolkit, first_release_with(first_ptx(code.target)).cuda});
  }

  static bool has_zstd_floor(const image& code, cuda_version goal) {
    return rules::codec_on_driver(code.codec, oldest_driver(code, goal)).runs == answer::no;
  }

  std::vector<ptx_outcome> outcomes;  ///< Of the cubins too.
  std::vector<std::pair<std::string_view, std::string>> replacements;
  cuda_version cubin_toolkit;

 private:
  void lower(std::size_t index, cuda_version driver, const std::vector<toolkit>& toolkits) {
    const format::fatbin_entry& entry = *entries_[index].old;
    std::string& note = outcomes[index].note;
    if (entry.code.kind != code_kind::ptx) return;
    note = "already as low as it can be";
    if (entry.code.isa <= first_ptx(entry.code.target)) return;

    const std::string original = format::clean_ptx(entry.unpack());
    const std::string ptx = format::without_line_info(original);
    ptx_use use{entry.ptxas_options(), group_.is_relocatable, release_of(driver).ptx};
    // Every driver gets this text, and a launch that takes all dynamic shared memory must still
    // fit.
    if (format::uses_group_scratch(ptx) && ptx.contains(".extern .shared"))
      use.least_rewritten = std::max(use.least_rewritten, format::first_with_group_scratch);
    const std::optional<isa_floor> floor = find_isa_floor(ptx, toolkits, use);
    if (!floor) {
      note = cat("left alone: ptxas ", toolkits.front().version, " cannot read it");
      return;
    }
    std::vector<std::string> notes;
    if (floor->isa >= entry.code.isa) notes.push_back(note);
    if (!floor->feature.empty()) notes.push_back("held by " + floor->feature);
    if (floor->isa < entry.code.isa && !obstacle_.empty()) {
      notes = {cat("left alone: ", obstacle_)};
    } else if (floor->isa < entry.code.isa) {
      if (ptx.size() != original.size()) notes.emplace_back("line info removed");
      entries_[index].ptx =
          floor->needs_rewrites ? use.lower(ptx, floor->isa) : format::with_isa(ptx, floor->isa);
      entries_[index].isa = floor->isa;
    }
    note = join(notes, ", ");
  }

  void record(std::size_t first, std::size_t count, bool has_fitted) {
    for (std::size_t i = first; i < first + count; ++i) {
      if (entries_[i].ptx.empty()) continue;
      if (has_fitted) outcomes[i].after.isa = entries_[i].isa;
      if (!has_fitted) outcomes[i].note = "left alone: the result does not fit in its place";
    }
  }

  /// The program may know the length of a string, so that stays.
  void replace_bare() {
    const std::string_view old = entries_[0].old->payload;
    std::string text = entries_[0].ptx;
    if (text.empty()) return;
    if (!may_grow_ && text.size() > old.size()) text = minified(text);
    const bool fits = may_grow_ || text.size() <= old.size();
    if (!may_grow_) text.resize(old.size(), '\n');
    record(0, 1, fits);
    if (fits) replacements.emplace_back(old, std::move(text));
  }

  void replace_entries(cuda_version driver) {
    const std::string_view all = group_.images.bytes;
    const std::size_t header_size = format::read_at<std::uint16_t>(all, 6);
    std::size_t known = header_size;
    for (const new_entry& each : entries_) known += extent_of(*each.old).size();
    // An entry of a kind that we do not know may hold the places of the others.
    const std::size_t together = known == all.size() ? entries_.size() : 1;
    const bool grows = may_grow_ && known == all.size();
    for (std::size_t first = 0; first < entries_.size(); first += together) {
      const std::span<const new_entry> run = std::span(entries_).subspan(first, together);
      const std::string_view old(extent_of(*run.front().old).begin(),
                                 extent_of(*run.back().old).end());
      const std::optional<std::size_t> room = grows ? std::nullopt : std::optional(old.size());
      std::optional<std::string> made;
      if (std::ranges::any_of(run,
                              [&](auto& each) { return has_zstd_floor(each.old->code, driver); }))
        made = refit_without_zstd(run, room);
      for (ptx_outcome& each : std::span(outcomes).subspan(first, together)) {
        if (made && each.after.codec == compression::zstd) each.after.codec = compression::lz4;
      }
      if (!made && !std::ranges::all_of(run, &std::string::empty, &new_entry::ptx))
        made = refit(run, room);
      record(first, together, made.has_value());
      if (!made) continue;
      if (grows)
        replacements.emplace_back(all.substr(8, 8), format::bytes_of(std::uint64_t{made->size()}));
      replacements.emplace_back(old, std::move(*made));
    }
  }

  const format::code_group& group_;
  std::string_view obstacle_;
  bool may_grow_;
  std::vector<new_entry> entries_;
};

}  // namespace

widened_file widen_file(const input_file& input, const widening_goal& goal,
                        const std::vector<toolkit>& toolkits, std::string_view obstacle) {
  std::vector<group_widening> groups;
  for (const auto* list : {&input.contents.groups, &input.in_data}) {
    for (const format::code_group& group : *list) {
      if (!group.images.entries.empty()) groups.emplace_back(group, input, obstacle);
    }
  }
  with_subject(cat("Cannot widen ", in_quotes(input.name)), [&] {
    in_parallel(input.file_name(), groups.size(), 0,
                [&](std::size_t i) { groups[i].run(goal, toolkits); });
  });

  widened_file made{input.name, {}, {}, {}};
  for (const host_floor& floor : host_floors(input.contents)) {
    if (floor.driver > goal.driver && !floor.is_uncertain)
      made.floors.insert(cat(floor.demand(), "; ", floor.remedy));
  }
  for (const group_widening& group : groups) {
    for (const auto& [old, bytes] : group.replacements) {
      if (!made.bytes) made.bytes.emplace(input.bytes);
      made.bytes->replace(old.data() - input.bytes.data(), old.size(), bytes);
    }
    for (const ptx_outcome& each : group.outcomes) {
      if (each.before.kind == code_kind::ptx) made.outcomes.push_back(each);
      if (group_widening::has_zstd_floor(each.after, goal.driver)) {
        made.floors.insert(
            "zstd compression needs driver 550, and LZ4 does not fit in its place; build with nvcc "
            "--compress-mode=speed");
      }
    }
    if (const cuda_version needed = rules::first_driver_for(group.cubin_toolkit);
        needed > goal.driver) {
      made.floors.insert(
          cat("cubins from CUDA ", group.cubin_toolkit, " need driver ", release_of(needed).branch,
              ", and on their GPUs the driver tries no PTX; build only PTX to avoid that"));
    }
  }
  return made;
}

}  // namespace cudacompat::cli
