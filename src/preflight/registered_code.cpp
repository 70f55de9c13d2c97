#include "preflight/registered_code.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace cudacompat::load {
namespace {

/// Of libcudadevrt, which only kernels that launch others need.
bool is_device_runtime(const linked_fatbin& fatbin) {
  return !fatbin.kernels().empty() &&
         std::ranges::all_of(fatbin.kernels(), [](const std::string& name) {
           return name.starts_with("memcpy_3d_device<") || name.starts_with("memset_3d_device<");
         });
}

/// A device link makes only cubins, and no kernel that its inputs lack.
bool could_be_linked_from(const std::set<std::string>& kernels, const linked_fatbin& fatbin) {
  const std::vector<format::fatbin_entry>& entries = fatbin.group->images.entries;
  return std::ranges::all_of(entries,
                             [](const auto& each) { return each.code.kind == code_kind::cubin; }) &&
         std::includes(kernels.begin(), kernels.end(), fatbin.kernels().begin(),
                       fatbin.kernels().end());
}

}  // namespace

registered_code::registered_code(const format::file_contents& file)
    : is_unlinked_(file.device_links == 0) {
  std::set<std::string> relocatable_kernels;
  for (const format::code_group& group : file.groups) {
    if (!group.is_relocatable) continue;
    linked_fatbin input(group);
    relocatable_kernels.insert(input.kernels().begin(), input.kernels().end());
    if (!is_device_runtime(input)) link_inputs_.push_back(std::move(input));
  }
  for (const format::code_group& group : file.groups) {
    if (group.is_relocatable) continue;
    linked_fatbin fatbin(group);
    const bool is_result =
        !link_inputs_.empty() && could_be_linked_from(relocatable_kernels, fatbin);
    if (is_result || fatbin.defines_anything())
      (is_result ? link_results_ : whole_).push_back(std::move(fatbin));
  }
  // With more of them than there were links, some are ordinary, and which cannot be told.
  const auto count = std::ranges::count_if(
      link_results_, [](const linked_fatbin& each) { return each.defines_anything(); });
  if (static_cast<std::size_t>(count) <= file.device_links) return;
  std::ranges::copy_if(link_results_, std::back_inserter(whole_),
                       [](const linked_fatbin& each) { return each.defines_anything(); });
}

auto registered_code::plan_on(const machine& host, const fatbin_policy& policy) const
    -> std::vector<planned_fatbin> {
  std::vector<planned_fatbin> planned;
  planned.reserve(whole_.size());
  for (const linked_fatbin& fatbin : whole_)
    planned.push_back({&fatbin, fatbin.plan_on(host, policy)});
  bool must_link = is_unlinked_;
  for (const linked_fatbin& fatbin : link_results_) {
    fatbin_plan plan = fatbin.plan_on(host, policy);
    const bool is_sure = plan.best() != nullptr && plan.best()->verdict.runs == answer::yes;
    if (is_sure) planned.push_back({&fatbin, std::move(plan)});
    must_link |= !is_sure;
  }
  for (const linked_fatbin& fatbin : link_inputs_) {
    if (must_link) planned.push_back({&fatbin, fatbin.plan_on(host, policy)});
  }
  return planned;
}

std::set<int> registered_code::targets() const {
  std::set<int> found;
  for (const auto* fatbins : {&whole_, &link_inputs_}) {
    for (const linked_fatbin& fatbin : *fatbins) {
      for (const format::fatbin_entry& entry : fatbin.group->images.entries)
        found.insert(entry.code.target.sm);
    }
  }
  return found;
}

}  // namespace cudacompat::load
