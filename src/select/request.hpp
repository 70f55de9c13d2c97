#pragma once

#include <cudacompat/variant.hpp>

#include <optional>
#include <string_view>
#include <vector>

#include "format/bundle/reader.hpp"
#include "select/settings.hpp"

namespace cudacompat::load {

/// What is wanted of a bundle, in the terms that `plan` takes.
class request {
 public:
  /// No name means every kernel. Fails on a name that the bundle cannot have.
  request(const format::bundle_reader& bundle, std::optional<std::string_view> name,
          const detail::settings& settings);

  /// One for each variant of the bundle, in its order.
  std::vector<variant> variants() const;

  /// By the options and CUDACOMPAT_FORCE.
  cudacompat::preferences preferences() const;

  /// The parts of a source variant to compile: all of them, or those that may have the kernel.
  std::vector<std::uint32_t> source_parts(std::uint32_t variant) const;

  /// Marks what the app vetoes, and says what holds up PTX that is too new.
  void annotate(std::vector<candidate>& candidates) const;

  bool has_source() const { return has_source_; }

  /// Whether the name is a template kernel that only NVRTC can supply.
  bool is_late() const { return name && !kernel && contains(*name, "<"); }

  const format::bundle_reader& bundle;
  const std::optional<std::string_view> name;
  const detail::settings& settings;
  std::optional<std::uint32_t> kernel;  ///< Its index, if the bundle lists it.

 private:
  std::string missing_from(std::uint32_t variant) const;

  bool has_source_ = false;
};

/// This machine as far as the driver and the environment tell, without NVRTC.
machine describe_machine(cuda_version driver, gpu_info gpu);

}  // namespace cudacompat::load
