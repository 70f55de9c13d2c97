#include <cudacompat/rules.hpp>

#include "matrix/components.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

std::vector<std::string> with_both_toolkits(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(),
                   {"--toolkit", component("cuda-12.9"), "--toolkit", TEST_TOOLKIT_DIR});
  return arguments;
}

}  // namespace

TEST_CASE("one bundle from two toolkits serves every machine from driver 384 with sm_50 on") {
  const packing work;
  const std::string summary =
      work.pack(0, with_both_toolkits({work.write("a.cu", one_kernel), "--architectures",
                                       "50;61;75;86;90a;100f;121", "--min-driver", "384"}))
          .output;
  check_contains(summary, {"verified by ptxas 12.9"});
  const simulated_machine machine;
  const auto route = [&](cc::cuda_version driver, int sm) {
    simulated_machine::restart(driver, sm);
    const cc::report report =
        must(cc::select<void(int*)>(must(cc::bundle::open(work.bundle)), "k")).report();
    CHECK_MESSAGE(report.chosen() == &report.candidates.front(), report.text());
    return route_of(report);
  };
  for (const cc::gpu_model& gpu : cc::gpu_table) {
    for (const cc::driver_release& driver : cc::driver_table) {
      if (gpu.sm >= 50 && driver.branch >= 384 && cc::driver_supports(driver.cuda, gpu.sm))
        route(driver.cuda, gpu.sm);
    }
  }
  CHECK(route({9, 0}, 50) == "ptx compute_50");
  CHECK(route({13, 0}, 61) == "cubin sm_61");
  CHECK(route({13, 0}, 103) == "cubin sm_100f");
  CHECK(route({13, 5}, 121) == "cubin sm_121");
  CHECK(route({14, 0}, 130) == "ptx compute_121");
}

TEST_CASE("an older toolkit supplies what a newer one cannot") {
  const packing work;
  const std::string source =
      work.write("a.cu", "__global__ void k() { asm(\"fence.acquire.gpu;\"); }");
  work.pack(1, {source, "--architectures", "86", "--min-driver", "525"});
  work.pack(0, with_both_toolkits({source, "--architectures", "86", "--min-driver", "525"}));
  CHECK(to_string(must(cc::plan(must(cc::bundle::open(work.bundle)), {{12, 0}, {86}}))
                      .candidates.front()) == "cubin sm_86 (CUDA 12.9)");
}

TEST_CASE("each toolkit's headers go to its own NVRTC") {
  const packing work;
  work.pack(0, with_both_toolkits(
                   {source_path("kernels/libraries.cu").u8string(), "--architectures", "none"}));
  const simulated_machine machine("cuda=13000 gpus=61");
  const cc::report report = must(cc::select(must(cc::bundle::open(work.bundle)),
                                            cc::options().nvrtc(component("cuda-12.9"))))
                                .report();
  CHECK(to_string(*report.chosen()) == "source to cubin sm_61 (NVRTC 12.9)");
  CHECK(report.chosen()->verdict.runs == cc::answer::yes);
}

TEST_CASE("a promise holds with an older runtime on the host side, and not with the current one") {
  const packing work;
  work.pack(0, {work.write("a.cu", one_kernel), "--architectures", "75", "--min-driver", "470",
                "--embed", work / ""});
  const char* host = "extern \"C\" int cudaFree(void*);\nint main() { return cudaFree(nullptr); }";
  const auto gate = [&](int status, const std::vector<std::string>& options, const char* driver,
                        const std::string& nvcc) {
    std::vector<std::string> all = {"-x", "c++", "-L", work / "", "-l:b_data.o"};
    all.insert(all.end(), options.begin(), options.end());
    cudacompat_exits(status, {"audit", work.nvcc("app", host, all, nvcc), "--min-driver", driver,
                              "--architectures", "75"});
  };
  gate(1, {}, "570", toolkit_program("nvcc"));
  gate(0, {"-Xlinker=-s"}, "525", component("cuda-12.9/bin/nvcc"));
  gate(1, {"-Xlinker=-s"}, "520", component("cuda-12.9/bin/nvcc"));
  gate(0, {"--cudart=none", "-L", component("nvrtc-11.8/lib"), "-l:libcudart.so.11.0"}, "470",
       toolkit_program("nvcc"));
}

}  // namespace test
