// Our runtime, linked statically, with what only it does.
#include <cudacompat/preflight.hpp>
#include <cudacompat/runtime.hpp>

#include "../../kernels/old_and_new.cu"
#include "basic.hpp"
#include "support/support.hpp"

namespace test {
namespace {

__global__ void count_up(float* values) { values[threadIdx.x] = threadIdx.x; }

template <class T>
T value_at(const T* memory) {
  T value{};
  REQUIRE(cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost) == cudaSuccess);
  return value;
}

}  // namespace

TEST_CASE("a kernel that the real JIT refuses fails alone, and the others keep their constant") {
  int* out = nullptr;
  const int five = 5;
  REQUIRE(cudaMalloc(&out, sizeof *out) == cudaSuccess);
  REQUIRE(cudaMemcpyToSymbol(offset, &five, sizeof five) == cudaSuccess);
  must(must(cc::select(&plain)).launch({1, 1}, out));
  CHECK(value_at(out) == 5);
  masked<<<1, 1>>>(out);
  CHECK(value_at(out) == 5 + 31);
  too_new<<<1, 1>>>(out);
  const cudaError_t status = cudaGetLastError();
  if (must(cc::probe()).driver < cc::cuda_version{11, 7}) {
    CHECK(status == cudaErrorUnsupportedPtxVersion);
    check_contains(cudaGetErrorString(status), {"\"too_new\"", "isspacep", "515"});
    check_contains(fails_with(errc::no_compatible_code, cc::select(&too_new)), {"isspacep"});
  } else {
    CHECK(status == cudaSuccess);
    CHECK(value_at(out) == 5);
  }
}

TEST_CASE("bundles, preflight and the runtime work side by side, through a reset") {
  for (int life = 0; life < 2; ++life) {
    CHECK(must(cc::preflight()).chosen() != nullptr);
    float* values = nullptr;
    REQUIRE(cudaMalloc(&values, 32 * sizeof *values) == cudaSuccess);
    count_up<<<1, 32>>>(values);
    must(must(cc::select<saxpy>(basic, "saxpy")).launch({1, 32}, 32, 2.0F, values, values));
    CHECK(value_at(values + 31) == 93);
    CHECK(cudaDeviceReset() == cudaSuccess);
  }
}

}  // namespace test
