#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "module/loaded_part.hpp"

namespace cudacompat::load {

/// A variable's source, and its identity there.
using variable_key = std::pair<std::uint32_t, std::string>;

/// The `__managed__` variables of a module, which all its contexts share.
class managed_variables {
 public:
  struct variable {
    system::device_address address;
    std::uint64_t size;
    std::string code_key;  ///< Of the part that defines it.
    /// It lives in a library, or else in a context.
    std::shared_ptr<const library> its_library;
    std::shared_ptr<const context> its_context;
  };

  /// Null if it does not exist yet, or no longer. For this and `add`, the caller locks.
  const variable* find(const variable_key& key) const {
    const auto found = variables_.find(key);
    if (found == variables_.end()) return nullptr;
    const variable& known = found->second;
    return known.its_library || known.its_context->confirm_alive() ? &known : nullptr;
  }
  void add(const variable_key& key, variable added) { variables_[key] = std::move(added); }

  /// The one library of this code, through which every context gets the same variables.
  std::shared_ptr<const library> library_of(const system::driver& cuda, const std::string& code_key,
                                            const part_code& code) {
    const std::lock_guard lock(libraries_mutex_);
    std::shared_ptr<const library> found = libraries_[code_key].lock();
    if (!found) libraries_[code_key] = found = std::make_shared<const library>(cuda, code);
    return found;
  }

 private:
  std::map<variable_key, variable> variables_;
  std::mutex libraries_mutex_;
  std::map<std::string, std::weak_ptr<const library>> libraries_;
};

}  // namespace cudacompat::load
