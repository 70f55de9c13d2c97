#include "support/packing.hpp"

namespace test {
namespace {

const char* const old_and_new = R"(
__global__ void plain(int* p) { *p = 1; }
__global__ void masked(int* p) { asm("bmsk.clamp.b32 %0, %0, 3;" : "+r"(*p)); }
__global__ void too_new(int* p) {
  asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(*p) : "l"(p));
})";

}  // namespace

TEST_CASE("the default is a cubin for each major, and widened PTX for the lowest") {
  const packing work;
  check_contains(work.pack(0, {work.write("a.cu", one_kernel)}).output,
                 {"1 kernel", "every driver", "leaves out: Fermi", "Pascal (60 61)", "ISA 6.3",
                  "ISA rules alone"});
  CHECK(targets_in(work.bundle) == "sm_75 compute_75 sm_80 sm_90 sm_100 sm_120");
}

TEST_CASE("architectures are spelt as in CMake, and as people type them") {
  const packing work;
  const std::string source = work.write("a.cu", one_kernel);
  work.pack(0, {source, "--architectures", "SM_86-real, 9.0a-virtual;100f  86-real"});
  CHECK(targets_in(work.bundle) == "sm_86 compute_90a sm_100f compute_100f");
  check_contains(work.pack(2, {source, "--architectures", "61"}).output, {"sm_61", "8.0 to 12.9"});
  check_contains(work.pack(2, {source, "--architectures", "8x"}).output, {"\"8x\""});
  CHECK(targets_in(work.bundle) == "sm_86 compute_90a sm_100f compute_100f");
}

TEST_CASE("a source sees the macros of its own target") {
  const packing work;
  const std::string source = work.write("a.cu", R"(
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
__global__ void exact() {}
#elif __CUDA_ARCH_FAMILY_SPECIFIC__ == 1000
__global__ void family() {}
#elif __CUDA_ARCH__ == 900
__global__ void portable() {}
#endif)");
  for (const auto& [target, kernel] :
       {std::pair("90a", "exact()"), {"100f", "family()"}, {"90", "portable()"}}) {
    work.pack(0, {source, "--architectures", target});
    const nlohmann::json listing = cudacompat_exits(0, {"inspect", work.bundle, "--json"}).json();
    REQUIRE(listing["images"].size() == 2);
    for (const auto& image : listing["images"]) CHECK(image["kernels"] == nlohmann::json{kernel});
  }
}

TEST_CASE("the same input gives the same bytes in any folder, and no path is inside") {
  const char* source = R"(#include <cassert>
#include "k.cuh"
namespace { __global__ void hidden(int* p) { static __device__ int n; assert(p); *p = ++n + helper(p); } })";
  std::vector<std::string> bundles;
  for (const char* folder : {"one", "the other $(x) 'y'"}) {
    const packing work;
    work.write(cat(folder, "/inc/k.cuh"),
               "static __device__ int helper(int* p) { assert(*p); return 1; }");
    work.pack(0, {work.write(cat(folder, "/a.cu"), source), "-I", work / cat(folder, "/inc"),
                  "--architectures", "80", "--embed-source", "--", "-lineinfo", "-w"});
    bundles.push_back(work.read("out.ccb"));
    for (const std::string& image : work.extract()) {
      CHECK_FALSE(image.contains("cudacompat t"));
      CHECK_FALSE(image.contains("/tmp"));
      CHECK_FALSE(image.contains("47, 116, 109, 112"));
    }
  }
  CHECK((bundles[0] == bundles[1]));
}

TEST_CASE("definitions, names and paths stay text") {
  const packing work;
  const scoped_environment temporary("TMPDIR", work / "");
  const std::string source = work.write("ä $(touch pwned) `x`, #1.cu",
                                        "\xEF\xBB\xBF// größe\r\nstatic_assert(sizeof(TEXT) == 13 "
                                        "&& PAIR == 2, \"\");\r\n__global__ void k() {}");
  work.pack(0, {source, "--architectures", "75", "--embed-source", "-DTEXT=\"$(x) `y`;\\\\ '\"",
                "-D", "PAIR=(1, 2)", "--", "-w"});
  CHECK_FALSE(fs::exists("pwned"));
  check_contains(
      cudacompat_exits(2, {"pack", source, "--name", "a; int b", "-o", work.bundle}).output,
      {"C++ variable"});
  work.pack(2, {source, "--instantiate", "k<1>; int x"});
}

