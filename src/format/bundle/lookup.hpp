#pragma once

#include <cudacompat/detail/signature.hpp>

#include <optional>
#include <string_view>

#include "format/bundle/reader.hpp"

// From a name as the app writes it to a kernel of a bundle.
namespace cudacompat::format {

/// "audio.cu:clear", in which the source is optional.
struct kernel_name {
  explicit kernel_name(std::string_view text);

  /// Whether a kernel of this source could be meant.
  bool allows(std::string_view its_source) const;

  std::string_view source;
  std::string_view kernel;
};

/// Nothing if no kernel has this name. If several do, the one that fits `claimed`; else it fails
/// with `errc::ambiguous_name`, and lists names that tell them apart.
std::optional<std::uint32_t> find_kernel(const bundle_reader& bundle, std::string_view name,
                                         const detail::signature& claimed = {});

/// Likewise for code that NVRTC has made, whose templates are not known: no literal is converted.
std::optional<std::uint32_t> find_compiled_kernel(const bundle_reader& bundle,
                                                  std::string_view name,
                                                  const detail::signature& claimed = {});

/// Fails with `errc::kernel_not_found`, and names the nearest kernels.
[[noreturn]] void no_such_kernel(const bundle_reader& bundle, std::string_view name);

}  // namespace cudacompat::format
