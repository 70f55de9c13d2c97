// Built with --default-stream per-thread, and linked to the CUDA runtime.
#include "basic.hpp"
#include "gpu/runtime.cuh"
#include "shared_state.hpp"

namespace test {
namespace {

__global__ void set_after_a_while(float* value, float to) {
  for (const long long start = clock64(); clock64() - start < 20000000;) {
  }
  *value = to;
}

template <class T>
T* allocate() {
  T* memory = nullptr;
  ok(cudaMalloc(&memory, 8 * sizeof(T)));
  ok(cudaMemset(memory, 0, 8 * sizeof(T)));
  ok(cudaDeviceSynchronize());
  return memory;
}

template <class T>
T fetch(const T* memory, cudaStream_t stream) {
  T value{};
  ok(cudaMemcpyAsync(&value, memory, sizeof value, cudaMemcpyDeviceToHost, stream));
  ok(cudaStreamSynchronize(stream));
  return value;
}

template <class Work>
cudaGraphExec_t capture(cudaStream_t stream, const Work& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  ok(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  ok(cudaStreamEndCapture(stream, &graph));
  ok(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  ok(cudaGraphDestroy(graph));
  return ready;
}

}  // namespace

TEST_CASE("every route shares the runtime's memory and streams") {
  cudaStream_t own = nullptr;
  ok(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
  for (const cc::route route : routes()) {
    const auto kernel = must(cc::select<saxpy>(basic, "saxpy", only(route)));
    for (cudaStream_t stream : {own, cudaStream_t{}}) {
      float* values = allocate<float>();
      set_after_a_while<<<1, 1, 0, stream>>>(values, 4);
      must(kernel.launch({dim3(1), dim3(32), 0, stream}, 1, 2.0F, values, values + 1));
      CHECK(fetch(values + 1, stream) == 8);
      ok(cudaFree(values));
    }
  }
  CHECK(cc::launch_config(1, 1).stream.native_handle() == cudaStreamPerThread);
}

TEST_CASE("selecting, writing a constant and launching work while a stream is captured") {
  for (const cc::route route : routes()) {
    const cc::options options = only(route, {});
    int* out = allocate<int>();
    const auto table =
        must(must(cc::select(shared_state, "read_table_a", options)).global<int>("table"));
    must(table.write(100));
    cudaGraphExec_t graph = capture(cudaStreamPerThread, [&] {
      const auto reader = must(cc::select<state_kernel>(shared_state, "read_table_b", options));
      must(reader.launch({1, 1, 50000}, out, 0));
      must(table.write(cudaStreamPerThread, 200));
      must(reader.launch({1, 1}, out + 1, 0));
    });
    const auto later = must(cc::select<state_kernel>(shared_state, "read_table_c", options));
    CHECK(fetch(out, nullptr) == 0);
    ok(cudaGraphLaunch(graph, nullptr));
    must(later.launch({1, 1}, out + 2, 0));
    CHECK(fetch(out, nullptr) == 101);
    CHECK(fetch(out + 1, nullptr) == 201);
    CHECK(fetch(out + 2, nullptr) == 202);
  }
}

TEST_CASE("writes to a constant keep the order of their stream") {
  int* out = allocate<int>();
  float* delay = allocate<float>();
  const cc::module loaded = must(cc::select(shared_state, cc::options().private_instance()));
  const auto table = must(loaded.global<int>("table"));
  set_after_a_while<<<1, 1>>>(delay, 0);
  for (int i = 0; i < 3; ++i) {
    must(table.write(cudaStreamPerThread, i * 1000));
    must(must(loaded.kernel<state_kernel>("read_table_c")).launch({1, 1}, out + i, 0));
  }
  for (int i = 0; i < 3; ++i) CHECK(fetch(out + i, nullptr) == i * 1000 + 2);
}

TEST_CASE("a write takes pinned, managed and device memory in its stream's turn") {
  const auto reader = must(
      cc::select<state_kernel>(shared_state, "read_table_a", cc::options().private_instance()));
  const auto table = must(reader.global<float>("table"));
  float* sources[3] = {allocate<float>()};
  ok(cudaMallocHost(&sources[1], sizeof(float)));
  ok(cudaMallocManaged(&sources[2], sizeof(float)));
  float value = 0;
  for (float* source : sources) {
    set_after_a_while<<<1, 1>>>(source, ++value);
    must(table.write(cudaStreamPerThread, source, 1));
    must(table.read(cudaStreamPerThread, sources[0] + 1, 1));
    CHECK(fetch(sources[0] + 1, nullptr) == value);
    CHECK(fetch(table.address(), nullptr) == value);
  }
}

TEST_CASE("a graph can launch code whose last handle is gone") {
  for (const cc::route route : routes()) {
    int* out = allocate<int>();
    cudaGraphExec_t graph = capture(cudaStreamPerThread, [&] {
      const cc::module own = must(cc::select(shared_state, only(route)));
      for (const char* name : {"count_up", "read_counter"})
        must(must(own.kernel<state_kernel>(name)).launch({1, 1}, out, 2));
    });
    must(cc::select(basic, cc::options().private_instance()));  // It unloads what nothing holds.
    ok(cudaGraphLaunch(graph, nullptr));
    CHECK(fetch(out, nullptr) == 7);
    ok(cudaGraphExecDestroy(graph));
  }
}

TEST_CASE("cudaDeviceReset ends a kernel, and select gives a new one") {
  const auto stale = must(cc::select<saxpy>(basic, "saxpy"));
  const auto stale_private = must(cc::select(basic, only(cc::route::ptx)));
  const auto buffer = on_device<float>({1});
  ok(cudaDeviceReset());
  fails_with(errc::context_lost, stale.launch({1, 1}, 0, 0.0F, nullptr, nullptr));
  CHECK(run_saxpy(must(cc::select<saxpy>(basic, "saxpy"))) == 3);
  fails_with(errc::context_lost, stale.launch({1, 1}, 0, 0.0F, nullptr, nullptr));
}

}  // namespace test
