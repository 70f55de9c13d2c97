#include "basic.hpp"
#include "support/simulated_machine.hpp"

namespace test {

TEST_CASE("each way in which the driver fails to start has its own code and sentence") {
  const simulated_machine machine;
  const std::tuple<const char*, errc, const char*> cases[] = {
      {"init=34", errc::stub_driver, "stub"},
      {"init=100", errc::no_device, "no GPU"},
      {"init=803", errc::driver_mismatch, "reboot"},
      {"init=804", errc::forward_compatibility_unsupported, "forward-compatibility"},
      {"init=999", errc::driver_not_responding, "sleep"},
      {"cuda=6050", errc::driver_too_old, "6.5"}};
  for (const auto& [setting, code, words] : cases) {
    simulated_machine::restart(setting);
    check_contains(fails_with(code, cc::select(basic)), {words});
    fails_with(code, cc::probe());
    fails_with(code, cc::device_buffer<int>::allocate(1));
  }
}

TEST_CASE("probe, plan and choose_device create no context") {
  const simulated_machine machine("gpus=61,86");
  const cc::machine host = must(cc::probe());
  CHECK(host.gpu.sm == 61);
  CHECK(host.gpus.at(1).name == "Simulated GPU 1");
  CHECK(host.nvrtc.size() == 1);
  CHECK_FALSE(must(cc::plan(basic, host)).error.empty());
  CHECK(must(cc::choose_device(basic)) == 1);
  CHECK(simulated_count("contexts") == 0);
}

TEST_CASE("one unusable GPU does not sink the other") {
  const simulated_machine machine("gpus=61,86,90");
  fails_with(errc::no_compatible_code, cc::select(basic));
  fails_with(errc::wrong_device, cc::select(basic, cc::options().device(1)));
  must(cc::use_device(1));
  CHECK(must(cc::select(basic, cc::options().device(1))).target().sm == 80);
  fails_with(errc::wrong_device, cc::select(basic, cc::options().device(2)));
  must(cc::use_device(2));
  CHECK(must(cc::select(basic)).target().sm == 90);
  fails_with(errc::wrong_device, cc::use_device(3));
}

TEST_CASE("with no context, the device of the options is used") {
  const simulated_machine machine("gpus=61,86");
  must(cc::select(basic, cc::options().device(1)));
  CHECK(simulated_count("contexts") == 1);
}

TEST_CASE("CUDA 7.0's entry points are enough") {
  const simulated_machine machine("cuda=7000 gpus=52");
  const auto kernel =
      must(cc::select<saxpy>(bundle_of({"widened12.9-to-4.0.compute_50.ptx"}), "saxpy"));
  must(kernel.launch({1, 32, 100}, 1, 2.0F, nullptr, nullptr));
  fails_with(errc::driver_too_old,
             kernel.launch(cc::launch_config(1, 32).cooperative(), 1, 2.0F, nullptr, nullptr));
}

TEST_CASE("a driver that lacks entry points of its own version still works") {
  const simulated_machine machine(
      "gpus=100 hide=cuCtxGetId,cuLibraryGetModule,cuDevicePrimaryCtxRelease_v2");
  must(must(cc::select<saxpy>(basic, "saxpy")).launch({1, 1}, 1, 2.0F, nullptr, nullptr));
}

TEST_CASE("CUDACOMPAT_MAX_DRIVER uses nothing that the older driver lacks") {
  const scoped_environment cap("CUDACOMPAT_MAX_DRIVER", "470");
  const simulated_machine machine;
  const auto kernel = must(cc::select<saxpy>(basic, "saxpy"));
  CHECK(route_of(kernel.report()) == "ptx compute_80");
  CHECK(simulated_count("libraries") == 0);
  fails_with(errc::driver_too_old,
             kernel.launch(cc::launch_config(2, 1).clustered(2), 1, 2.0F, nullptr, nullptr));
}

TEST_CASE("a wrong setting is an error that names it") {
  const simulated_machine machine;
  for (const char* name : {"CUDACOMPAT_MAX_DRIVER", "CUDACOMPAT_FORCE"}) {
    const scoped_environment wrong(name, "old");
    check_contains(fails_with(errc::invalid_argument, cc::select(basic)), {name});
  }
}

TEST_CASE("the remedy is one that the GPU can reach") {
  const auto sentence = [](const char* image, cc::cuda_version driver, int sm) {
    return must(cc::plan(bundle_of({image}), {driver, {sm}})).error;
  };
  check_contains(sentence("nvrtc12.8.sm_75.cubin", {11, 4}, 75),
                 {"Driver 470", "update the NVIDIA driver to 52"});
  const std::string kepler = sentence("nvrtc12.8.compute_50.ptx", {11, 4}, 35);
  check_contains(kepler, {"build for sm_35", "11.4 or older"});
  CHECK_FALSE(kepler.contains("update"));

  const cc::bundle source = must(cc::bundle::from_source("__global__ void k() {}"));
  check_contains(must(cc::plan(source, {{11, 4}, {30}, {{{11, 4}}}})).error,
                 {"NVRTC 11.4 is too new", "install NVRTC 10.2"});
  check_contains(must(cc::plan(source, {{13, 0}, {61}})).error, {"install NVRTC 12.9"});
}

TEST_CASE("a driver without its PTX compiler, or with it switched off, is explained") {
  const simulated_machine machine("gpus=100 jit=221");
  const cc::bundle ptx = bundle_of({"nvrtc13.0.compute_75.ptx"});
  check_contains(fails_with(errc::no_compatible_code, cc::select(ptx)),
                 {"libnvidia-ptxjitcompiler"});
  CHECK(route_of(must(cc::select(basic)).report()) == "source sm_100");
  const scoped_environment off("CUDA_DISABLE_PTX_JIT", "1");
  check_contains(
      fails_with(errc::no_compatible_code, cc::select(bundle_of({"nvrtc13.0.compute_75.ptx"}))),
      {"CUDA_DISABLE_PTX_JIT"});
}

}  // namespace test
