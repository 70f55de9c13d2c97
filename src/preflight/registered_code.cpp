#include "preflight/registered_code.hpp"

namespace cudacompat::load {

std::vector<planned_fatbin> plan_registered(const std::vector<linked_fatbin>& fatbins,
                                            const machine& host, const fatbin_policy& policy) {
  std::vector<planned_fatbin> planned;
  bool links_again = false;
  for (const linked_fatbin& fatbin : fatbins) {
    if (fatbin.role == link_role::input ||
        (fatbin.role == link_role::none && !fatbin.defines_anything()))
      continue;
    fatbin_plan plan = fatbin.plan_on(host, policy);
    const bool is_sure = plan.best() != nullptr && plan.best()->verdict.runs == answer::yes;
    if (fatbin.role == link_role::result && !is_sure) {
      links_again = true;
    } else {
      planned.push_back({&fatbin, std::move(plan)});
    }
  }
  for (const linked_fatbin& fatbin : fatbins) {
    if (links_again && fatbin.role == link_role::input)
      planned.push_back({&fatbin, fatbin.plan_on(host, policy)});
  }
  return planned;
}

}  // namespace cudacompat::load
