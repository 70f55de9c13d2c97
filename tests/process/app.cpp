// app SCENARIO: one life of a process that uses cudacompat. It exits 0 if all went as it should.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cudacompat/cudacompat.hpp>
#include <iostream>
#include <map>
#include <optional>
#include <thread>

#include "basic.hpp"
#include "shared_state.hpp"

namespace {

namespace cc = cudacompat;

void require(bool holds) {
  if (!holds) std::abort();
}

long simulated_count(const char* what) {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  return reinterpret_cast<long (*)(const char*)>(dlsym(driver, "simulated_count"))(what);
}

void launch_saxpy() {
  cc::select<void(int, float, float*, float*)>(basic, "saxpy")
      .value()
      .launch({1, 1}, 0, 1.0F, nullptr, nullptr)
      .value();
}

void compile_source() {
  const cc::bundle code = cc::bundle::from_source("__global__ void k() {}").value();
  std::cout << cc::select(code, cc::options().log(
                                    [](std::string_view line) { std::cout << line << '\n'; }))
                   .value()
                   .report()
                   .text();
}

void fork_with_code_loaded() {
  std::optional<cc::module> own = cc::select(basic, cc::options().private_instance()).value();
  const auto kernel = cc::select(basic, "saxpy").value();
  std::optional<cc::warm_up> warming(std::in_place, shared_state);
  warming->get().value();
  const pid_t child = fork();
  if (child == 0) {
    require(cc::select(basic, "saxpy").error().code() == cc::errc::forked);
    require(kernel.launch({1, 1}, nullptr).error().code() == cc::errc::forked);
    require(warming->get().error().code() == cc::errc::forked);
    own.reset();
    warming.reset();
    _exit(0);
  }
  int status = 1;
  require(waitpid(child, &status, 0) == child && status == 0);
  launch_saxpy();
}

/// Returns once NVRTC is well into a compile, which a static handle owns.
void start_compiling() {
  static std::atomic<bool> has_started;
  static const cc::warm_up warming(shared_state, cc::options().prefer_source().log(
                                                     [](std::string_view) { has_started = true; }));
  while (!has_started) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
}

/// Made before main, so it is destroyed after everything that main makes.
struct last_user {
  ~last_user() {
    if (kept) launch_saxpy();
  }
  std::optional<cc::module> kept;
} last;

void load_plug_ins() {
  using entry = void* (*)();
  for (int round = 0; round < 3; ++round) {
    void* first = dlopen(TEST_PLUG_IN_A, RTLD_NOW);
    void* second = dlopen(TEST_PLUG_IN_B, RTLD_NOW);
    const auto use = [](void* plug_in) {
      return reinterpret_cast<entry>(dlsym(plug_in, "use_kernel"))();
    };
    require(use(first) != use(second) && simulated_count("modules") == 2);
    dlclose(first);
    require(simulated_count("modules") == 1 && use(second) != nullptr);
    dlclose(second);
    require(simulated_count("modules") + simulated_count("allocations") == 0);
  }
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, void (*)()> scenarios = {
      {"idle", [] { require(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) == nullptr); }},
      {"source", compile_source},
      {"fork", fork_with_code_loaded},
      {"exit-compiling", start_compiling},
      {"exit-compiling-elsewhere",
       [] {
         std::thread([] {
           start_compiling();
           std::exit(0);
         }).join();
       }},
      {"static-destructor",
       [] { last.kept = cc::select(basic, cc::options().private_instance()).value(); }},
      {"plug-ins", load_plug_ins},
      {"value-of-error", [] { cc::select(basic, "nothing").value(); }}};
  if (count != 2) return 2;
  scenarios.at(words[1])();
}
