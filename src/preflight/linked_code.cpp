#include "preflight/linked_code.hpp"

#include <algorithm>

#include "common/failure.hpp"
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

/// The driver's choice, for which the chosen image has been looked into.
fatbin_finding judge(const linked_fatbin& fatbin, const machine& host, rules::fatbin_mode mode) {
  fatbin_finding found{&fatbin, rules::choice_in_fatbin(fatbin.images(), host, mode)};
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
  return std::ranges::all_of(fatbin.kernels(), [&](const std::string& kernel) {
    return kernel.contains(cat("sm", sm)) || kernel.contains(cat("sm_", sm)) ||
           kernel.contains(cat("Sm", sm));
  });
}

bool has_sibling(const linked_fatbin& fatbin, const std::vector<fatbin_finding>& fitting) {
  return std::ranges::any_of(fitting, [&](const fatbin_finding& other) {
    return other.fatbin->kernels() == fatbin.kernels();
  });
}

}  // namespace

linked_fatbin::linked_fatbin(const format::code_group& group) : group(&group) {}

const std::vector<image>& linked_fatbin::images() const {
  if (images_) return *images_;
  cuda_version toolkit;
  if (const format::fatbin_entry* cubin = smallest_entry(*group, code_kind::cubin)) {
    const bool is_plain = cubin->code.codec == compression::none;
    const result<image> described = guarded(
        [&] { return format::describe_cubin(is_plain ? cubin->payload : cubin->unpack()); });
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

const std::set<std::string>& linked_fatbin::kernels() const {
  if (kernels_) return *kernels_;
  const format::fatbin_entry* entry = telling_entry(*group);
  if (entry == nullptr) return kernels_.emplace();
  const std::vector<std::string> names = format::kernel_names(entry->code.kind, entry->unpack());
  return kernels_.emplace(names.begin(), names.end());
}

bool linked_fatbin::defines_anything() const {
  if (!kernels().empty()) return true;
  if (!has_variables_) {
    const format::fatbin_entry* entry = telling_entry(*group);
    has_variables_ = entry != nullptr && format::has_variables(entry->code.kind, entry->unpack());
  }
  return *has_variables_;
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
  for (const linked_fatbin& fatbin : fatbins) {
    fatbin_finding found = judge(fatbin, host, mode);
    (found.choice.picked != nullptr ? fitting : unfit).push_back(std::move(found));
  }
  const bool is_library = !unfit.empty() && picks_own_kernels(fatbins);
  const bool serves_gpu =
      !unfit.empty() && std::ranges::any_of(fitting, [](const fatbin_finding& each) {
        return !each.fatbin->kernels().empty();
      });
  std::vector<fatbin_finding> findings;
  for (const fatbin_finding& each : unfit) {
    const linked_fatbin& fatbin = *each.fatbin;
    const bool is_one_of_a_set =
        serves_gpu && (is_library || (is_specialised(fatbin) &&
                                      (names_own_target(fatbin) || has_sibling(fatbin, fitting))));
    if (!is_one_of_a_set && !fatbin.kernels().empty()) findings.push_back(each);
  }
  for (const answer runs : {answer::no, answer::uncertain, answer::yes}) {
    for (const fatbin_finding& each : fitting) {
      if (each.choice.verdict.runs == runs &&
          (runs == answer::yes || !each.fatbin->kernels().empty()))
        findings.push_back(each);
    }
  }
  return findings;
}

std::vector<linked_fatbin> loadable_fatbins(const format::file_contents& file) {
  // Beside linked code, relocatable code is only what the device linker was given.
  const bool is_linked = std::ranges::any_of(
      file.groups, [](const format::code_group& group) { return !group.is_relocatable; });
  std::vector<linked_fatbin> fatbins;
  for (const format::code_group& group : file.groups) {
    if (!group.images.entries.empty() &&
        !(is_linked && group.is_relocatable && group.member.empty()))
      fatbins.emplace_back(group);
  }
  return fatbins;
}

}  // namespace cudacompat::load
