#pragma once

#include <memory>
#include <string>

#include "device/context.hpp"
#include "module/part_code.hpp"

namespace cudacompat::load {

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
  /// Whether loading one leaves other contexts alone, so that PTX can be loaded through them. Only
  /// then does the driver compile several parts at once.
  static bool is_lazy_in(const system::driver& cuda);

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
  /// 0 if it has no such variable.
  system::device_address find_address(const char* symbol) const;

  /// Null if the code belongs to its context.
  const std::shared_ptr<const library>& its_library() const { return library_; }

 private:
  std::shared_ptr<const context> context_;
  std::shared_ptr<const library> library_;
  void* module_ = nullptr;
  format::blamed_code left_out_;
};

}  // namespace cudacompat::load
