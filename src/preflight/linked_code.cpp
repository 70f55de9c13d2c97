#include "preflight/linked_code.hpp"

#include <algorithm>
#include <map>

#include "common/failure.hpp"
#include "format/host/unpacked_code.hpp"
#include "format/image/cubin.hpp"
#include "format/ptx/needs.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::load {
namespace {

const format::fatbin_entry* smallest_entry(const format::code_group& group, code_kind kind) {
  const format::fatbin_entry* found = nullptr;
  for (const format::fatbin_entry& entry : group.images.entries) {
    if (entry.code.kind == kind && (found == nullptr || entry.plain_size < found->plain_size))
      found = &entry;
  }
  return found;
}

/// The one from which its symbols are the quickest to read; null if there is none.
const format::fatbin_entry* telling_entry(const format::code_group& group) {
  const format::fatbin_entry* cubin = smallest_entry(group, code_kind::cubin);
  return cubin != nullptr ? cubin : smallest_entry(group, code_kind::ptx);
}

format::driver_need need_of_ptx(const format::fatbin_entry& entry, bool is_linked) {
  const std::string ptx = format::clean_ptx(entry.unpack());
  format::driver_need highest = format::unproven_need(ptx, entry.ptxas_options(), is_linked);
  for (const format::ptx_need& each : format::needs_beyond_version(ptx)) highest.raise_to(each);
  return highest;
}

/// The driver links no LTO-IR, so that of a finished link counts for nothing.
bool has_lto_for(const linked_fatbin& fatbin, const gpu_info& gpu) {
  return fatbin.role != link_role::input &&
         std::ranges::any_of(fatbin.images(), [&](const image& code) {
           return code.kind == code_kind::lto &&
                  rules::ptx_on_gpu(code.target, gpu.sm).runs != answer::no;
         });
}

bool may_hold_kernels(const linked_fatbin& fatbin) {
  const bool is_only_lto =
      telling_entry(*fatbin.group) == nullptr && !fatbin.group->images.entries.empty();
  return is_only_lto || !fatbin.symbols().empty();
}

/// The driver's choice, for which the chosen image has been looked into.
fatbin_finding judge(const linked_fatbin& fatbin, const machine& host, rules::fatbin_mode mode) {
  fatbin_finding found{&fatbin, rules::choice_in_fatbin(fatbin.images(), host, mode)};
  if (fatbin.is_unlinked() || (found.choice.picked == nullptr && has_lto_for(fatbin, host.gpu))) {
    // Only a program can still link it: with nvJitLink, or in the rest of its build.
    const bool is_alone = fatbin.group->place == format::code_place::file && fatbin.is_unlinked();
    found.choice.verdict = {is_alone ? answer::no : answer::uncertain, reason::needs_linking};
    return found;
  }
  if (found.choice.picked == nullptr) return found;
  const auto index = static_cast<std::size_t>(found.choice.picked - fatbin.images().data());
  image as_declared = *found.choice.picked;
  as_declared.isa = fatbin.group->images.entries[index].code.isa;
  if (rules::image_on(as_declared, host).runs == answer::no) return found;
  if (const format::driver_need* need = fatbin.unmet_need(index, host.driver)) {
    found.choice.verdict = verdict::no(reason::isa_newer_than_driver);
    found.needed_for = need->feature;
  }
  return found;
}

/// Whether the code is for one generation, or uses an 'a' or 'f' target.
bool is_specialised(const linked_fatbin& fatbin) {
  const std::vector<image>& images = fatbin.images();
  const auto all = [&](const auto& holds) { return std::ranges::all_of(images, holds); };
  return all([&](const image& code) {
           return code.target.sm / 10 == images.front().target.sm / 10;
         }) ||
         !all([](const image& code) { return code.target.features == feature_set::portable; });
}

/// One build gives all its files the same targets. Only a library that picks its own kernels for
/// each GPU, as cuBLAS does, has many fatbins with many different lists, or one that is for a
/// single family.
bool picks_own_kernels(const std::vector<linked_fatbin>& fatbins) {
  constexpr std::size_t many_fatbins = 16;
  constexpr std::size_t many_lists = 3;
  std::set<std::set<int>> lists;
  for (const linked_fatbin& fatbin : fatbins) {
    if (fatbins.size() < many_fatbins || lists.size() >= many_lists) break;
    std::set<int> targets;
    for (const image& code : fatbin.images()) {
      if (code.target.features != feature_set::portable && fatbin.images().size() == 1) return true;
      targets.insert(code.target.sm);
    }
    lists.insert(std::move(targets));
  }
  return lists.size() >= many_lists;
}

bool names_own_target(const linked_fatbin& fatbin) {
  const int sm = fatbin.images().front().target.sm;
  return std::ranges::all_of(fatbin.symbols(), [&](const std::string& kernel) {
    return kernel.contains(cat("sm", sm)) || kernel.contains(cat("sm_", sm)) ||
           kernel.contains(cat("Sm", sm));
  });
}

/// Finds the fatbins that fit the GPU by their kernels.
class siblings {
 public:
  explicit siblings(const std::vector<fatbin_finding>& fitting) : fitting_(fitting) {}

