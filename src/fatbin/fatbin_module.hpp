#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "fatbin/loaded_image.hpp"

namespace cudacompat::load {

/// The GPU code that nvcc made of one source, or of one device link, in every context. Safe to
/// share.
///
/// Nothing is read before it is asked for. Each context then gets the first image of the plan that
/// its driver takes, and keeps that one. A failure explains itself, and has the driver's status.
class fatbin_module {
 public:
  /// Each points at a fatbin that outlives this. `relocatable` are the inputs of the device link
  /// that made `code`, which are linked again if none of its images will do.
  fatbin_module(const void* code, std::vector<const void*> relocatable);
  ~fatbin_module();

  /// Only before anything is loaded.
  void note_managed_variable() { has_managed_variables_ = true; }

  struct found_kernel {
    void* function;
    architecture target;
    std::shared_ptr<const library> its_library;  ///< Null if the code belongs to its context.
  };
  /// Loads it. Fails with `errc::kernel_not_found` if the image lacks it.
  found_kernel kernel(const std::shared_ptr<const context>& where, const char* symbol);

  /// Loads it. Fails with `errc::variable_not_found` if the image lacks it.
  system::device_address variable(const std::shared_ptr<const context>& where, const char* symbol);

  /// Gives back what was loaded into contexts that have ended.
  void forget_dead_contexts();

 private:
  struct contents;
  class choice;

  std::shared_ptr<choice> choice_in(const std::shared_ptr<const context>& where);

  const void* const code_;
  const std::vector<const void*> relocatable_;
  bool has_managed_variables_ = false;
  std::mutex mutex_;
  std::unique_ptr<contents> contents_;
  std::map<std::uint64_t, std::shared_ptr<choice>> by_context_;
};

}  // namespace cudacompat::load
