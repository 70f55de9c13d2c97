#pragma once

#include <cudacompat/detail/signature.hpp>
#include <cudacompat/variant.hpp>

#include <optional>
#include <string_view>
#include <vector>

#include "module/variant_loader.hpp"
#include "select/settings.hpp"

namespace cudacompat::load {

/// A kernel as the app asks for it.
struct kernel_query {
  std::optional<std::string_view> name;  ///< Nothing for all of them.
  detail::signature claimed = {};
};

/// What is wanted of a bundle, in the terms that `plan` takes.
class request {
 public:
  /// Fails on a name that the bundle cannot have.
  request(const format::bundle_reader& bundle, const kernel_query& query,
          const detail::settings& settings);

  /// One for each variant of the bundle, in its order.
  std::vector<variant> variants() const;
  /// By the options and CUDACOMPAT_FORCE.
  cudacompat::preferences preferences() const;
  /// The parts of a source variant to compile: all of them, or those that may have the kernel.
  std::vector<std::uint32_t> source_parts(std::uint32_t variant) const;

  /// Marks it if the app vetoes it, and says what it lacks or what holds up its PTX.
  void annotate(candidate& candidate) const;
  /// Every candidate on `host`, annotated and ranked.
  std::vector<candidate> plan_on(const machine& host) const;

  /// Where the wanted kernel is in some code, if it is there at all.
  std::optional<format::entry_record> entry_in(const variant_loader& loader) const;

  bool has_source() const { return has_source_; }
  /// The name without its source, if it is a template kernel that only NVRTC can supply.
  std::string_view late_kernel() const;

  const format::bundle_reader& bundle;
  const std::optional<std::string_view> name;
  const detail::signature claimed;
  const detail::settings& settings;
  std::optional<std::uint32_t> kernel;  ///< Its index, if the bundle lists it.

 private:
  std::string missing_from(std::uint32_t variant) const;
  bool may_be_in_unit(std::uint32_t unit) const;

  bool has_source_ = false;
};

}  // namespace cudacompat::load
