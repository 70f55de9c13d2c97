#include "select/request.hpp"

#include <algorithm>

#include "format/bundle/source_package.hpp"
#include "format/names/names.hpp"
#include "source/compiler.hpp"
#include "source/compiler_options.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

/// Up to here, assembling a whole source costs little, and a cubin needs no JIT on later starts.
constexpr std::uint32_t few_kernels = 8;

bool has_definitions(std::string_view built_with, const std::vector<std::string>& wanted) {
  if (wanted.empty()) return true;
  const std::vector<std::string_view> built = split(built_with, "\n");
  return std::all_of(wanted.begin(), wanted.end(), [&](const std::string& definition) {
    return std::count(built.begin(), built.end(), definition) != 0;
  });
}

/// The part of a PTX variant that needs the newest ISA among the wanted ones.
format::part_record limiting_part(const request& wanted, std::uint32_t variant) {
  const format::bundle_reader& bundle = wanted.bundle;
  if (wanted.kernel) return bundle.part(bundle.entry(variant, *wanted.kernel).part);
  const format::variant_record stored = bundle.variant(variant);
  for (std::uint32_t i = 0; i < stored.part_count; ++i) {
    const format::part_record part = bundle.part(stored.first_part + i);
    if (format::version_from<ptx_version>(part.isa) == bundle.describe(variant).isa) return part;
  }
  return {};
}

}  // namespace

request::request(const format::bundle_reader& bundle, std::optional<std::string_view> name,
                 const detail::settings& settings)
    : bundle(bundle), name(name), settings(settings) {
  for (const std::string& definition : settings.definitions) format::normal_definition(definition);
  std::optional<std::uint32_t> source;
  for (std::uint32_t i = 0; i < bundle.variant_count(); ++i) {
    if (bundle.describe(i).kind == code_kind::source) source = i;
  }
  has_source_ = source.has_value();
  if (!name) return;
  kernel = bundle.find_kernel(*name);
  if (kernel) return;

  // Source can have kernels that the index does not list.
  const bool may_be_unlisted =
      is_late() || bundle.kernel_count() == 0 || !settings.definitions.empty();
  if (!source || !may_be_unlisted || source_parts(*source).empty()) bundle.no_such_kernel(*name);
  if (is_late()) check_instantiation(*name);
}

std::vector<variant> request::variants() const {
  std::vector<variant> all(bundle.variant_count());
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    const format::variant_record stored = bundle.variant(i);
    variant& seen = all[i];
    seen.code = bundle.describe(i);
    seen.isa_for_all = seen.code.isa;
    seen.has_all = stored.kernel_count == bundle.kernel_count();
    const bool is_source = seen.code.kind == code_kind::source;
    seen.definitions_match =
        is_source || has_definitions(bundle.text(stored.definitions), settings.definitions);
    if (!kernel) {
      seen.has_wanted = name ? is_source : seen.has_all;
      continue;
    }
    const std::uint32_t part = bundle.entry(i, *kernel).part;
    seen.has_wanted = part != format::absent;
    if (seen.has_wanted) seen.code.isa = format::version_from<ptx_version>(bundle.part(part).isa);
  }
  return all;
}

preferences request::preferences() const {
  cudacompat::preferences preferences;
  preferences.allow_ptx = preferences.allow_source = !settings.forbids_jit;
  preferences.prefer_source = settings.prefers_source;
  preferences.split_source =
      is_late() || bundle.kernel_count() == 0 || bundle.kernel_count() > few_kernels;

  const std::string forced = system::environment("CUDACOMPAT_FORCE");
  if (forced.empty()) return preferences;
  if (forced != "cubin" && forced != "ptx" && forced != "source" && forced != "none") {
    fail(errc::invalid_argument, "CUDACOMPAT_FORCE is ", in_quotes(forced),
         "; set it to cubin, ptx, source or none, or unset it.");
  }
  preferences.allow_cubin &= forced == "cubin";
  preferences.allow_ptx &= forced == "ptx";
  preferences.allow_source &= forced == "source";
  return preferences;
}

std::vector<std::uint32_t> request::source_parts(std::uint32_t variant) const {
  if (kernel) {
    const std::uint32_t part = bundle.entry(variant, *kernel).part;
    return part != format::absent ? std::vector{part} : std::vector<std::uint32_t>();
  }
  const format::variant_record stored = bundle.variant(variant);
  std::vector<std::uint32_t> parts;
  for (std::uint32_t part = stored.first_part; part < stored.first_part + stored.part_count;
       ++part) {
    // With one source there is nothing to choose, and a cache hit need not unpack it.
    if (!name || stored.part_count == 1 ||
        format::mentions(format::read_source_package(bundle.unpack(bundle.part(part))),
                         format::base_name(format::readable_name(*name)))) {
      parts.push_back(part);
    }
  }
  return parts;
}

std::string request::missing_from(std::uint32_t variant) const {
  for (std::uint32_t i = 0; !name && i < bundle.kernel_count(); ++i) {
    if (bundle.entry(variant, i).part == format::absent) {
      return std::string(bundle.text(bundle.kernel(i).name));
    }
  }
  return std::string(name.value_or(""));
}

void request::annotate(std::vector<candidate>& candidates) const {
  for (candidate& candidate : candidates) {
    const auto variant = static_cast<std::uint32_t>(candidate.variant);
    if (candidate.verdict.runs != answer::no && settings.veto && settings.veto(candidate)) {
      candidate.verdict = verdict::no(reason::vetoed);
    } else if (candidate.verdict.why == reason::lacks_kernel) {
      candidate.detail = missing_from(variant);
    } else if (candidate.verdict.why == reason::isa_newer_than_driver &&
               candidate.route == route::ptx &&
               (!name || (kernel && bundle.entry(variant, *kernel).part != format::absent))) {
      candidate.detail = bundle.text(limiting_part(*this, variant).floor_feature);
    }
  }
  auto usable_end = candidates.begin();
  for (auto candidate = candidates.begin(); candidate != candidates.end(); ++candidate) {
    if (candidate->verdict.runs != answer::no) std::rotate(usable_end++, candidate, candidate + 1);
  }
}

machine describe_machine(cuda_version driver, gpu_info gpu) {
  std::string disabled = system::environment("CUDA_DISABLE_PTX_JIT");
  if (disabled.empty()) disabled = system::environment("CUDA_DISABLE_JIT");
  return {driver, std::move(gpu), {}, disabled != "1"};
}

}  // namespace cudacompat::load
