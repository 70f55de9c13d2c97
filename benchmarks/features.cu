// Each feature of the API on one project. "other X" is the CUDA runtime's way to do X.
#include <benchmark/benchmark.h>

#include <cudacompat/cudacompat.hpp>

#include "harness.hpp"
#include "project.hpp"

__constant__ float runtime_taps[128];

namespace stage0 {  // The project's sources are linked in too.
__global__ void filter0(int n, const float* x, float* y);
}

namespace {

namespace cc = cudacompat;
using signature = void(int, const float*, float*);

constexpr const char* first = "stage0::filter0";
constexpr auto ok = harness::require;

template <class Call>
void add(const std::string& name, Call call) {
  benchmark::RegisterBenchmark(name.c_str(), [call](benchmark::State& state) {
    for (auto _ : state) call();
    ok(cudaDeviceSynchronize());
  })->UseRealTime();
}

template <class Ours, class Other>
void add(const std::string& name, Ours ours, Other other) {
  add(name, ours);
  add("other " + name, other);
}

void add_loading() {
  const cc::options anew = cc::options().private_instance();
  add("select a private kernel", [=] { cc::select<signature>(project, first, anew).value(); });
  add("select a private module", [=] { cc::select(project, anew).value(); });
  add("warm_up a private module", [=] { cc::warm_up(project, anew).get().value(); });
  add("select with a self-test", [=] {
    cc::select<signature>(project, first, anew.self_test([](const cc::module&) {
      return true;
    })).value();
  });
  add("select a missing kernel", [] { cc::select(project, "filtre").error().message(); });
  add("bundle::open", [] { cc::bundle::open(PROJECT_BUNDLE).value(); });
  add("bundle::from_images",
      [bytes = bytes_of(PROJECT_BUNDLE)] { cc::bundle::from_images({bytes}).value(); });
}

void add_questions(const cc::module& loaded) {
  add("probe", [] { cc::probe().value(); });
  add("plan", [] { cc::plan(project, {{11, 4}, {86}}).value(); });
  add("choose_device", [] { cc::choose_device(project).value(); });
  add("preflight", [] { cc::preflight().value(); });
  add("report().json()", [=] { loaded.report().json(); });
}

void add_variables(const cc::module& loaded) {
  static float values[128] = {};
  void* const to = values;
  const cc::stream stream = cc::stream::create().value();
  const cc::global<float> taps = loaded.global<float>("taps0").value();
  add(
      "global()", [=] { loaded.global<float>("taps0").value(); },
      [] {
        void* address = nullptr;
        ok(cudaGetSymbolAddress(&address, runtime_taps));
      });
  add(
      "global.write", [=] { taps.write(values, 128).value(); },
      [=] {
        ok(cudaMemcpyToSymbol(runtime_taps, to, sizeof values));
        ok(cudaStreamSynchronize(nullptr));
      });
  add(
      "global.write in a stream", [=] { taps.write(stream, values, 128).value(); },
      [=] {
        ok(cudaMemcpyToSymbolAsync(runtime_taps, to, sizeof values, 0, cudaMemcpyDefault,
                                   stream.native_handle()));
      });
  add(
      "global.read", [=] { taps.read(values, 128).value(); },
      [=] { ok(cudaMemcpyFromSymbol(to, runtime_taps, sizeof values)); });
}

void add_memory(const cc::module& loaded) {
  static std::vector<float> values(PROJECT_FLOATS);
  static const auto buffer = cc::device_buffer<float>::allocate(values.size()).value();
  const std::size_t bytes = values.size() * sizeof(float);
  add(
      "device_buffer::allocate", [] { cc::device_buffer<float>::allocate(values.size()).value(); },
      [=] {
        void* memory = nullptr;
        ok(cudaMalloc(&memory, bytes));
        ok(cudaFree(memory));
      });
  add(
      "device_buffer.write and read",
      [] {
        buffer.write(values.data(), values.size()).value();
        buffer.read(values.data(), values.size()).value();
      },
      [=] {
        ok(cudaMemcpy(buffer.data(), values.data(), bytes, cudaMemcpyDefault));
        ok(cudaMemcpy(values.data(), buffer.data(), bytes, cudaMemcpyDefault));
      });
  const cc::kernel<signature> filter = loaded.kernel<signature>(first).value();
  add(
      "launch with shared memory, and wait",
      [=] {
        filter.launch({1, 128, 1024}, 128, buffer.data(), buffer.data()).value();
        cc::synchronize().value();
      },
      [] {
        stage0::filter0<<<1, 128, 1024>>>(128, buffer.data(), buffer.data());
        ok(cudaDeviceSynchronize());
      });
  const cc::global<float> taps = loaded.global<float>("taps0").value();
  add(
      "write a constant, launch and wait",
      [=] {
        taps.write(values.data(), 128).value();
        filter.launch({1, 128}, 128, buffer.data(), buffer.data()).value();
        cc::synchronize().value();
      },
      [] {
        ok(cudaMemcpyToSymbol(runtime_taps, values.data(), sizeof runtime_taps));
        stage0::filter0<<<1, 128>>>(128, buffer.data(), buffer.data());
        ok(cudaDeviceSynchronize());
      });
  add(
      "write a constant in a stream, launch and wait",
      [=] {
        taps.write(cc::stream_ref(), values.data(), 128).value();
        filter.launch({1, 128}, 128, buffer.data(), buffer.data()).value();
        cc::synchronize().value();
      },
      [] {
        ok(cudaMemcpyToSymbolAsync(runtime_taps, values.data(), sizeof runtime_taps));
        stage0::filter0<<<1, 128>>>(128, buffer.data(), buffer.data());
        ok(cudaDeviceSynchronize());
      });
}

}  // namespace

int main(int count, char** words) {
  benchmark::Initialize(&count, words);
  const cc::module loaded = cc::select(project).value();
  add_loading();
  add_questions(loaded);
  add_variables(loaded);
  add_memory(loaded);
  benchmark::RunSpecifiedBenchmarks();
}
