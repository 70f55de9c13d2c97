#pragma once

#include <cudacompat/detail/hash.hpp>
#include <cudacompat/result.hpp>

#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cudacompat {

namespace detail {
struct bundle_access;
}

/// A header for `bundle::from_source`.
struct source_file {
  std::string name;  ///< As `#include` spells it.
  std::string text;
};

/// Kernels in several builds. Copies are the same bundle, and share its modules.
///
/// A bundle made at run time gives back its modules with its last copy and its last handle.
class bundle {
 public:
  /// For the code that `cudacompat_add_bundle` generates. The bytes outlive every use.
  constexpr bundle(const unsigned char* bytes, std::size_t size) noexcept
      : bytes_(bytes), size_(size) {}

  /// Opens a `.ccb` file, of which only what is selected is read, so it must stay as it is; or
  /// reads a cubin, PTX or fatbin file. The path is UTF-8. It needs no driver, and fails with
  /// `errc::io_error`, `errc::invalid_image`, `errc::unsupported_format`, or
  /// `errc::kernel_not_found` if there is no kernel.
  static result<bundle> open(std::string_view path) noexcept;

  /// Copies cubins, PTX, fatbins and `.ccb`s, each given as its bytes, and keeps them unpacked. It
  /// fails as `open` does.
  static result<bundle> from_images(const std::vector<std::string_view>& images) noexcept;

  /// Copies CUDA C++ for NVRTC, which compiles it only when it is selected. It may include
  /// `headers` and the toolkit's, and no other file. `compiler_options` are spelt as for nvcc; one
  /// that NVRTC cannot obey gives `errc::invalid_argument`.
  static result<bundle> from_source(std::string_view text,
                                    const std::vector<source_file>& headers = {},
                                    const std::vector<std::string>& compiler_options = {}) noexcept;

 private:
  friend struct detail::bundle_access;

  const unsigned char* bytes_;  ///< At least the header, for a bundle of any origin.
  std::size_t size_;
  std::shared_ptr<const void> storage_;
};

namespace detail {

struct bundle_access {
  static constexpr std::size_t checksum_offset = 16;

  /// The checksum tells apart plug-ins that are loaded at one address, one after the other.
  static std::uint64_t id(const bundle& code) noexcept {
    std::uint64_t checksum = 0;
    std::memcpy(&checksum, code.bytes_ + checksum_offset, sizeof checksum);
    return mix(checksum, reinterpret_cast<std::uintptr_t>(code.bytes_));
  }

  static std::string_view bytes(const bundle& code) noexcept {
    return {reinterpret_cast<const char*>(code.bytes_), code.size_};
  }

  /// Null for an embedded bundle.
  static const std::shared_ptr<const void>& storage(const bundle& code) noexcept {
    return code.storage_;
  }

  static bundle owning(std::string_view header, std::shared_ptr<const void> storage) noexcept {
    bundle made(reinterpret_cast<const unsigned char*>(header.data()), header.size());
    made.storage_ = std::move(storage);
    return made;
  }
};

}  // namespace detail
}  // namespace cudacompat
