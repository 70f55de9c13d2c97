#pragma once

#include <string>

namespace cudacompat {

/// A major.minor pair. The tag keeps CUDA and PTX versions apart; 0.0 means "not known".
template <class Tag>
struct basic_version {
  int major = 0;
  int minor = 0;

  constexpr bool known() const { return major != 0; }

  friend constexpr bool operator==(basic_version a, basic_version b) {
    return a.major == b.major && a.minor == b.minor;
  }
  friend constexpr bool operator<(basic_version a, basic_version b) {
    return a.major != b.major ? a.major < b.major : a.minor < b.minor;
  }
  friend constexpr bool operator!=(basic_version a, basic_version b) { return !(a == b); }
  friend constexpr bool operator>(basic_version a, basic_version b) { return b < a; }
  friend constexpr bool operator<=(basic_version a, basic_version b) { return !(b < a); }
  friend constexpr bool operator>=(basic_version a, basic_version b) { return !(a < b); }
};

/// The version of a toolkit, of NVRTC, or of the CUDA that a driver implements.
using cuda_version = basic_version<struct cuda_version_tag>;

/// A PTX ISA version, as in the `.version` directive.
using ptx_version = basic_version<struct ptx_version_tag>;

/// "12.4".
template <class Tag>
inline std::string to_string(basic_version<Tag> version) {
  return std::to_string(version.major) + '.' + std::to_string(version.minor);
}

}  // namespace cudacompat
