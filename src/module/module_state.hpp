#pragma once

#include <cudacompat/detail/slot.hpp>
#include <cudacompat/options.hpp>
#include <cudacompat/report.hpp>

#include <list>

#include "module/variable.hpp"
#include "module/variant_loader.hpp"
#include "source/store.hpp"

namespace cudacompat::load {

/// How a module or kernel came to be.
struct selection_record {
  std::shared_ptr<const report> log;
  std::string kernel;
  std::optional<std::uint32_t> unit;
};

/// A module: all that has been selected from one bundle, with one set of options, in one context.
///
/// Parts are loaded outside its lock and then committed, which is where the variant is pinned.
class module_state {
 public:
  module_state(std::shared_ptr<const load::context> where,
               std::shared_ptr<const format::bundle_reader> code, std::uint64_t module_key,
               const cudacompat::options& options, std::shared_ptr<source_store> compiled);

  variant_loader& loader_at(const code_location& location);

  /// Not set until the first commit.
  architecture pinned() const;

  /// Throws a `refusal` if code of this target, or these parts' variables, cannot join the module.
  void check_fit(const std::vector<needed_part>& parts, architecture target) const;

  /// Adds all of these loaded parts, or none.
  void commit(const std::vector<needed_part>& parts, architecture target,
              const std::shared_ptr<const report>& log);

  struct committed_part {
    needed_part needed;
    std::shared_ptr<const report> log;
  };
  std::optional<committed_part> committed(const variant_loader& from, std::uint32_t part) const;

  /// Those that have a committed part, the earliest first.
  std::vector<variant_loader*> loaders_in_use() const;

  detail::code_ref record(selection_record selection, void* function);
  selection_record selection(std::uint32_t index) const;

  /// The number of a variable, which is the same for all its copies.
  std::uint32_t variable_index(const variant_loader& from, std::uint32_t part,
                               const format::variable_record& record);

  /// All that decides which variable a name means.
  struct variable_query {
    std::string name;
    std::optional<std::uint32_t> own_unit;
    std::size_t loaders_in_use;

    bool operator<(const variable_query& other) const {
      return std::tie(name, own_unit, loaders_in_use) <
             std::tie(other.name, other.own_unit, other.loaders_in_use);
    }
  };
  variable_query query_for(std::string_view name, std::uint32_t selection) const;

  /// A search walks every part, so its outcome is kept.
  std::optional<std::uint32_t> answer_to(const variable_query& query) const;
  void note_answer(const variable_query& query, std::uint32_t index);

  /// Runs `use(variable&)` under the module's lock.
  template <class Use>
  auto with_variable(std::uint32_t index, const Use& use) {
    const std::lock_guard lock(mutex_);
    return use(variables_.at(index));
  }

  /// Whether the app's self-test passed this candidate; nothing if it has not run.
  std::optional<bool> self_test_result(const std::string& candidate) const;
  void note_self_test(const std::string& candidate, bool passed);

  const std::shared_ptr<const load::context> context;
  const std::shared_ptr<const format::bundle_reader> bundle;
  const std::uint64_t module_key;
  const cudacompat::options options;  ///< Without the log callback, which belongs to one call.
  const std::shared_ptr<source_store> sources;

 private:
  using variable_key = std::pair<std::uint32_t, std::string>;  // The source, and the name.
  using part_key = std::pair<const variant_loader*, std::uint32_t>;

  void check_fit_locked(const std::vector<needed_part>& parts, architecture target) const;
  std::uint32_t variable_index_locked(const variant_loader& from, std::uint32_t part,
                                      const format::variable_record& record);

  mutable std::mutex mutex_;
  std::list<variant_loader> loaders_;
  std::vector<variant_loader*> in_use_;
  architecture pinned_;
  std::map<part_key, committed_part> committed_;
  std::vector<selection_record> selections_;
  std::vector<variable> variables_;
  std::map<variable_key, std::uint32_t> variable_indices_;
  std::map<variable_query, std::uint32_t> answers_;
  std::map<std::string, bool> self_tests_;
};

}  // namespace cudacompat::load