  /// Whether one has the same kernels, and a verdict no worse than `at_worst`.
  bool has_one_for(const linked_fatbin& fatbin, answer at_worst) {
    if (best_.empty()) {  // Only now, since listing symbols unpacks code.
      for (const fatbin_finding& each : fitting_) {
        answer& best = best_.try_emplace(each.fatbin->symbols(), answer::no).first->second;
        best = std::min(best, each.choice.verdict.runs);
      }
    }
    const auto found = best_.find(fatbin.symbols());
    return found != best_.end() && found->second <= at_worst;
  }

 private:
  const std::vector<fatbin_finding>& fitting_;
  std::map<std::set<std::string>, answer> best_;
};

/// Of libcudadevrt, which only kernels that launch others need.
bool is_device_runtime(const linked_fatbin& fatbin) {
  return !fatbin.symbols().empty() &&
         std::ranges::all_of(fatbin.symbols(), [](const std::string& symbol) {
           return symbol.contains("memcpy_3d_deviceI") || symbol.contains("memset_3d_deviceI");
         });
}

/// A device link makes only cubins, and no kernel that its inputs lack.
bool could_be_linked_from(const std::set<std::string>& symbols, const linked_fatbin& fatbin) {
  return std::ranges::all_of(fatbin.group->images.entries,
                             [](const auto& each) { return each.code.kind == code_kind::cubin; }) &&
         std::ranges::includes(symbols, fatbin.symbols());
}

/// Each fatbin's finding, less the results of a device link or its inputs.
std::vector<fatbin_finding> judge_each(const std::vector<linked_fatbin>& fatbins,
                                       const machine& host, rules::fatbin_mode mode) {
  std::vector<fatbin_finding> findings;
  bool links_again = false;
  for (const linked_fatbin& fatbin : fatbins) {
    if (fatbin.role == link_role::input) continue;
    fatbin_finding found = judge(fatbin, host, mode);
    if (fatbin.role == link_role::result && found.choice.picked == nullptr) {
      links_again |= fatbin.images().empty() || !fatbin.symbols().empty();
    } else {
      findings.push_back(std::move(found));
    }
  }
  for (const linked_fatbin& fatbin : fatbins) {
    if (links_again && fatbin.role == link_role::input)
      findings.push_back(judge(fatbin, host, mode));
  }
  return findings;
}

}  // namespace

const std::vector<image>& linked_fatbin::images() const {
  if (images_) return *images_;
  cuda_version toolkit;
  if (const format::fatbin_entry* cubin = smallest_entry(*group, code_kind::cubin)) {
    const result<image> described = guarded([&] {
      if (cubin->code.codec == compression::none) return format::describe_cubin(cubin->payload);
      const std::string bytes = cubin->unpack();
      const image code = format::describe_cubin(bytes);
      const std::vector<std::string> found = format::kernel_symbols(code.kind, bytes);
      symbols_.emplace(found.begin(), found.end());  // That spares unpacking it again.
      return code;
    });
    if (!described && described.error().code() != errc::unsupported_format)
      throw failure{described.error()};
    if (described) toolkit = described.value().toolkit;
  }
  std::vector<image> found;
  for (const format::fatbin_entry& entry : group->images.entries) {
    found.push_back(entry.code);
    if (entry.code.kind == code_kind::cubin) found.back().toolkit = toolkit;
  }
  return images_.emplace(std::move(found));
}

const format::driver_need* linked_fatbin::unmet_need(std::size_t index, cuda_version driver) const {
  const format::fatbin_entry& entry = group->images.entries[index];
  const image& code = images()[index];
  // Unpacking takes time, and only a driver older than the toolkit can fall short.
  constexpr cuda_version has_all_known_needs = {12, 7};
  if (driver >= has_all_known_needs || (code.toolkit.known() && driver >= code.toolkit))
    return nullptr;
  if (!needs_.contains(index)) {
    const format::driver_need found = code.kind == code_kind::cubin
                                          ? format::read_cubin_need(entry.unpack())
                                          : need_of_ptx(entry, group->is_relocatable);
    needs_[index] = found.isa > code.isa ? found : format::driver_need{};
    (*images_)[index].isa = std::max(code.isa, found.isa);
  }
  return needs_[index].isa > release_of(driver).ptx ? &needs_[index] : nullptr;
}

fatbin_plan linked_fatbin::plan_on(const machine& host, const fatbin_policy& policy) const {
  const std::vector<format::fatbin_entry>& entries = group->images.entries;
  return {entries, host, policy, [&](std::size_t entry) {
            const auto [place, is_new] = cubins_.try_emplace(entry);
            if (is_new) place->second = format::describe_cubin(entries[entry].unpack());
            return place->second;
          }};
}

const std::set<std::string>& linked_fatbin::symbols() const {
  if (symbols_) return *symbols_;
  const format::fatbin_entry* entry = telling_entry(*group);
  if (entry == nullptr) return symbols_.emplace();
  const std::vector<std::string> found = format::kernel_symbols(entry->code.kind, entry->unpack());
  return symbols_.emplace(found.begin(), found.end());
}

