#pragma once

#include <memory>

#include "fatbin/split_entry.hpp"
#include "module/module_state.hpp"

namespace cudacompat::load {

/// One image of a fatbin in one context, loaded as far as it has been asked for. Safe to share.
class loaded_image {
 public:
  virtual ~loaded_image() = default;

  /// The part that defines this kernel or variable, which is loaded for as long as this image is;
  /// null if there is none. Throws a `refusal` if the driver does not take it.
  virtual std::shared_ptr<const loaded_part> part_with_kernel(const char* symbol) = 0;
  /// 0 if there is no such variable. It fails likewise.
  virtual system::device_address address_of(const char* symbol) = 0;
};

/// Loads a cubin now, from `shared` if that is a library of it. Throws a `refusal`.
std::unique_ptr<loaded_image> load_whole(std::shared_ptr<const context> where,
                                         const part_code& cubin,
                                         std::shared_ptr<const library> shared);

/// Loads nothing yet. `location` is that of a bundle of symbols; if `source` gave it, a part that
/// cannot be read is made again.
std::unique_ptr<loaded_image> load_by_parts(std::shared_ptr<const context> where,
                                            std::shared_ptr<shared_module> shared,
                                            const code_location& location, split_entry* source);

}  // namespace cudacompat::load
