#include <thread>
#include "select/state_kernels.hpp"

namespace test {

TEST_CASE("a warm-up loads every part in the caller's context") {
  const simulated_machine machine("gpus=120");
  new_context();
  cc::warm_up warming(shared_state);
  const auto meanwhile = kernel("print_a");
  const cc::module loaded = must(warming.get());
  CHECK(warming.ready());
  CHECK(warming.progress().done == warming.progress().total);
  CHECK(simulated_count("loads") == warming.progress().total);
  CHECK(must(loaded.kernel("print_a")).native_handle() == meanwhile.native_handle());
  CHECK(simulated_count("contexts") == 1);
}

TEST_CASE("a cancelled warm-up stops, and keeps nothing") {
  const simulated_machine machine("gpus=120");
  static std::atomic<cc::warm_up*> running;
  running = nullptr;
  simulated_on_jit([] {
    while (running == nullptr) std::this_thread::yield();
    running.load()->cancel();
  });
  const scoped_environment force("CUDACOMPAT_FORCE", "ptx");
  cc::warm_up warming(shared_state);
  running = &warming;
  fails_with(errc::cancelled, warming.get());
  CHECK(simulated_count("modules") == 0);
  simulated_on_jit(nullptr);
  must(cc::select(shared_state));
}

}  // namespace test
