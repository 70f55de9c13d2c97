#include <cuda.h>

#include "gpu/runtime.cuh"
#include "shared_state.hpp"

namespace test {
namespace {

int result_of(const cc::options& options, const char* name, int argument = 0) {
  const cc::stream_ref stream = cudaStreamLegacy;  // A green context has none for each thread.
  const auto out = must(cc::device_buffer<int>::allocate(1));
  must(must(cc::select<state_kernel>(shared_state, name, options))
           .launch({1, 1, 0, stream}, out.data(), argument));
  int value = 0;
  must(out.read(&value, 1, stream));
  return value;
}

}  // namespace

TEST_CASE("a managed variable is one for all contexts, also while a stream is captured") {
  for (const cc::route route : routes()) {
    const cc::options options = only(route, cc::options().nvrtc(TEST_TOOLKIT_DIR));
    must(cc::use_device(0));
    result_of(options, "double_managed");
    void* second = nullptr;
    call_driver("cuCtxCreate_v2", &second, 0U, 0);
    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    ok(cudaStreamCreate(&stream));
    ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    must(cc::select(shared_state, "double_managed", options));
    ok(cudaStreamEndCapture(stream, &graph));
    result_of(options, "double_managed");
    CHECK(result_of(options, "read_managed") == 12);
    call_driver("cuCtxDestroy_v2", second);
    CHECK(result_of(options, "read_managed") == 12);
  }
}

TEST_CASE("a green context has the variables of its primary one" *
          doctest::skip(!cc::system::environment("CUDACOMPAT_MAX_DRIVER").empty())) {
  const cc::options options = cc::options().forbid_jit();
  must(cc::use_device(0));
  must(must(must(cc::select(shared_state, "count_up", options)).global<int>("table")).write(70));
  CUdevResource all{};
  CUdevResource some{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  unsigned groups = 1;
  call_driver("cuDeviceGetDevResource", 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  call_driver("cuDevSmResourceSplitByCount", &some, &groups, &all, nullptr, 0U, 16U);
  call_driver("cuDevResourceGenerateDesc", &description, &some, 1U);
  call_driver("cuGreenCtxCreate", &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  call_driver("cuCtxFromGreenCtx", &context, green);
  call_driver("cuCtxSetCurrent", context);
  CHECK(result_of(options, "read_table_a") == 70);
  result_of(options, "count_up", 4);

  cudaStream_t stream = nullptr;  // One that a use of the null stream would stop capturing.
  cudaGraph_t graph = nullptr;
  ok(cudaStreamCreate(&stream));
  ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  must(must(cc::select<state_kernel>(shared_state, "read_table_b", options))
           .launch({1, 1, 0, stream}, nullptr, 0));
  ok(cudaStreamEndCapture(stream, &graph));
  ok(cudaGraphDestroy(graph));
  ok(cudaStreamDestroy(stream));

  must(cc::use_device(0));
  call_driver("cuGreenCtxDestroy", green);
  CHECK(result_of(options, "read_counter") == 9);
}

}  // namespace test
