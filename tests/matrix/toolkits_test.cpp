#include <cudacompat/rules.hpp>

#include "format/bundle/part_unpacker.hpp"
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
  const std::string source = work.write(
      "a.cu",
      "__global__ void k() { asm(\"{ .reg .b64 d; .reg .b128 q; mov.b128 q, {d, d}; }\"); }");
  work.pack(1, {source, "--architectures", "86", "--min-driver", "525"});
  work.pack(0, with_both_toolkits({source, "--architectures", "86", "--min-driver", "525"}));
  CHECK(to_string(must(cc::plan(must(cc::bundle::open(work.bundle)), {{12, 0}, {86}}))
                      .candidates.front()) == "cubin sm_86 (CUDA 12.9)");
}

TEST_CASE("one more toolkit loses no machine") {
  const packing work;
  const std::string source =
      work.write("a.cu", "__global__ void k() { asm(\"wgmma.fence.sync.aligned;\"); }");
  for (const char* other : {"cuda-12.8", "cuda-12.9", "debian-11.2/usr"}) {
    work.pack(0, {source, "--architectures", "90a-virtual", "--toolkit", TEST_TOOLKIT_DIR,
                  "--toolkit", component(other)});
    CHECK(must(cc::plan(must(cc::bundle::open(work.bundle)), {{12, 0}, {90}})).error.empty());
  }
  for (const char* target : {"90a", "100a", "120a"}) {
    check_contains(work.pack(0, {work.write("b.cu", one_kernel), "--architectures",
                                 cat(target, "-virtual"), "--toolkit", component("cuda-12.8")})
                       .output,
                   {"verified by ptxas 12.8"});
  }
}

TEST_CASE("a cubin with large parameters, or a call to the driver, needs more than its major") {
  const packing work;
  const std::string source = utf8(source_path("matrix/demanding.cu"));
  work.pack(0, {source, "--architectures", "86-real", "--toolkit", component("cuda-12.9")});
  const cc::bundle code = must(cc::bundle::open(work.bundle));
  const auto first_minor = [&](const char* kernel) {
    int minor = 0;
    while (minor < 9 && !must(cc::plan(code, kernel, {{12, minor}, {86}})).error.empty()) ++minor;
    return minor;
  };
  CHECK(first_minor("largest_usual") == 0);
  CHECK(first_minor("launches_graph") == 0);
  CHECK(first_minor("just_over") == 1);
  CHECK(first_minor("sets_condition") == 3);
  CHECK(first_minor("changes_node") == 4);

  const std::string large = work.nvcc(
      "large.fatbin",
      "struct s { char v[5000]; };\n__global__ void k(s a, char* p) { *p = a.v[*p]; }",
      {"--fatbin", "-gencode=arch=compute_86,code=sm_86"}, component("cuda-12.9/bin/nvcc"));
  check_contains(
      unwrapped(cudacompat_exits(1, {"audit", large, "--driver", "525", "--gpu", "86"}).output),
      {"driver 530", "4,096 bytes"});
  cudacompat_exits(0, {"audit", large, "--driver", "530", "--gpu", "86"});
  work.pack(1, {large, "--min-driver", "525"});
}

TEST_CASE(
    "Debian's nvcc 11.2 builds for Kepler, and its headers are embedded without the system's") {
  const packing work;
  const std::string root = component("debian-11.2/usr");
  const std::string nvrtc = root + "/lib/x86_64-linux-gnu/libnvrtc.so.11.2";
  const scoped_environment for_pack("CUDACOMPAT_NVRTC", nvrtc);
  const std::string source =
      work.write("a.cu",
                 "#include <cuda_fp16.h>\n#include <cuda/std/type_traits>\nnamespace { __device__ "
                 "int n; }\ntemplate <int N> "
                 "__global__ void k(__half* p) { *p = __int2half_rn(N + n++); }");
  std::vector<std::string> bundles;
  for (const char* nvcc : {"/bin/nvcc", "/lib/nvidia-cuda-toolkit/bin/nvcc"}) {
    work.pack(0, {source, "--architectures", "35;86", "--instantiate", "k<1>", "--embed-source",
                  "--min-driver", "418", "--toolkit", root + nvcc});
    bundles.push_back(work.read("out.ccb"));
  }
  CHECK((bundles[0] == bundles[1]));
  const simulated_machine machine("cuda=11040 gpus=35");
  const cc::bundle code = must(cc::bundle::open(work.bundle));
  CHECK(route_of(must(cc::select(code, "k<1>")).report()) == "cubin sm_35");
  must(cc::select(code, "k<2>", cc::options().nvrtc(nvrtc)));
  const cc::format::bundle_reader reader(bundles[0]);
  CHECK_FALSE(cc::format::unpack_part(reader, reader.part_count() - 1).contains("Free Software"));

  work.pack(0, {utf8(source_path("kernels/linked/callers.cu")),
                work.write("b.cu",
                           "__constant__ int gain;\n__managed__ int calls;\n__device__ int "
                           "twice(int v) { return 2 * v; }"),
                "--architectures", "35", "--toolkit", root, "--", "-rdc=true"});
}

TEST_CASE("-dlto inlines across sources in the cubin, and keeps PTX to link at load") {
  const packing work;
  const auto cubin_has_callee = [&](const char* option) {
    work.pack(0, {utf8(source_path("kernels/linked/callers.cu")),
                  utf8(source_path("kernels/linked/callees.cu")), "--architectures", "86",
                  "--instantiate", "constant<2>", "--min-driver", "470", "--toolkit",
                  component("cuda-12.9"), "--", option});
    CHECK(targets_in(work.bundle) == "sm_86 compute_86");
    const simulated_machine machine("gpus=86");
    CHECK(route_of(must(cc::select(must(cc::bundle::open(work.bundle)))).report()) ==
          "cubin sm_86");
    const std::vector<std::string> images = work.extract();
    return std::ranges::any_of(
        images, [](const std::string& each) { return each.contains(".text._Z5twicei"); });
  };
  CHECK(cubin_has_callee("-rdc=true"));
  CHECK_FALSE(cubin_has_callee("-dlto"));
}

TEST_CASE("each toolkit's headers go to its own NVRTC") {
  const packing work;
  work.pack(0, with_both_toolkits(
                   {utf8(source_path("kernels/libraries.cu")), "--architectures", "none"}));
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
