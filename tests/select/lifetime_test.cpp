#include <future>
#include <thread>

#include "basic.hpp"
#include "shared_state.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

cc::result<void> launch(const cc::kernel<saxpy>& kernel) {
  return kernel.launch({1, 1}, 1, 2.0F, nullptr, nullptr);
}

void* current_context() {
  void* context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

/// `work` checks with `.value()`, since MinGW cannot destroy doctest's thread-locals.
template <class Work>
void on_threads(int count, const Work& work) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
  for (std::thread& thread : threads) thread.join();
}

/// Selects, writes a constant, loads another part and launches. True if all of it worked.
bool use_private_module() {
  const auto loaded = cc::select(shared_state, "count_up", cc::options().private_instance());
  if (!loaded) {
    const std::error_code code = loaded.error().code();
    CHECK_MESSAGE((code == errc::out_of_memory || code == errc::driver_not_responding),
                  loaded.error().message());
    return false;
  }
  const auto table = loaded.value().global<int>("table");
  return table && table.value().write(1) && loaded.value().global<int>("counter") &&
         loaded.value().launch({1, 1}, nullptr);
}

}  // namespace

TEST_CASE("a kernel kept across a reset gives an error, and select gives a live one") {
  for (const char* driver : old_and_new_drivers) {
    const simulated_machine machine(driver);
    const auto stale = must(cc::select<saxpy>(basic, "saxpy"));
    const auto weights = must(stale.global<float>("weights"));
    const auto buffer = must(cc::device_buffer<int>::allocate(1));
    const cc::stream stream = must(cc::stream::create());
    cuDevicePrimaryCtxReset(0);
    fails_with(errc::context_lost, launch(stale));

    must(launch(must(cc::select<saxpy>(basic, "saxpy"))));
    fails_with(errc::context_lost, launch(stale));
    fails_with(errc::context_lost, weights.write(1));
    fails_with(errc::context_lost, stale.global<float>("weights"));
    CHECK(stale.report().candidates.empty());
  }
}

TEST_CASE("contexts made again at one address get their own modules, and nothing piles up") {
  for (const char* driver : {"cuda=11040 gpus=86", "gpus=120"}) {
    const simulated_machine machine(driver);
    std::optional<cc::kernel<saxpy>> previous;
    for (int cycle = 0; cycle < 50; ++cycle) {
      void* context = new_context();
      if (previous) fails_with(errc::context_lost, launch(*previous));
      previous = must(cc::select<saxpy>(basic, "saxpy"));
      must(launch(*previous));
      CHECK(simulated_count("libraries") <= 1);
      cuCtxDestroy_v2(context);
    }
  }
}

TEST_CASE("a kernel belongs to its context") {
  for (const char* driver : old_and_new_drivers) {
    const simulated_machine machine(driver);
    const cc::module in_primary = must(cc::select(basic));
    const auto kernel = must(in_primary.kernel<saxpy>("saxpy"));
    std::thread([&] { launch(kernel).value(); }).join();

    void* own = new_context();
    const auto other = must(cc::select<saxpy>(basic, "saxpy"));
    CHECK(other.native_handle() != kernel.native_handle());
    fails_with(errc::wrong_context, launch(kernel));
    fails_with(errc::wrong_context, in_primary.kernel<saxpy>("saxpy"));
    must(cc::select(shared_state));
    CHECK(current_context() == own);

    std::thread([&] { cuCtxDestroy_v2(own); }).join();
    fails_with(errc::context_lost, cc::select(basic));
    CHECK(current_context() == own);
  }
}

TEST_CASE("private modules and bundles made at run time give back their modules") {
  const simulated_machine machine;
  const cc::options own = cc::options().private_instance();
  {
    const auto weights = must(must(cc::select(basic, own)).global<float>("weights"));
    const auto kernel = must(cc::select<saxpy>(bundle_of({"nvrtc13.0.compute_75.ptx"}), "saxpy"));
    must(weights.write(5));
    CHECK(must(must(must(cc::select(basic, own)).global<float>("weights")).read()) != 5);
    CHECK(simulated_count("modules") == 2);
    must(launch(kernel));
  }
  CHECK(simulated_count("modules") + simulated_count("libraries") == 0);
}

