#include <cstdio>
#include <cudacompat/cudacompat.hpp>

#include "mine.hpp"

int use_kernel() {
  const auto set = cudacompat::select<void(int*)>(mine, "set");
  std::puts((set ? set.value().report() : set.error().report()).text().c_str());
  return set && set.value().launch({1, 1}, nullptr) ? 0 : 1;
}
