// An app to ship: plain C++, with no CUDA runtime. It uses the GPU if it can, and says why if not.
#include <cmath>
#include <cudacompat/cudacompat.hpp>
#include <iostream>
#include <vector>

#include "convolve.hpp"
#include "filters.hpp"

namespace {

using samples = std::vector<float>;
using buffer = cudacompat::device_buffer<float>;

samples convolve_on_cpu(const samples& in, const samples& taps) {
  const int count = static_cast<int>(in.size());
  samples out(in.size());
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < tap_count; ++k) {
      const int at = i + radius - k;
      if (at >= 0 && at < count) out[i] += taps[k] * in[at];
    }
  }
  return out;
}

cudacompat::result<samples> convolve_on_gpu(const samples& in, const samples& taps) {
  auto convolve = cudacompat::select<void(const float*, float*, int)>(filters, "convolve");
  if (!convolve) return convolve.error();
  std::cout << convolve.value().report().text();

  auto device_taps = convolve.value().global<float>("taps");
  if (!device_taps) return device_taps.error();
  auto device_in = buffer::copy_of(in.data(), in.size());
  if (!device_in) return device_in.error();
  auto device_out = buffer::allocate(in.size());
  if (!device_out) return device_out.error();

  samples out(in.size());
  auto done = device_taps.value().write(taps.data(), taps.size());
  if (done) {
    done = convolve.value().launch({cudacompat::blocks_for(in.size(), block_size), block_size},
                                   device_in.value().data(), device_out.value().data(),
                                   static_cast<int>(in.size()));
  }
  if (done) done = device_out.value().read(out.data(), out.size());
  if (!done) return done.error();
  return out;
}

void show_other_machines() {
  const cudacompat::machine machines[] = {
      {{11, 4}, {61, 0, "GTX 1060"}},  {{11, 4}, {75, 0, "GTX 1650"}},
      {{12, 2}, {89, 0, "RTX 4060"}},  {{13, 0}, {90, 0, "H100"}},
      {{13, 0}, {120, 0, "RTX 5090"}}, {{14, 0}, {130, 0, "GPU of the future"}}};
  std::cout << "\nOn other machines it would choose:\n";
  for (const cudacompat::machine& machine : machines) {
    const cudacompat::report planned = cudacompat::plan(filters, machine).value();
    std::cout << "  " << machine.gpu.name << " with a driver for CUDA " << to_string(machine.driver)
              << ": "
              << (planned.error.empty() ? to_string(planned.candidates.front())
                                        : "the CPU.\n    " + planned.error)
              << '\n';
  }
}

}  // namespace

int main() {
  samples taps(tap_count);
  for (int k = 0; k < tap_count; ++k) taps[k] = static_cast<float>(k + 1) / 120;
  samples in(1000003);
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = std::sin(static_cast<float>(i % 977));

  const samples expected = convolve_on_cpu(in, taps);
  const cudacompat::result<samples> on_gpu = convolve_on_gpu(in, taps);
  if (!on_gpu) {
    std::cout << on_gpu.error().message() << "\nConvolved " << in.size()
              << " samples on the CPU: out[500] = " << expected[500] << '\n';
    show_other_machines();
    return 0;
  }
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < in.size(); ++i)
    wrong += std::abs(on_gpu.value()[i] - expected[i]) < 1e-5F ? 0 : 1;
  std::cout << "Convolved " << in.size()
            << " samples on the GPU: out[500] = " << on_gpu.value()[500] << ", and " << wrong
            << " differ from the CPU's\n";
  return wrong == 0 ? 0 : 1;
}
