#include <malloc.h>

#include <thread>

#include "basic.hpp"
#include "gpu/gpu.hpp"
#include "system/process.hpp"

namespace test {
namespace {

void cycle_on_16_threads(int cycles) {
  std::atomic<int> left = cycles;
  std::vector<std::thread> threads(16);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      while (left-- > 0) {
        void* context = nullptr;
        call_driver("cuCtxCreate_v2", &context, 0U, 0);
        CHECK(run_saxpy(must(cc::select<saxpy>(basic, "saxpy"))) == 3);
        call_driver("cuCtxDestroy_v2", context);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

/// In KB, once the next module has made the library notice the contexts that are gone.
std::pair<long, long> host_and_device_memory() {
  must(cc::select(basic, cc::options().private_instance()));
  std::size_t free = 0;
  std::size_t total = 0;
  call_driver("cuMemGetInfo_v2", &free, &total);
  return {static_cast<long>(mallinfo2().uordblks >> 10), static_cast<long>((total - free) >> 10)};
}

}  // namespace

TEST_CASE("threads make, use and destroy contexts, and memory stays flat") {
  const std::string asked = cc::system::environment("CONTEXT_CYCLES");
  const int cycles = asked.empty() ? 32 : std::stoi(asked);
  cycle_on_16_threads(32);
  const auto [host_before, device_before] = host_and_device_memory();
  cycle_on_16_threads(cycles);
  const auto [host, device] = host_and_device_memory();
  MESSAGE(cat(cycles, " cycles: host ", host_before, " to ", host, " KB, device ", device_before,
              " to ", device, " KB"));
  CHECK(host - host_before < 4096);
  CHECK(device - device_before < 16384);
}

}  // namespace test
