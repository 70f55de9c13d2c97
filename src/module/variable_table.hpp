#pragma once

#include <cudacompat/global.hpp>

#include <map>
#include <vector>

#include "module/variant_loader.hpp"

namespace cudacompat::load {

/// The variables of one module in one context, each of which exists once whatever mix of cubins,
/// PTX and late code defines it. The caller locks.
class variable_table {
 public:
  variable_table(std::shared_ptr<const context> where, managed_variables& managed)
      : context_(std::move(where)), managed_(managed) {}

  /// Finds the variables that a part must borrow. Throws a `refusal` if it is a cubin, which
  /// cannot.
  std::vector<format::variable_record> to_borrow(const needed_part& needed) const;
  /// The parts that define what it imports, as far as the module lacks that.
  std::vector<std::uint32_t> to_import_from(const needed_part& needed) const;

  /// Takes in the variables of these loaded parts, and fills their address tables; or neither.
  void add(const std::vector<const needed_part*>& parts);

  /// What defined it first; null if nothing has yet.
  variant_loader* origin_of(const variable_key& key) const;
  detail::variable_place place_of(const variable_key& key) const;

  /// See `detail::code_ref`.
  std::uint64_t managed_context() const { return managed_context_; }

 private:
  /// The driver is asked for an address only when it is needed, since that loads the data.
  struct copy {
    const loaded_part* part;
    const char* symbol;
    system::device_address known_address = 0;

    system::device_address address() const {
      return known_address != 0 ? known_address : part->address_of(symbol);
    }
  };
  struct variable {
    variant_loader* origin;
    std::uint64_t size;
    std::vector<copy> copies;
  };
  using variable_map = std::map<variable_key, variable>;

  void fill_address_tables(const std::vector<const needed_part*>& parts,
                           const variable_map& added) const;

  std::shared_ptr<const context> context_;
  managed_variables& managed_;
  variable_map variables_;
  std::uint64_t managed_context_ = 0;
};

}  // namespace cudacompat::load
