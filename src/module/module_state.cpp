#include "module/module_state.hpp"

#include <algorithm>

namespace cudacompat::load {
namespace {

format::local_addresses local_addresses_of(const needed_part& needed) {
  return static_cast<format::local_addresses>(
      needed.loader->reader().details_of_part(needed.part).local_addresses);
}

bool borrow_alike(const needed_part& a, const needed_part& b) {
  return std::equal(a.borrowed.begin(), a.borrowed.end(), b.borrowed.begin(), b.borrowed.end(),
                    [](const auto& x, const auto& y) { return x.symbol == y.symbol; });
}

}  // namespace

module_state::module_state(std::uint64_t key, std::shared_ptr<const load::context> where,
                           std::shared_ptr<shared_module> shared)
    : key(key),
      context(std::move(where)),
      shared(std::move(shared)),
      variables_(context, this->shared->managed) {}

variant_loader& module_state::loader_at(const code_location& location) {
  const std::lock_guard lock(shared->mutex);
  for (variant_loader& known : loaders_) {
    const code_location& at = known.location;
    if (at.reader == location.reader && at.variant == location.variant &&
        at.restamp_to == location.restamp_to && at.unit == location.unit) {
      return known;
    }
  }
  return loaders_.emplace_back(context, location, shared->managed);
}

std::vector<variant_loader*> module_state::loaders_in_use() const {
  const std::lock_guard lock(shared->mutex);
  return in_use_;
}

architecture module_state::pinned() const {
  const std::lock_guard lock(shared->mutex);
  return pinned_;
}

void module_state::resolve(std::vector<needed_part>& parts, architecture target) const {
  const std::lock_guard lock(shared->mutex);
  resolve_locked(parts, target);
}

void module_state::resolve_locked(std::vector<needed_part>& parts, architecture target) const {
  if (pinned_.sm != 0 && pinned_ != target) {
    throw refusal{cat("this module already has kernels compiled for ", pinned_)};
  }
  std::set<part_key> listed;
  for (const needed_part& each : parts) listed.emplace(each.loader, each.part);
  for (std::size_t i = 0; i < parts.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    variant_loader* const loader = parts[i].loader;
    if (const auto known = committed_.find({loader, parts[i].part}); known != committed_.end()) {
      parts[i].borrowed = known->second.borrowed;
      continue;
    }
    check_local_addresses(parts[i]);
    parts[i].borrowed = variables_.to_borrow(parts[i]);
    for (const std::uint32_t data : variables_.to_import_from(parts[i])) {
      if (listed.emplace(loader, data).second) parts.push_back({loader, data});
    }
  }
}

// The splitter keeps all such code of a source in one variant together. Nothing can do that for
// two.
void module_state::check_local_addresses(const needed_part& needed) const {
  using format::local_addresses;
  const local_addresses own = local_addresses_of(needed);
  for (const auto& [unit, loader, other] : kinds_of_code_) {
    const bool could_meet = unit == needed.loader->unit_of(needed.part) &&
                            loader != needed.loader && own != local_addresses::none &&
                            other != local_addresses::none;
    if (could_meet && (own == local_addresses::some || other == local_addresses::some)) {
      throw refusal{
          "it could not share function pointers, offsets into constant memory or variables of "
          "inline PTX with it",
          0, errc::duplicate_variable};
    }
  }
}

bool module_state::commit(const std::vector<needed_part>& parts, architecture target,
                          const std::shared_ptr<const report>& log) {
  const std::lock_guard lock(shared->mutex);
  std::vector<needed_part> now = parts;
  resolve_locked(now, target);
  if (!std::equal(parts.begin(), parts.end(), now.begin(), now.end(), borrow_alike)) return false;

  std::vector<const needed_part*> added;
  for (const needed_part& each : parts) {
    if (!committed_.contains({each.loader, each.part})) added.push_back(&each);
  }
  variables_.add(added);
  for (const needed_part* each : added) {
    committed_.insert({{each->loader, each->part}, {each->borrowed, each->loaded, log}});
    kinds_of_code_.emplace(each->loader->unit_of(each->part), each->loader,
                           local_addresses_of(*each));
    if (std::ranges::count(in_use_, each->loader) == 0) in_use_.push_back(each->loader);
  }
  pinned_ = target;
  return true;
}

auto module_state::committed(const variant_loader& loader, std::uint32_t part) const
    -> std::optional<committed_part> {
  const std::lock_guard lock(shared->mutex);
  const auto found = committed_.find({&loader, part});
  return found != committed_.end() ? std::optional(found->second) : std::nullopt;
}

std::shared_ptr<const report> module_state::report_of(const variant_loader& loader) const {
  const std::lock_guard lock(shared->mutex);
  return committed_.lower_bound({&loader, 0})->second.log;
}

detail::code_ref module_state::record(selection_record selection, const variant_loader& loader,
                                      void* function) {
  const std::lock_guard lock(shared->mutex);
  const auto [place, is_new] = selection_numbers_.try_emplace(
      {&loader, function, selection.kernel}, static_cast<std::uint32_t>(selections_.size()));
  if (is_new) selections_.push_back(std::move(selection));
  return {key,      0,       context->id,          variables_.managed_context(),
          function, pinned_, context->gpu.ordinal, place->second};
}

selection_record module_state::selection(std::uint32_t index) const {
  const std::lock_guard lock(shared->mutex);
  return selections_.at(index);
}

}  // namespace cudacompat::load
