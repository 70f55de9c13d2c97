// One kernel with a Hopper form and a portable one, which lay out their results differently.
#include <cudacompat/cudacompat.hpp>
#include <iostream>
#include <numeric>
#include <vector>

#include "reductions.hpp"

int main() {
  using pixel = unsigned char;
  const auto sum = cudacompat::select<void(const pixel*, int*)>(reductions, "sum");
  if (!sum) {
    std::cout << sum.error().message() << '\n';
    return 1;
  }
  // Ask what the code was compiled for, not what the GPU is: an H100 on an old driver, like any GPU
  // after Hopper, runs the portable form.
  const bool uses_clusters =
      sum.value().target() == cudacompat::architecture{90, cudacompat::feature_set::exact};
  constexpr int blocks = 64;
  constexpr int threads = 128;
  const cudacompat::launch_config plain(blocks, threads);

  std::vector<pixel> values(std::size_t{blocks} * threads * 16);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<pixel>(i * i % 251);
  std::vector<int> sums(uses_clusters ? blocks / 4 : blocks);
  const auto in = cudacompat::device_buffer<pixel>::copy_of(values.data(), values.size()).value();
  const auto out = cudacompat::device_buffer<int>::allocate(sums.size()).value();
  sum.value().launch(uses_clusters ? plain.clustered(4) : plain, in.data(), out.data()).value();
  out.read(sums.data(), sums.size()).value();

  const int total = std::accumulate(sums.begin(), sums.end(), 0);
  std::cout << to_string(sum.value().target()) << " summed to " << total << '\n';
  return total == std::accumulate(values.begin(), values.end(), 0) ? 0 : 1;
}