bool linked_fatbin::defines_anything() const {
  if (may_hold_kernels(*this)) return true;
  const format::fatbin_entry* entry = telling_entry(*group);
  if (!has_variables_)
    has_variables_ = entry != nullptr && format::has_variables(entry->code.kind, entry->unpack());
  return *has_variables_;
}

bool linked_fatbin::is_unlinked() const {
  if (!is_unlinked_) {
    const format::fatbin_entry* entry = telling_entry(*group);
    is_unlinked_ = group->place != format::code_place::section && entry != nullptr &&
                   format::is_unlinked(entry->code.kind, entry->unpack());
  }
  return *is_unlinked_;
}

std::vector<candidate> fatbin_finding::candidates(const machine& host) const {
  std::vector<candidate> candidates;
  for (const image& code : fatbin->images()) {
    candidate candidate;
    candidate.route = code.kind == code_kind::cubin ? route::cubin : route::ptx;
    candidate.code = code;
    candidate.driver = host.driver;
    candidate.verdict = rules::image_on(code, host);
    const bool is_picked = &code == choice.picked;
    if (is_picked) candidate.detail = needed_for;
    if (!is_picked && candidate.verdict.runs != answer::no)
      candidate.verdict = verdict::no(reason::passed_over);
    if (is_picked && candidate.verdict.runs != answer::no) candidate.outcome = outcome::chosen;
    candidates.insert(is_picked ? candidates.begin() : candidates.end(), std::move(candidate));
  }
  return candidates;
}

std::vector<fatbin_finding> judge_fatbins(const std::vector<linked_fatbin>& fatbins,
                                          const machine& host, rules::fatbin_mode mode) {
  std::vector<fatbin_finding> fitting;
  std::vector<fatbin_finding> unfit;
  for (fatbin_finding& each : judge_each(fatbins, host, mode))
    (each.choice.picked != nullptr ? fitting : unfit).push_back(std::move(each));
  const bool is_library = !unfit.empty() && picks_own_kernels(fatbins);
  const bool serves_gpu =
      !unfit.empty() && std::ranges::any_of(fitting, [](const fatbin_finding& each) {
        return !each.fatbin->symbols().empty();
      });
  // One input that fails makes the link fail, with the kernels of the others.
  const auto matters = [](const linked_fatbin& fatbin) {
    return fatbin.group->is_relocatable || may_hold_kernels(fatbin);
  };
  siblings alike(fitting);
  std::vector<fatbin_finding> findings;
  for (const fatbin_finding& each : unfit) {
    const linked_fatbin& fatbin = *each.fatbin;
    const bool is_one_of_a_set =
        serves_gpu && fatbin.role != link_role::input &&
        each.choice.verdict.why != reason::needs_linking &&
        (is_library || (is_specialised(fatbin) &&
                        (names_own_target(fatbin) || alike.has_one_for(fatbin, answer::no))));
    if (!is_one_of_a_set && matters(fatbin)) findings.push_back(each);
  }
  for (const fatbin_finding& each : fitting) {
    const linked_fatbin& fatbin = *each.fatbin;
    // Unlike the driver, a program that loads its own code can make a second try.
    if (each.choice.verdict.runs == answer::yes ||
        (matters(fatbin) && (fatbin.group->place != format::code_place::data ||
                             !alike.has_one_for(fatbin, answer::yes))))
      findings.push_back(each);
  }
  std::ranges::stable_sort(findings, std::greater(),
                           [](const fatbin_finding& each) { return each.choice.verdict.runs; });
  return findings;
}

std::vector<linked_fatbin> loadable_fatbins(const std::vector<format::code_group>& groups,
                                            std::size_t device_links) {
  std::vector<linked_fatbin> inputs;
  std::set<std::string> relocatable_kernels;
  for (const format::code_group& group : groups) {
    if (!group.is_relocatable || group.images.entries.empty()) continue;
    linked_fatbin input(group);
    input.role = device_links != 0 ? link_role::input : link_role::future_input;
    relocatable_kernels.insert(input.symbols().begin(), input.symbols().end());
    if (!is_device_runtime(input)) inputs.push_back(std::move(input));
  }
  std::vector<linked_fatbin> fatbins;
  std::vector<linked_fatbin> perhaps_ordinary;
  for (const format::code_group& group : groups) {
    if (group.is_relocatable) continue;
    linked_fatbin fatbin(group);
    const bool is_result =
        device_links != 0 && !inputs.empty() && could_be_linked_from(relocatable_kernels, fatbin);
    if (is_result && fatbin.defines_anything()) perhaps_ordinary.push_back(fatbin);
    if (is_result) fatbin.role = link_role::result;
    // A link of nothing but PTX leaves a result without images.
    if (is_result || !group.images.entries.empty()) fatbins.push_back(std::move(fatbin));
  }
  // With more results than there were links, some are ordinary, and which cannot be told.
  if (perhaps_ordinary.size() > device_links)
    std::ranges::move(perhaps_ordinary, std::back_inserter(fatbins));
  std::ranges::move(inputs, std::back_inserter(fatbins));
  return fatbins;
}

}  // namespace cudacompat::load
