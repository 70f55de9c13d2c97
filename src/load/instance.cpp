#include "load/instance.hpp"

#include <algorithm>

#include "format/symbols.hpp"
#include "load/settings.hpp"

namespace cudacompat::load {
namespace {

options without_log(const options& how) {
  return detail::options_access::settings_of(how).log ? how.log(nullptr) : how;
}

std::vector<format::variable_record> variables_in(const part_claim& claim) {
  return claim.from->reader().variables(claim.from->reader().part(claim.part));
}

}  // namespace

instance::instance(std::shared_ptr<const context> where,
                   std::shared_ptr<const format::bundle_reader> code, std::uint64_t family,
                   const options& how, std::shared_ptr<source_store> compiled)
    : home(std::move(where)),
      bundle(std::move(code)),
      family(family),
      how(without_log(how)),
      sources(std::move(compiled)) {}

program& instance::program_at(const code_location& location) {
  const std::lock_guard lock(mutex_);
  for (program& known : programs_) {
    const code_location& at = known.location;
    if (at.reader == location.reader && at.variant == location.variant &&
        at.restamp_to == location.restamp_to && at.unit == location.unit) {
      return known;
    }
  }
  return programs_.emplace_back(home, location);
}

architecture instance::pinned() const {
  const std::lock_guard lock(mutex_);
  return pinned_;
}

void instance::check_fit(const std::vector<part_claim>& claims, architecture target) const {
  const std::lock_guard lock(mutex_);
  check_fit_locked(claims, target);
}

void instance::check_fit_locked(const std::vector<part_claim>& claims, architecture target) const {
  if (pinned_.sm != 0 && pinned_ != target) {
    throw refusal{cat("this module already has kernels compiled for ", pinned_)};
  }
  for (const part_claim& claim : claims) {
    if (variables_.empty() || committed_.count({claim.from, claim.part}) != 0) continue;
    for (const format::variable_record& record : variables_in(claim)) {
      const std::string name = claim.from->identity_of(record);
      const auto known = variable_indices_.find({claim.from->unit_of(claim.part), name});
      if (known == variable_indices_.end()) continue;
      const variable& existing = variables_[known->second];
      if (!existing.can_be_copied() || existing.size != record.size) {
        throw refusal{cat("it would get a second copy of variable ", in_quotes(name)), 0,
                      errc::duplicate_variable};
      }
    }
  }
}

void instance::commit(const std::vector<part_claim>& claims, architecture target,
                      const std::shared_ptr<const report>& log) {
  const std::lock_guard lock(mutex_);
  check_fit_locked(claims, target);
  const auto for_each_new_variable = [&](const auto& visit) {
    for (const part_claim& claim : claims) {
      if (committed_.count({claim.from, claim.part}) != 0) continue;
      for (const format::variable_record& record : variables_in(claim)) {
        const std::uint32_t index = variable_index_locked(*claim.from, claim.part, record);
        visit(variables_[index], *claim.loaded, claim.from->reader().text(record.symbol));
      }
    }
  };
  for_each_new_variable([&](variable& shared, const loaded_part& part, std::string_view symbol) {
    shared.catch_up(home->cuda, part, symbol.data());
  });

  // The driver has no say from here on.
  for_each_new_variable([](variable& shared, const loaded_part& part, std::string_view symbol) {
    shared.add_copy(part, symbol);
  });
  for (const part_claim& claim : claims) {
    committed_.insert(
        {{claim.from, claim.part}, {{claim.from, claim.part, {}, claim.loaded}, log}});
    if (std::count(in_use_.begin(), in_use_.end(), claim.from) == 0) in_use_.push_back(claim.from);
  }
  pinned_ = target;
}

std::optional<instance::committed_part> instance::committed(const program& from,
                                                            std::uint32_t part) const {
  const std::lock_guard lock(mutex_);
  const auto found = committed_.find({&from, part});
  return found != committed_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<program*> instance::programs_in_use() const {
  const std::lock_guard lock(mutex_);
  return in_use_;
}

detail::code_ref instance::record(selection_record selection, void* function) {
  const std::lock_guard lock(mutex_);
  const auto index = static_cast<std::uint32_t>(selections_.size());
  selections_.push_back(std::move(selection));
  return {family, home->id, function, pinned_, home->gpu.ordinal, index};
}

selection_record instance::selection(std::uint32_t index) const {
  const std::lock_guard lock(mutex_);
  return selections_.at(index);
}

std::uint32_t instance::variable_index(const program& from, std::uint32_t part,
                                       const format::variable_record& record) {
  const std::lock_guard lock(mutex_);
  return variable_index_locked(from, part, record);
}

std::uint32_t instance::variable_index_locked(const program& from, std::uint32_t part,
                                              const format::variable_record& record) {
  const variable_key key{from.unit_of(part), from.identity_of(record)};
  if (const auto known = variable_indices_.find(key); known != variable_indices_.end()) {
    return known->second;
  }
  const auto index = static_cast<std::uint32_t>(variables_.size());
  variables_.emplace_back(
      record.space == static_cast<std::uint32_t>(format::memory_space::constant), record.size);
  variable_indices_.emplace(key, index);
  return index;
}

instance::variable_query instance::query_for(std::string_view name, std::uint32_t selection) const {
  const std::lock_guard lock(mutex_);
  return {std::string(name), selections_.at(selection).unit, in_use_.size()};
}

std::optional<std::uint32_t> instance::answer_to(const variable_query& query) const {
  const std::lock_guard lock(mutex_);
  const auto found = answers_.find(query);
  return found != answers_.end() ? std::optional(found->second) : std::nullopt;
}

void instance::note_answer(const variable_query& query, std::uint32_t index) {
  const std::lock_guard lock(mutex_);
  answers_.emplace(query, index);
}

std::optional<bool> instance::self_test_result(const std::string& candidate) const {
  const std::lock_guard lock(mutex_);
  const auto found = self_tests_.find(candidate);
  return found != self_tests_.end() ? std::optional(found->second) : std::nullopt;
}

void instance::note_self_test(const std::string& candidate, bool passed) {
  const std::lock_guard lock(mutex_);
  self_tests_[candidate] = passed;
}

}  // namespace cudacompat::load
