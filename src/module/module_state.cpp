#include "module/module_state.hpp"

#include <algorithm>

#include "format/image/symbols.hpp"
#include "select/settings.hpp"

namespace cudacompat::load {
namespace {

options without_log(const options& options) {
  return detail::options_access::settings_of(options).log ? options.log(nullptr) : options;
}

std::vector<format::variable_record> variables_in(const needed_part& needed) {
  return needed.from->reader().variables(needed.from->reader().part(needed.part));
}

}  // namespace

module_state::module_state(std::shared_ptr<const load::context> where,
                           std::shared_ptr<const format::bundle_reader> code,
                           std::uint64_t module_key, const cudacompat::options& options,
                           std::shared_ptr<source_store> compiled)
    : context(std::move(where)),
      bundle(std::move(code)),
      module_key(module_key),
      options(without_log(options)),
      sources(std::move(compiled)) {}

variant_loader& module_state::loader_at(const code_location& location) {
  const std::lock_guard lock(mutex_);
  for (variant_loader& known : loaders_) {
    const code_location& at = known.location;
    if (at.reader == location.reader && at.variant == location.variant &&
        at.restamp_to == location.restamp_to && at.unit == location.unit) {
      return known;
    }
  }
  return loaders_.emplace_back(context, location);
}

architecture module_state::pinned() const {
  const std::lock_guard lock(mutex_);
  return pinned_;
}

void module_state::check_fit(const std::vector<needed_part>& parts, architecture target) const {
  const std::lock_guard lock(mutex_);
  check_fit_locked(parts, target);
}

void module_state::check_fit_locked(const std::vector<needed_part>& parts,
                                    architecture target) const {
  if (pinned_.sm != 0 && pinned_ != target) {
    throw refusal{cat("this module already has kernels compiled for ", pinned_)};
  }
  for (const needed_part& needed : parts) {
    if (variables_.empty() || committed_.count({needed.from, needed.part}) != 0) continue;
    for (const format::variable_record& record : variables_in(needed)) {
      const std::string name = needed.from->identity_of(record);
      const auto known = variable_indices_.find({needed.from->unit_of(needed.part), name});
      if (known == variable_indices_.end()) continue;
      const variable& existing = variables_[known->second];
      if (!existing.can_be_copied() || existing.size != record.size) {
        throw refusal{cat("it would get a second copy of variable ", in_quotes(name)), 0,
                      errc::duplicate_variable};
      }
    }
  }
}

void module_state::commit(const std::vector<needed_part>& parts, architecture target,
                          const std::shared_ptr<const report>& log) {
  const std::lock_guard lock(mutex_);
  check_fit_locked(parts, target);
  const auto for_each_new_variable = [&](const auto& visit) {
    for (const needed_part& needed : parts) {
      if (committed_.count({needed.from, needed.part}) != 0) continue;
      for (const format::variable_record& record : variables_in(needed)) {
        const std::uint32_t index = variable_index_locked(*needed.from, needed.part, record);
        visit(variables_[index], *needed.loaded, needed.from->reader().text(record.symbol));
      }
    }
  };
  for_each_new_variable([&](variable& shared, const loaded_part& part, std::string_view symbol) {
    shared.catch_up(context->cuda, part, symbol.data());
  });

  // The driver has no say from here on.
  for_each_new_variable([](variable& shared, const loaded_part& part, std::string_view symbol) {
    shared.add_copy(part, symbol);
  });
  for (const needed_part& needed : parts) {
    committed_.insert(
        {{needed.from, needed.part}, {{needed.from, needed.part, {}, needed.loaded}, log}});
    if (std::count(in_use_.begin(), in_use_.end(), needed.from) == 0)
      in_use_.push_back(needed.from);
  }
  pinned_ = target;
}

std::optional<module_state::committed_part> module_state::committed(const variant_loader& from,
                                                                    std::uint32_t part) const {
  const std::lock_guard lock(mutex_);
  const auto found = committed_.find({&from, part});
  return found != committed_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<variant_loader*> module_state::loaders_in_use() const {
  const std::lock_guard lock(mutex_);
  return in_use_;
}

detail::code_ref module_state::record(selection_record selection, void* function) {
  const std::lock_guard lock(mutex_);
  const auto index = static_cast<std::uint32_t>(selections_.size());
  selections_.push_back(std::move(selection));
  return {module_key, context->id, function, pinned_, context->gpu.ordinal, index};
}

selection_record module_state::selection(std::uint32_t index) const {
  const std::lock_guard lock(mutex_);
  return selections_.at(index);
}

std::uint32_t module_state::variable_index(const variant_loader& from, std::uint32_t part,
                                           const format::variable_record& record) {
  const std::lock_guard lock(mutex_);
  return variable_index_locked(from, part, record);
}

std::uint32_t module_state::variable_index_locked(const variant_loader& from, std::uint32_t part,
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

module_state::variable_query module_state::query_for(std::string_view name,
                                                     std::uint32_t selection) const {
  const std::lock_guard lock(mutex_);
  return {std::string(name), selections_.at(selection).unit, in_use_.size()};
}

std::optional<std::uint32_t> module_state::answer_to(const variable_query& query) const {
  const std::lock_guard lock(mutex_);
  const auto found = answers_.find(query);
  return found != answers_.end() ? std::optional(found->second) : std::nullopt;
}

void module_state::note_answer(const variable_query& query, std::uint32_t index) {
  const std::lock_guard lock(mutex_);
  answers_.emplace(query, index);
}

std::optional<bool> module_state::self_test_result(const std::string& candidate) const {
  const std::lock_guard lock(mutex_);
  const auto found = self_tests_.find(candidate);
  return found != self_tests_.end() ? std::optional(found->second) : std::nullopt;
}

void module_state::note_self_test(const std::string& candidate, bool passed) {
  const std::lock_guard lock(mutex_);
  self_tests_[candidate] = passed;
}

}  // namespace cudacompat::load