TEST_CASE("code stays loaded while a graph can launch it, or write its variables") {
  const simulated_machine machine;
  const cc::stream stream = must(cc::stream::create());
  for (const bool launches : {true, false}) {
    simulated_capture(stream.native_handle(), true);
    {
      const auto own = must(cc::select<saxpy>(basic, "saxpy", cc::options().private_instance()));
      must(launches ? own.launch({1, 1, 0, stream}, 1, 2.0F, nullptr, nullptr)
                    : must(own.global<float>("weights")).write(stream, 1));
    }
    simulated_capture(stream.native_handle(), false);
    must(cc::select(basic, cc::options().private_instance()));
    CHECK(simulated_count("modules") == 1);
    simulated_replay();
    simulated_end_graph();
    must(cc::select(basic, cc::options().private_instance()));
    CHECK(simulated_count("modules") == 0);
  }
}

TEST_CASE("many threads share one load of each part") {
  const char* const names[] = {"read_table_a", "read_table_b", "count_up", "print_a"};
  for (const char* driver : {"cuda=11040 gpus=86", "gpus=86", "gpus=120"}) {
    const simulated_machine machine(driver);
    on_threads(16, [&](int thread) {
      for (int round = 0; round < 20; ++round) {
        if (thread % 5 == 0) cc::select(shared_state).value();
        const auto kernel =
            cc::select<state_kernel>(shared_state, names[(thread + round) % 4]).value();
        kernel.global<int>("table").value().write(round).value();
        if (kernel.report().chosen() != nullptr) kernel.launch({1, 1}, nullptr, 0).value();
      }
    });
    CHECK(simulated_count("loads") == simulated_count("modules"));
    CHECK(simulated_count("launches") == 320);
  }
}

TEST_CASE("threads make, use and destroy contexts of their own") {
  for (const char* driver : old_and_new_drivers) {
    const simulated_machine machine(driver);
    on_threads(8, [](int) {
      for (int cycle = 0; cycle < 30; ++cycle) {
        void* context = new_context();
        launch(cc::select<saxpy>(basic, "saxpy").value()).value();
        launch(cc::select<saxpy>(basic, "saxpy").value()).value();
        cuCtxDestroy_v2(context);
      }
    });
    CHECK(simulated_count("launches") == 480);
  }
}

TEST_CASE("a slow compile blocks neither another bundle nor another part") {
  const simulated_machine machine("gpus=120");
  static std::atomic<int> stage;
  stage = 0;
  simulated_on_jit([] {
    int first = 0;
    if (!stage.compare_exchange_strong(first, 1)) return;
    while (stage != 2) std::this_thread::yield();
  });
  auto slow = std::async(std::launch::async,
                         [] { return cc::select(shared_state, "print_a").has_value(); });
  while (stage != 1) std::this_thread::yield();
  CHECK(cc::select(basic).has_value());
  CHECK(cc::select(shared_state, "count_up").has_value());
  stage = 2;
  CHECK(slow.get());
}

TEST_CASE(
    "each driver call fails in turn: the outcome is clear, nothing leaks, and nothing is "
    "remembered") {
  const simulated_machine machine;
  for (const char* route : {"cubin", "ptx", "source"}) {
    const scoped_environment force("CUDACOMPAT_FORCE", route);
    for (const char* driver : old_and_new_drivers) {
      if (route == std::string("cubin") && std::string_view(driver).contains("cuda=")) continue;
      for (const int status : {2, 999}) {
        int calls = 0;
        for (bool has_failed = true; has_failed; ++calls) {
          INFO(cat(route, " on ", driver, ": call ", calls, " gives ", status));
          simulated_machine::restart(driver);
          simulated_fail_after(calls, status);
          use_private_module();
          has_failed = simulated_count("faults") == 1;
          simulated_fail_after(-1, 0);
          CHECK(simulated_count("modules") + simulated_count("libraries") +
                    simulated_count("streams") ==
                0);
          CHECK(simulated_count("allocations") <= 1);
          CHECK(use_private_module());
        }
        CHECK(calls > 20);
      }
    }
  }
}

TEST_CASE("running out of memory is returned as it is, and a shared module recovers") {
  const simulated_machine machine;
  for (int calls = 0; calls < 200; ++calls) {
    simulated_machine::restart();
    must(must(must(cc::select(shared_state, "read_table_a")).global<int>("table")).write(42));
    simulated_fail_after(calls, 2);
    const auto first = cc::select(shared_state);
    simulated_fail_after(-1, 0);
    if (!first) fails_with(errc::out_of_memory, first);
    const auto reader = must(must(cc::select(shared_state)).kernel("read_table_c"));
    CHECK(route_of(reader.report()) == "cubin sm_90");
    CHECK(*static_cast<int*>(simulated_variable(reader.native_handle(), "table")) == 42);
    if (simulated_count("faults") == 0) break;
  }
}

}  // namespace test
