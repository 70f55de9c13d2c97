#include "basic.hpp"
#include "support/simulated_machine.hpp"

namespace test {

TEST_CASE("a launch passes on its whole configuration") {
  const simulated_machine machine;
  const auto kernel = must(cc::select<void(int*)>(basic, "add(int*)"));
  const auto launched = [&](const cc::launch_config& config) {
    must(kernel.launch(config, nullptr));
    const std::string text = simulated_last_launch();
    return text.substr(text.find("grid"));
  };
  struct {
    unsigned x = 4, y = 2, z = 1;
  } dim3;
  CHECK(launched({{2, 3}, dim3}) == "grid=2,3,1 block=4,2,1 shared=0 stream=0");
  CHECK(launched({1, 1, 90000}) == "grid=1,1,1 block=1,1,1 shared=90000 stream=0");
  check_contains(launched(cc::launch_config(4, 1).cooperative()), {" cooperative"});
  check_contains(launched(cc::launch_config(4, 1).clustered(2).cooperative()),
                 {" cluster=2 cooperative"});
  check_contains(launched(cc::launch_config(4, 1).overlapping()), {" overlapping"});
  const cc::stream stream = must(cc::stream::create());
  check_contains(launched({1, 1, 0, stream}),
                 {cat("stream=", reinterpret_cast<std::uintptr_t>(stream.native_handle()))});

  check_contains(fails_with(errc::launch_failed, kernel.launch({1, 2048}, nullptr)),
                 {"2048x1x1 threads"});
  fails_with(errc::launch_failed, kernel.launch({1, 1, 200000}, nullptr));
  fails_with(errc::launch_failed, kernel.launch({(1LL << 32) + 1, 1}, nullptr));
}

TEST_CASE("code that cannot wait for the kernel ahead of it never overlaps that") {
  const simulated_machine machine("gpus=100");  // It gets the PTX for sm_80.
  const auto kernel = must(cc::select<void(int*)>(basic, "add(int*)"));
  must(kernel.launch(cc::launch_config(1, 1).overlapping(), nullptr));
  CHECK_FALSE(std::string_view(simulated_last_launch()).contains("overlapping"));
}

TEST_CASE("buffers copy both ways, and refuse what does not fit") {
  const simulated_machine machine;
  {
    const int in[3] = {1, 2, 3};
    int out[3] = {};
    const auto buffer = must(cc::device_buffer<int>::copy_of(in, 3));
    must(buffer.read(out, 3));
    CHECK(out[2] == 3);
    fails_with(errc::invalid_argument, buffer.write(in, 4));
    fails_with(errc::out_of_memory, cc::device_buffer<double>::allocate(SIZE_MAX / 4));
    CHECK(must(cc::device_buffer<int>::allocate(0)).size() == 0);
  }
  CHECK(simulated_count("allocations") == 0);
}

}  // namespace test