TEST_CASE("the author meets each mistake, and the old bundle is kept") {
  const packing work;
  const std::string good = work.write("a.cu", one_kernel);
  work.pack(0, {good, "--architectures", "75"});
  const std::string before = work.read("out.ccb");
  const auto complaint = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "--architectures=75");
    return work.pack(2, arguments).output;
  };
  check_contains(complaint({work / "missing.cu"}), {"missing.cu"});
  check_contains(complaint({work.write("b.cu", "__global__ void k() { oops; }")}),
                 {"b.cu(1)", "oops"});
  check_contains(complaint({good, work.write("c.cu", one_kernel)}), {"k(int*)", "a.cu", "c.cu"});
  check_contains(complaint({work.write("d.cu", "template <class T> __global__ void k() {}")}),
                 {"no kernel"});
  check_contains(
      complaint({work.write("e.cu", cat("#include <vector>\n", one_kernel)), "--embed-source"}),
      {"NVRTC", "vector", "__CUDACC_RTC__"});
  check_contains(complaint({work.write("f.ptx", "text")}), {"f.ptx", "not a cubin"});
  check_contains(complaint({good, "--embed-source", "--", "-rdc=true"}),
                 {"-rdc", "cannot be linked"});
  check_contains(complaint({good, "--toolkit", work / ""}), {"not a CUDA toolkit"});
  CHECK((work.read("out.ccb") == before));
}

TEST_CASE("sources, ready images and bundles merge, whatever their files are called") {
  const packing work;
  work.pack(0, {work.write("a.cu", one_kernel),
                work.write("b.cu", "template <int N> __global__ void t() {}"), "--instantiate",
                "t<4>", "--architectures", "90-real"});
  work.pack(0, {work.bundle, work.write("wrong.sm_50.ptx", image_bytes("nvrtc13.0.sm_90.cubin"))});
  const nlohmann::json images =
      cudacompat_exits(0, {"inspect", work.bundle, "--json"}).json()["images"];
  REQUIRE(images.size() == 1);
  CHECK(images[0]["kernels"] == nlohmann::json{"k(int*)", "t<4>()", "saxpy"});
}

TEST_CASE("an include that a macro names is carried, and every header is a dependency") {
  const packing work;
  work.write("by macro.cuh", "#define VALUE 1\n");
  work.pack(0,
            {work.write("a.cu", "#include HEADER\n__global__ void k(int* p) { *p = VALUE; }"),
             "-DHEADER=\"by macro.cuh\"", "--architectures", "none", "--depfile", work / "out.d"});
  check_contains(work.read("out.d"), {"by\\ macro.cuh"});
}

TEST_CASE("every header that nvcc reads is a dependency, however it is named or reached") {
  const packing work;
  work.write("third/a #1 $x ä.cuh", "");
  work.write("third/lib/a.cuh", "#include \"../a #1 $x ä.cuh\"\n");
  fs::create_directory_symlink("third/lib", utf8_path(work / "lib"));
  const std::string source = work.write("a.cu", cat("#include \"lib/a.cuh\"\n", one_kernel));
  for (const char* host : {"-ccbin=/usr/bin/g++", "-ccbin=/usr/bin/clang++"}) {
    work.pack(0, {source, "--architectures", "75", "--depfile", work / "out.d", "--", host, "-x",
                  "cu", "-MMD", "-MP", "-MF", work / "mine.d"});
    check_contains(work.read("out.d"), {"/third/a\\ \\#1\\ $$x\\ ä.cuh", "/cuda_runtime.h"});
  }
}

TEST_CASE(
    "line info stays for the drivers that take it, and a feature holds back only its own kernel") {
  const packing work;
  const std::string source = work.write("a.cu", old_and_new);
  for (const char* option : {"-lineinfo", "-G"}) {
    work.pack(0, {source, "--architectures", "80-virtual", "--", option});
    const cc::bundle code = must(cc::bundle::open(work.bundle));
    const auto best = [&](const char* kernel, cc::cuda_version driver) {
      const cc::report planned = must(cc::plan(code, kernel, {driver, {80}}));
      return planned.error.empty() ? planned.candidates.front().code.isa : cc::ptx_version{};
    };
    CHECK(best("plain", {13, 5}).major == 9);
    CHECK(best("plain", {11, 4}) == cc::ptx_version{7, 0});
    CHECK(best("masked", {11, 4}) == cc::ptx_version{7, 0});
    CHECK(best("too_new", {11, 7}) == cc::ptx_version{7, 7});
    CHECK_FALSE(best("too_new", {11, 6}).known());
    for (const std::string& ptx : work.extract())
      CHECK((ptx.contains(".loc\t") || ptx.contains("bmsk")) == ptx.contains(".version 9"));
  }
}

TEST_CASE("--min-driver adds the PTX that it takes, or names what prevents it") {
  const packing work;
  work.pack(0, {work.write("a.cu", one_kernel), "--architectures", "86-real;90a-real",
                "--min-driver", "470"});
  cudacompat_exits(0, {"audit", work.bundle, "--min-driver", "470", "--architectures", "86,90"});

  const std::string source = work.write("b.cu", old_and_new);
  check_contains(
      unwrapped(
          work.pack(1, {source, "--architectures", "86-real", "--min-driver", "470.82"}).output),
      {"sm_86", "drivers 470 to 510", "too_new(int*)", "isspacep", "raise MIN_DRIVER to 515",
       "CUDA 11.x"});
  work.pack(0, {source, "--architectures", "86-real", "--min-driver", "11.7"});
  work.pack(1, {utf8(image_path("nvrtc13.0.sm_86.cubin")), "--min-driver", "535"});
}

}  // namespace test
