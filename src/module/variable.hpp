#pragma once

#include <set>
#include <string>
#include <vector>

#include "module/loaded_part.hpp"

namespace cudacompat::load {

/// One variable of a module, with its copies: a constant has one in each part that reads it.
/// The module's lock guards it, and the context must be current.
class variable {
 public:
  variable(bool is_constant, std::size_t size) : is_constant(is_constant), size(size) {}

  /// Whether one more copy would stay in step with the others.
  bool can_be_copied() const { return copies_.empty() || (is_constant && !is_captured_); }

  /// Gives a part that is about to join the module all that has been written so far.
  void catch_up(const system::driver& cuda, const loaded_part& part, const char* symbol) const;

  void add_copy(const loaded_part& part, std::string_view symbol);
  bool has_copy() const { return !copies_.empty(); }
  system::device_address first_address() { return copies_.front().address(); }

  void write(const load::context& context, std::size_t offset, std::string_view bytes,
             CUstream_st* stream, bool is_capturing);

  const bool is_constant;
  const std::size_t size;

 private:
  struct copy {
    const loaded_part* part;
    std::string symbol;
    system::device_address known_address = 0;

    system::device_address address() {
      if (known_address == 0) known_address = part->address_of(symbol.c_str());
      return known_address;
    }
  };

  /// A copy of `bytes` that lasts as long as the graph that `stream` is capturing.
  const char* keep_for_graph(const system::driver& cuda, std::string_view bytes,
                             CUstream_st* stream);

  std::vector<copy> copies_;
  std::string value_;  ///< Of a constant, as far as `is_written_` says.
  std::vector<bool> is_written_;
  bool is_captured_ = false;
  std::set<std::string> kept_for_graphs_;  ///< Before 11.3, when a graph cannot own them.
};

}  // namespace cudacompat::load
