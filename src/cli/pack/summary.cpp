#include "cli/pack/summary.hpp"

#include <cudacompat/rules.hpp>

#include <algorithm>

#include "cli/console.hpp"
#include "report/json.hpp"

namespace cudacompat::cli {
namespace {

/// The oldest drivers, by branch, that run every kernel on one GPU; 0 if none does.
struct reach {
  int native = 0;
  int any = 0;
  bool is_every_driver = false;

  std::string text() const {
    const std::string drivers =
        is_every_driver ? "every driver" : cat("driver ", any, " and later");
    return cat(drivers, native == 0     ? ", by JIT"
                        : native == any ? ", native"
                                        : cat(", native from ", native));
  }
};

reach reach_on(const format::bundle_reader& bundle, int sm) {
  reach found;
  bool is_first = true;
  for (const driver_release& release : driver_table) {
    if (!driver_supports(release.cuda, sm)) continue;
    for (std::uint32_t i = 0; i < bundle.variant_count(); ++i) {
      const image code = bundle.describe(i);
      if (bundle.variant(i).kernel_count != bundle.kernel_count() ||
          rules::image_on(code, {release.cuda, {sm}}).runs != answer::yes) {
        continue;
      }
      if (found.any == 0) found = {0, release.branch, is_first};
      if (found.native == 0 && code.kind == code_kind::cubin) found.native = release.branch;
    }
    is_first = false;
  }
  return found;
}

/// Empty if there is no widened PTX.
std::string floor_text(const format::bundle_reader& bundle) {
  std::optional<format::part_record> lowest_variants_highest;
  for (std::uint32_t i = 0; i < bundle.variant_count(); ++i) {
    const format::variant_record variant = bundle.variant(i);
    for (std::uint32_t offset = 0; offset < variant.part_count; ++offset) {
      const format::part_record part = bundle.part(variant.first_part + offset);
      const auto isa = format::version_from<ptx_version>(part.isa);
      if (part.verified_by.major != 0 && isa == bundle.describe(i).isa &&
          (!lowest_variants_highest ||
           isa < format::version_from<ptx_version>(lowest_variants_highest->isa))) {
        lowest_variants_highest = part;
      }
    }
  }
  if (!lowest_variants_highest) return {};
  const auto isa = format::version_from<ptx_version>(lowest_variants_highest->isa);
  const auto checker = format::version_from<cuda_version>(lowest_variants_highest->verified_by);
  const std::string_view feature = bundle.text(lowest_variants_highest->floor_feature);
  return cat("PTX widened to ISA ", isa, feature.empty() ? "" : cat(" (held by ", feature, ")"),
             ": verified by ptxas ", checker,
             release_of(checker).ptx > isa
                 ? cat("; below driver ", release_of(checker).branch, ", by the ISA rules alone")
                 : "");
}

}  // namespace

void print_summary(const format::bundle_reader& bundle, bool as_json) {
  std::vector<std::pair<std::string, std::string>> lines;  // What is reached, and on which GPUs.
  std::vector<std::string> left_out;
  load::json reached = load::json::array();
  for (const gpu_model& model : gpu_table) {
    if (model.tegra) continue;
    const reach found = reach_on(bundle, model.sm);
    if (found.any == 0) {
      const bool is_known = !left_out.empty() && left_out.back().starts_with(model.generation);
      if (!is_known) left_out.push_back(cat(model.generation, " ()"));
      left_out.back().insert(left_out.back().size() - 1, cat(is_known ? " " : "", model.sm));
      continue;
    }
    reached.push_back(
        {{"gpu", cat("sm_", model.sm)},
         {"first_driver", found.any},
         {"first_native_driver", found.native != 0 ? load::json(found.native) : nullptr}});
    const auto same =
        std::ranges::find_if(lines, [&](const auto& line) { return line.first == found.text(); });
    if (same == lines.end()) {
      lines.emplace_back(found.text(), cat("sm_", model.sm));
    } else {
      same->second += cat(' ', model.sm);
    }
  }
  bool has_source = false;
  for (std::uint32_t i = 0; i < bundle.variant_count(); ++i)
    has_source |= bundle.describe(i).kind == code_kind::source;
  const std::string floor = floor_text(bundle);
  if (as_json) {
    return print_raw(load::dump({{"name", bundle.label()},
                                 {"kernels", bundle.kernel_count()},
                                 {"bytes", bundle.header().total_size},
                                 {"reaches", reached},
                                 {"leaves_out", left_out},
                                 {"has_source", has_source},
                                 {"floor", floor}}));
  }
  print(cat(bundle.label(), ": ", count_of(bundle.kernel_count(), "kernel"), ", ",
            count_of(bundle.variant_count(), "variant"), ", ",
            size_text(bundle.header().total_size)));
  for (const auto& [drivers, gpus] : lines) print(cat("  ", gpus, ": ", drivers));
  if (lines.empty() && has_source)
    return print("  source only: runs where a suitable NVRTC is installed");
  if (!left_out.empty())
    print(cat(has_source ? "  only through NVRTC: " : "  leaves out: ", join(left_out, ", ")));
  if (!floor.empty()) print("  " + floor);
}

}  // namespace cudacompat::cli
