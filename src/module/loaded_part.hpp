#pragma once

#include <memory>
#include <string>

#include "device/context.hpp"
#include "format/bundle/layout.hpp"

namespace cudacompat::load {

/// One part as a module of the driver, unloaded with this object.
class loaded_part {
 public:
  /// `where` must be current. PTX ends in a zero byte. Throws a `refusal` if the code is to blame.
  loaded_part(std::shared_ptr<const context> where, const char* code, bool is_ptx,
              const format::part_record& record);
  loaded_part(const loaded_part&) = delete;
  loaded_part& operator=(const loaded_part&) = delete;
  ~loaded_part();

  /// With lazy loading it is only here that the kernel reaches the GPU, or is refused.
  void* function(const char* symbol) const;

  system::device_address address_of(const char* symbol) const;

 private:
  void check(int result, const char* log = "") const;

  std::shared_ptr<const load::context> context_;
  void* module_ = nullptr;
  void* library_ = nullptr;
};

}  // namespace cudacompat::load
