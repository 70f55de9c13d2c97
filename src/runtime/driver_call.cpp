#include "runtime/driver_call.hpp"

#include "system/driver.hpp"

namespace cudacompat::runtime {

void* driver_symbol::look_up() const {
  if (is_missing_.load(std::memory_order_relaxed)) return nullptr;
  void* found = system::driver::opened().symbol(name_);
  found_.store(found, std::memory_order_relaxed);
  is_missing_.store(found == nullptr, std::memory_order_relaxed);
  return found;
}

void* driver_symbol::require() const {
  void* found = look_up();
  if (found == nullptr) throw missing_entry_point{name_};
  return found;
}

}  // namespace cudacompat::runtime
