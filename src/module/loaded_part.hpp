#pragma once

#include <memory>
#include <string>

#include "device/context.hpp"
#include "format/bundle/layout.hpp"

namespace cudacompat::load {

/// A part as the driver is given it.
struct part_code {
  std::string bytes;  ///< A cubin, PTX or a fatbin.
  bool needs_jit = false;
  bool has_much_to_compile = false;  ///< Enough kernels and code to keep several cores busy.
  format::part_record record = {};
};

/// Code that the driver holds apart from any context, unloaded with this object. Its `__managed__`
/// variables exist once for all contexts, and outlive them.
class library {
 public:
  /// Throws a `refusal` if the code is to blame.
  library(const system::driver& cuda, const part_code& code);
  library(const library&) = delete;
  library& operator=(const library&) = delete;
  ~library();

  static bool is_offered_by(const system::driver& cuda);

  void* handle() const { return handle_; }

 private:
  const system::driver& cuda_;
  void* handle_ = nullptr;
};

/// One part as a module of the driver, unloaded with this object.
class loaded_part {
 public:
  /// `where` must be current. `shared` may be a library of this code, to take the module from.
  /// Throws a `refusal` if the code is to blame.
  loaded_part(std::shared_ptr<const context> where, const part_code& code,
              std::shared_ptr<const library> shared);
  loaded_part(const loaded_part&) = delete;
  loaded_part& operator=(const loaded_part&) = delete;
  ~loaded_part();

  /// With lazy loading it is only here that the kernel reaches the GPU, or is refused.
  void* function(const char* symbol) const;
  system::device_address address_of(const char* symbol) const;

  /// Null if the code belongs to its context.
  const std::shared_ptr<const library>& its_library() const { return library_; }

 private:
  std::shared_ptr<const context> context_;
  std::shared_ptr<const library> library_;
  void* module_ = nullptr;
};

}  // namespace cudacompat::load
