#pragma once

#include <cudacompat/detail/slot.hpp>
#include <cudacompat/report.hpp>

#include <list>
#include <set>
#include <tuple>

#include "common/memo.hpp"
#include "module/variable_table.hpp"
#include "source/store.hpp"

namespace cudacompat::load {

/// What the states of one module in different contexts have in common.
struct shared_module {
  shared_module(format::shared_reader bundle, std::shared_ptr<source_store> sources)
      : bundle(std::move(bundle)), sources(std::move(sources)) {}

  const format::shared_reader bundle;
  const std::shared_ptr<source_store> sources;
  managed_variables managed;
  std::mutex mutex;  ///< Guards all the states, so that no two define a managed variable at once.
};

/// How a module or kernel came to be.
struct selection_record {
  std::shared_ptr<const report> log;
  std::string kernel;
  std::optional<std::uint32_t> unit;
};

/// All that has been selected from one bundle, with equal options, in one context. Safe to share.
///
/// Parts are loaded outside its lock and then committed, which is where the target is pinned.
class module_state {
 public:
  module_state(std::uint64_t key, std::shared_ptr<const load::context> where,
               std::shared_ptr<shared_module> shared);

  variant_loader& loader_at(const code_location& location);
  /// Those that have a committed part, the earliest first.
  std::vector<variant_loader*> loaders_in_use() const;

  /// Not set until the first commit.
  architecture pinned() const;

  /// Appends the parts that these import from, and notes what each must borrow. Throws a `refusal`
  /// if code of this target, or these parts, cannot join the module.
  void resolve(std::vector<needed_part>& parts, architecture target) const;
  /// Adds all of these resolved and loaded parts, or none. False if other code has joined in the
  /// meantime, so that they must be resolved again.
  bool commit(const std::vector<needed_part>& parts, architecture target,
              const std::shared_ptr<const report>& log);

  struct committed_part {
    std::vector<format::variable_record> borrowed;
    std::shared_ptr<const loaded_part> loaded;
    std::shared_ptr<const report> log;
  };
  std::optional<committed_part> committed(const variant_loader& loader, std::uint32_t part) const;

  /// Of a selection that chose this loader, which must be in use.
  std::shared_ptr<const report> report_of(const variant_loader& loader) const;

  /// Selecting the same again makes no new record. The result lacks its `slot_key`.
  detail::code_ref record(selection_record selection, const variant_loader& loader, void* function);
  selection_record selection(std::uint32_t index) const;

  /// Runs `use(const variable_table&)` under the module's lock.
  template <class Use>
  auto with_variables(const Use& use) const {
    const std::lock_guard lock(shared->mutex);
    return use(variables_);
  }

  const std::uint64_t key;
  const std::shared_ptr<const load::context> context;
  const std::shared_ptr<shared_module> shared;

  /// By name, the source that asks, and the number of loaders in use.
  memo<std::tuple<std::string, std::optional<std::uint32_t>, std::size_t>,
       std::shared_ptr<const detail::variable_place>>
      found_variables;
  /// By candidate, for a self-test that has no state.
  memo<std::string, bool> self_tests;

 private:
  using part_key = std::pair<const variant_loader*, std::uint32_t>;

  void resolve_locked(std::vector<needed_part>& parts, architecture target) const;
  void check_local_addresses(const needed_part& needed) const;

  std::list<variant_loader> loaders_;
  std::vector<variant_loader*> in_use_;
  architecture pinned_;
  std::map<part_key, committed_part> committed_;
  variable_table variables_;
  std::set<std::tuple<std::uint32_t, const variant_loader*, format::local_addresses>>
      kinds_of_code_;
  std::vector<selection_record> selections_;
  std::map<std::tuple<const variant_loader*, void*, std::string>, std::uint32_t> selection_numbers_;
};

}  // namespace cudacompat::load
