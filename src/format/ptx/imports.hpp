#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/ptx/graph.hpp"

// Lets code use a variable that another module of the driver defines. Its address comes from a
// table in constant memory, which is where ptxas keeps the addresses of a module's own variables
// too. The loader fills the table.
namespace cudacompat::format {

/// For the variables that the splitter has left in a data part.
inline constexpr const char* imported_addresses = "cudacompat_addresses";
/// For those that a part defines, but that were loaded from other code before it.
inline constexpr const char* borrowed_addresses = "cudacompat_addresses_borrowed";

constexpr bool is_address_table(std::string_view symbol) {
  return symbol == imported_addresses || symbol == borrowed_addresses;
}

/// Rewrites functions to reach some variables through a table.
class address_table {
 public:
  /// `variables` are nodes that can be imported, in the order of their slots.
  address_table(const ptx_graph& graph, const char* name,
                const std::vector<std::size_t>& variables);

  /// Empty if it has no slot.
  std::string declaration() const;
  /// The node's definition. Nothing if it reads a constant of the table in a way that depends on
  /// the constant bank; a constant is otherwise read as read-only global data.
  std::optional<std::string> rewrite(const ptx_node& node) const;

 private:
  const ptx_graph& graph_;
  const char* name_;
  std::map<std::size_t, std::size_t> slot_of_node_;
};

/// The module, using `borrowed_addresses` in place of its own variables of these symbols. Nothing
/// if it cannot be shown to compute the same then.
std::optional<std::string> borrow_variables(std::string_view text,
                                            const std::vector<std::string_view>& symbols);

}  // namespace cudacompat::format
