#pragma once

#include <cudacompat/stream_ref.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace cudacompat {

/// One to three sizes, from integers of any type or from a `dim3`.
struct extent {
  template <class X, class Y = int, class Z = int, class = std::enable_if_t<std::is_integral_v<X>>>
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr extent(X width, Y height = 1, Z depth = 1)
      : x(checked(width)), y(checked(height)), z(checked(depth)) {}

  template <class Dim3, class = decltype(std::declval<Dim3>().z)>
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr extent(const Dim3& sizes) : extent(sizes.x, sizes.y, sizes.z) {}

  unsigned x;
  unsigned y;
  unsigned z;

 private:
  /// A size out of range becomes one that the driver refuses, not a smaller one that it runs.
  template <class Integer>
  static constexpr unsigned checked(Integer size) {
    return static_cast<unsigned long long>(size) > ~0U ? ~0U : static_cast<unsigned>(size);
  }
};

/// `{grid, block, shared_bytes, stream}`, as between `<<<` and `>>>`.
struct launch_config {
  // NOLINTNEXTLINE(bugprone-easily-swappable-parameters)
  launch_config(extent blocks, extent threads, std::size_t dynamic_shared_bytes = 0,
                stream_ref on = {}) noexcept
      : grid(blocks), block(threads), shared_bytes(dynamic_shared_bytes), stream(on) {}

  /// Lets the kernel synchronise its whole grid. Needs driver 384.
  [[nodiscard]] launch_config cooperative() const noexcept {
    launch_config changed = *this;
    changed.is_cooperative = true;
    return changed;
  }

  /// Groups the blocks into clusters of this size. Needs sm_90.
  [[nodiscard]] launch_config clustered(extent blocks) const noexcept {
    launch_config changed = *this;
    changed.cluster = blocks;
    return changed;
  }

  /// Lets the kernel start before the one ahead of it in the stream has ended: programmatic
  /// dependent launch. It must call `cudaGridDependencySynchronize()` before it touches that one's
  /// results. Where the kernel's code is for a target before sm_90, it simply starts afterwards.
  [[nodiscard]] launch_config overlapping() const noexcept {
    launch_config changed = *this;
    changed.may_overlap = true;
    return changed;
  }

  extent grid;
  extent block;
  std::size_t shared_bytes;  ///< Up to the GPU's limit: above 48 KB the launch opts in for you.
  stream_ref stream;
  extent cluster = 0;
  bool is_cooperative = false;
  bool may_overlap = false;
};

/// The number of blocks of `block` threads that covers `count` items.
constexpr std::size_t blocks_for(std::size_t count, std::size_t block) {
  return (count + block - 1) / block;
}

}  // namespace cudacompat
