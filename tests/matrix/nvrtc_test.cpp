#include "libraries.hpp"
#include "matrix/components.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

const char* const source =
    "#include <cstdint>\n#include <cmath>\n__global__ void k(std::uint32_t* p) { *p = "
    "std::sqrt(2.0F); }";

cc::result<cc::module> select_with(const char* machine, const std::vector<std::string>& copies) {
  simulated_machine::restart(machine);
  const scoped_environment only("CUDACOMPAT_NVRTC", cc::join(copies, ":"));
  const scoped_environment no_cache("CUDACOMPAT_CACHE", "off");
  return cc::select(must(cc::bundle::from_source(
      source, {}, {"-std=c++20", "--use_fast_math", "--extra-device-vectorization"})));
}

std::string chosen(const char* machine, const std::vector<std::string>& copies) {
  const cc::module loaded = must(select_with(machine, copies));
  return to_string(*loaded.report().chosen());
}

}  // namespace

TEST_CASE("each report from the field about the wrong NVRTC comes out right") {
  const simulated_machine machine;
  const std::string v10 = component("nvrtc-10.2");
  const std::string v11 = component("nvrtc-11.8");
  CHECK(chosen("cuda=11020 gpus=52", {v11}) == "source to cubin sm_52 (NVRTC 11.8)");
  CHECK(chosen("cuda=11010 gpus=86", {v10}) == "source to ptx compute_75 (NVRTC 10.2, ISA 6.5)");
  check_contains(
      chosen("cuda=11080 gpus=89", {component("pip/lib/python3/site-packages/nvidia/cuda_nvrtc")}),
      {"_86 (NVRTC 11.7"});
  CHECK(chosen("cuda=11040 gpus=30", {v11, v10}) ==
        "source to ptx compute_30 (NVRTC 10.2, ISA 6.5)");
  check_contains(fails_with(errc::no_compatible_code, select_with("cuda=11040 gpus=30", {v11})),
                 {"NVRTC 11.8 is too new", "install NVRTC 10.2"});
  check_contains(chosen("cuda=13000 gpus=61", {TEST_TOOLKIT_DIR, component("cuda-12.9")}),
                 {"_61 (NVRTC 12.9"});
  CHECK(chosen("cuda=13000 gpus=90", {component("cuda-13.2")}) ==
        "source to cubin sm_90 (NVRTC 13.2)");
}

TEST_CASE("NVRTC 9.2 compiles for the oldest machines") {
  const scoped_environment settings[] = {{"CUDACOMPAT_NVRTC", component("nvrtc-9.2")},
                                         {"CUDACOMPAT_NVRTC_SEARCH", "off"},
                                         {"CUDACOMPAT_CACHE", "off"},
                                         {"SIMULATED_DRIVER", "cuda=9020 gpus=35"}};
  check_contains(expect(0, TEST_APP, {"source"}).output, {"compute_35 (NVRTC 9.2"});
}

TEST_CASE("an NVRTC without its builtins is passed over, with the reason") {
  const simulated_machine machine;
  fs::create_directories(machine.files / "broken");
  fs::copy_file(component("nvrtc-11.8/lib/libnvrtc.so.11.2"),
                machine.files / "broken/libnvrtc.so.11.2");
  const scoped_environment copies("CUDACOMPAT_NVRTC",
                                  cat(machine.files / "broken", ':', TEST_TOOLKIT_DIR));
  check_contains(expect(0, TEST_APP, {"source"}).output,
                 {"builtins library is missing", "chosen source"});
}

TEST_CASE("a copy that fails on another toolkit's headers gives way to the next") {
  const simulated_machine machine("gpus=86");
  const scoped_environment copies("CUDACOMPAT_NVRTC",
                                  cat(component("nvrtc-11.8"), ':', component("cuda-13.2")));
  const auto doubt_the_newer = [](const cc::candidate& candidate) {
    return candidate.code.toolkit.major == 13 && candidate.code.kind == cc::code_kind::cubin;
  };
  const cc::report report =
      must(cc::select(libraries, cc::options().veto(doubt_the_newer))).report();
  CHECK(report.candidates.front().outcome == cc::outcome::refused);
  CHECK(report.chosen()->code.toolkit == cc::cuda_version{13, 2});
}

TEST_CASE("copies are found in each layout, and never in the working directory") {
  const auto found = [](const char* variable, const std::string& value) {
    const scoped_environment place(variable, value);
    return cc::system::run(TEST_PROGRAM, {"doctor", "--json"}, component("nvrtc-10.2/lib")).output;
  };
  check_contains(found("CUDA_HOME", component("cuda-12.9")), {"libnvrtc.so.12.9"});
  check_contains(found("CONDA_PREFIX", component("nvrtc-11.8")), {"libnvrtc.so.11.8"});
  check_contains(found("VIRTUAL_ENV", component("pip")), {"\"11.7\""});
  check_contains(found("LD_LIBRARY_PATH", component("nvrtc-10.2/lib")), {"libnvrtc.so.10.2"});
  for (const char* path : {".", ":", "/nowhere:"})
    CHECK_FALSE(found("LD_LIBRARY_PATH", path).contains("libnvrtc.so.10.2"));
}

}  // namespace test
