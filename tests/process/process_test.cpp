#include <unistd.h>

#include "support/packing.hpp"

namespace test {

TEST_CASE("nothing opens the driver before it is asked to") { expect(0, TEST_APP, {"idle"}); }

TEST_CASE("a process can fork, end and unload its plug-ins, on old drivers and new") {
  for (const char* driver : {"cuda=11040 gpus=86", "gpus=86"}) {
    const scoped_environment machine("SIMULATED_DRIVER", driver);
    for (const char* scenario : {"fork", "static-destructor", "plug-ins"})
      CHECK(expect(0, TEST_APP, {scenario}).output.empty());
  }
}

TEST_CASE("a process can end while NVRTC compiles") {
  const scoped_environment no_cache("CUDACOMPAT_CACHE", "off");
  const scoped_environment nvrtc("CUDACOMPAT_NVRTC", TEST_TOOLKIT_DIR);
  for (const char* scenario : {"exit-compiling", "exit-compiling-elsewhere"})
    expect(0, TEST_APP, {scenario});
}

TEST_CASE("value() on an error ends the process with the message") {
  check_contains(expect(-1, TEST_APP, {"value-of-error"}).output, {"no kernel \"nothing\""});
}

TEST_CASE("a setuid process ignores our environment" *
          doctest::skip(geteuid() != 0 || TEST_IS_SANITIZED)) {
  const sandbox files;
  const std::string copy = files / "cudacompat";
  fs::copy_file(TEST_PROGRAM, copy);
  const scoped_environment off("CUDACOMPAT_CACHE_MB", "1");
  CHECK(expect(0, copy, {"cache", "info", "--json"}).json()["capacity"] == 1 << 20);
  REQUIRE(chown(copy.c_str(), 65534, 65534) == 0);
  fs::permissions(copy, fs::perms::set_uid, fs::perm_options::add);
  CHECK(expect(0, copy, {"cache", "info", "--json"}).json()["capacity"] == 1 << 30);
}

TEST_CASE("a false size is refused within 200 MB of memory" * doctest::skip(TEST_IS_SANITIZED)) {
  const sandbox files;
  for (const auto& [byte, words] : {std::pair(3, "impossible size"), {5, "limit of 1 GiB"}}) {
    std::string bytes = image_bytes("pack13.0.size.fatbin");
    bytes[16 + 56 + byte] = 0x30;
    check_contains(
        unwrapped(expect(2, "/bin/sh",
                         {"-c", "ulimit -v 200000; exec \"$@\"", "sh", TEST_PROGRAM, "inspect",
                          files.write("a", bytes), "--extract", files / "out"})
                      .output),
        {words});
  }
}

TEST_CASE("the demo needs no NVIDIA library, and explains a stub") {
  const nlohmann::json gate =
      cudacompat_exits(0, {"audit", TEST_DEMO, "--driver", "410", "--gpu", "75", "--json"}).json();
  CHECK(gate["machines"][0]["status"] == "JIT");
  const std::string needed = expect(0, "/usr/bin/ldd", {TEST_DEMO}).output;
  for (const char* name : {"libcuda", "libnv"}) CHECK_FALSE(needed.contains(name));

  const sandbox files;
  fs::create_symlink(TEST_DRIVER_STUB, files / "libcuda.so.1");
  const scoped_environment stub("LD_LIBRARY_PATH", files / "");
  check_contains(expect(0, TEST_DEMO, {}).output, {"stub", "on the CPU", "H100"});
}

TEST_CASE("preflight tells an unchanged program what will happen") {
  const auto on = [](int status, const char* driver, const char* program = TEST_EXISTING) {
    const scoped_environment machine("SIMULATED_DRIVER", driver);
    return expect(status, program, {}).output;
  };
  check_contains(on(0, "gpus=86"), {"chosen cubin sm_80"});
  check_contains(on(0, "gpus=120"), {"chosen ptx compute_80"});
  check_contains(on(1, "gpus=75"), {"existing_kernel(int*)", "build for sm_75"});
  check_contains(on(1, "cuda=12040 gpus=90"), {"PTX ISA 9.", "update the NVIDIA driver"});
  check_contains(on(1, "init=803"), {"reboot"});

  const sandbox files;
  cudacompat_exits(0, {"widen", TEST_EXISTING, "-o", files / "widened"});
  check_contains(on(1, "cuda=12040 gpus=90", (files / "widened").c_str()),
                 {"ISA 7.0", "its CUDA 13 runtime would fail", "580"});
  check_contains(on(1, "cuda=13010 gpus=70"), {"has dropped", "forward-compatibility"});
  for (const char* variable : {"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"}) {
    const scoped_environment forced(variable, "1");
    check_contains(on(0, "gpus=86"), {"chosen ptx compute_80", "cubin sm_80"});
    check_contains(on(1, "gpus=75"), {cat(variable, "=1"), "existing_kernel(int*)"});
  }
  for (const char* variable : {"CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"}) {
    const scoped_environment disabled(variable, "1");
    check_contains(on(1, "gpus=120"), {"forbids compiling"});
  }
  const scoped_environment overridden[] = {{"CUDA_FORCE_JIT", "1"}, {"CUDA_FORCE_PTX_JIT", "0"}};
  check_contains(on(0, "gpus=86"), {"chosen cubin sm_80"});
}

TEST_CASE("preflight passes relocatable code that the driver would link") {
  const scoped_environment machine("SIMULATED_DRIVER", "gpus=120");
  check_contains(expect(0, TEST_RELOCATABLE, {}).output, {"chosen ptx compute_80"});
}

// A sanitizer keeps the marks of the calls that are not made.
TEST_CASE("preflight and audit judge a program with our runtime by its way of loading" *
          doctest::skip(TEST_IS_SANITIZED)) {
  const auto on = [](int status, const char* driver, const char* sm) {
    const scoped_environment machine("SIMULATED_DRIVER",
                                     cat("cuda=", driver[0] == '4' ? 11040 : 13000, " gpus=", sm));
    return expect(status, TEST_ADOPTED, {}).output +
           cudacompat_exits(status, {"audit", TEST_ADOPTED, "--driver", driver, "--gpu", sm})
               .output;
  };
  check_contains(on(0, "580", "86"), {"chosen cubin sm_86", "runs (native)"});
  check_contains(on(0, "470", "80"),
                 {"chosen ptx compute_80 (restamped to ISA 7.4)", "runs (JIT)"});
  check_contains(on(1, "470", "86"),
                 {"PTX for compute_86", "code=compute_86", "existing_kernel(int*)"});
  check_contains(on(1, "580", "75"), {"build for sm_75", "all its code is for newer GPUs"});
  cudacompat_exits(
      1, {"audit", TEST_ADOPTED, "--driver", "580", "--gpu", "75", "--optional", "adopted"});
}

}  // namespace test
