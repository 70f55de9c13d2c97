#pragma once

#include "module/module_state.hpp"
#include "select/request.hpp"

namespace cudacompat::load {

/// Finds or makes the compiled source that one request needs.
class source_route {
 public:
  source_route(module_state& module, const request& wanted, const progress* watcher)
      : module_(module), wanted_(wanted), watcher_(watcher) {}

  /// Appends a variant for each earlier result that has what is wanted. It opens no compiler.
  void add_cached(std::vector<variant>& variants);

  /// Compiles, unless the candidate is a cached one. Throws a `refusal`.
  std::vector<code_location> locations_of(const candidate& candidate);

  /// Gives up the results behind a candidate, so that they are made again.
  void discard(const candidate& candidate);

 private:
  struct cached_result {
    std::uint32_t source_variant;
    std::vector<code_location> locations;
  };

  source_order order_for(std::uint32_t part) const;
  /// For the wanted kernel without the others, if that may be possible.
  std::optional<source_order> order_for_one_kernel(std::uint32_t part) const;
  std::optional<code_location> find_part(std::uint32_t part);
  code_location compile_part(std::uint32_t part, const candidate& candidate);
  std::vector<code_location> find(std::uint32_t source_variant);
  code_location location_of(format::shared_reader result, const source_order& order) const;

  module_state& module_;
  const request& wanted_;
  const progress* watcher_;
  architecture gpu_;
  std::map<std::size_t, cached_result> cached_;  ///< By position among the variants.
};

}  // namespace cudacompat::load
