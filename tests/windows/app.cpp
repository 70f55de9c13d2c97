// windows.h first, with all its macros.
#include <windows.h>

// Then ours.
#include <cudacompat/cudacompat.hpp>
#include <cudacompat/plan.hpp>
#include <iostream>

#include "basic.hpp"

// As nvcc leaves a fatbin in a program: one entry of PTX for sm_80, ISA 7.0.
__attribute__((section(".nv_fatb"), used)) const struct {
  unsigned header[4] = {0xBA55ED50, 0x100001, 64 + 64, 0};
  unsigned entry[16] = {0x1010001, 64, 64, 0, 0, 0, 7 << 16, 80};
  char ptx[64] = ".version 7.0\n.target sm_80\n.entry linked()\n{\n}\n";
} fatbin;

int main(int count, char** words) {
  const auto show = [](const auto& result) {
    std::cout << (result ? result.value().report() : result.error().report()).text();
    return result ? 0 : 1;
  };
  const std::string mode = count > 1 ? words[1] : "";
  if (mode == "source")
    return show(cudacompat::select(cudacompat::bundle::from_source(fatbin.ptx).value()));
  if (mode != "preflight") return show(cudacompat::select(basic, "ns::scale<float>"));
  const auto ready = cudacompat::preflight();
  std::cout << (ready ? ready.value() : ready.error().report()).text();
  return ready ? 0 : 1;
}
