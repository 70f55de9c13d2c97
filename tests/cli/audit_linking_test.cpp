#include "support/auditing.hpp"

namespace test {
namespace {

constexpr const char* app_source =
    "__device__ int twice(int);\n__global__ void k(int* x) { *x = twice(*x); }\n"
    "int main() { k<<<1, 1>>>(nullptr); }\n";
constexpr const char* twice_source = "__device__ int twice(int x) { return 2 * x; }\n";

}  // namespace

TEST_CASE("relocatable code is judged as the driver links it") {
  const packing work;
  const std::string with_ptx = work.nvcc("b.o", twice_source, {"-dc", "-arch=sm_80"});
  const std::string app = work.nvcc("app", app_source, {"-rdc=true", "-arch=sm_80", with_ptx});
  check_contains(audit_says(0, app, "580", "86"), {"runs (native)"});
  check_contains(audit_says(0, app, "580", "90"), {"runs (JIT) with ptx compute_80"});
  CHECK(audited(app, "580", "75") == 209);
  check_contains(unwrapped(cudacompat_exits(0, {"inspect", app}).output), {"images, relocatable"});

  const std::string without =
      work.nvcc("c.o", twice_source, {"-dc", "-gencode=arch=compute_80,code=sm_80"});
  const std::string lame = work.nvcc("lame", app_source, {"-rdc=true", "-arch=sm_80", without});
  CHECK(audited(lame, "580", "86") == 0);
  CHECK(audited(lame, "580", "90") == 209);
  CHECK(audited(without, "580", "90", {work.nvcc("a.o", app_source, {"-dc", "-arch=sm_80"})}) ==
        209);

  const std::string virtual_only =
      work.nvcc("ptx", app_source, {"-rdc=true", "-arch=compute_80", work / "b.o.cu"});
  CHECK(audited(virtual_only, "580", "80") == 0);
  CHECK(audited(virtual_only, "580", "75") == 209);
}

TEST_CASE("unlinked code does not load, and LTO-IR needs nvJitLink") {
  const packing work;
  for (const char* form : {"-cubin", "-ptx", "-fatbin"}) {
    const std::string file = work.nvcc("unlinked", app_source, {"-rdc=true", "-arch=sm_80", form});
    check_contains(audit_says(1, file, "580", "80"), {"before a device link"});
    CHECK(cudacompat_exits(0, {"inspect", file, "--json"}).json()["images"][0]["relocatable"] ==
          true);
  }
  work.nvcc("k.o", one_kernel, {"-dc", "-arch=sm_80", "-Xcompiler=-fPIC"});
  CHECK(audited(work / "k.o", "580", "80") == 0);
  shell(work, "c++ -shared k.o -o libk.so");
  check_contains(audit_says(1, work / "libk.so", "580", "80"), {"has had no device link"});

  const std::string lto =
      work.nvcc("lto", one_kernel, {"-dc", "-gencode=arch=compute_80,code=lto_80", "-fatbin"});
  check_contains(audit_says(3, lto, "580", "86"), {"needs nvJitLink"});
  CHECK(audited(lto, "580", "75") == 209);
}

TEST_CASE("a file that uses CUDA and shows no code is uncertain, in the gate too") {
  const packing work;
  const std::string app = work.nvcc("app", "int main() { return cudaFree(nullptr); }", {});
  check_contains(audit_says(3, app, "580", "86"), {"shows no kernel"});
  cudacompat_exits(3, {"audit", app, "--min-driver", "580"});
  cudacompat_exits(0, {"audit", app, "--min-driver", "580", "--optional", "app"});

  // Other kernels do not explain what a file loads by itself, but a file of code does.
  library_holding(work, "all/libkernels.so", made_up_fatbin("sm_86", {11, 8}));
  library_holding(work, "all/libcudnn_loader.so", "cuModuleLoadData");
  check_contains(audit_says(3, work / "all", "580", "86"), {"libcudnn_loader.so: it uses CUDA"});
  work.write("all/k.cubin", relabelled(false, 86, {11, 8}));
  CHECK(audited(work / "all", "580", "86") == 0);
}

TEST_CASE("imports are held against the shipped runtime, and libraries opened by name are named") {
  const sandbox files;
  files.write("old.c", "void cudaFree(void) {}");
  files.write("new.c", "void cudaFree(void) {} void cudaStreamGetDevice(void) {}");
  files.write("user.c",
              "void cudaFree(void), cudaStreamGetDevice(void); void f(void) { cudaFree(); "
              "cudaStreamGetDevice(); }");
  files.write("all/k.cubin", relabelled(false, 86, {12, 4}));
  const char* const runtime =
      "cc -shared -Wl,-soname=libcudart.so.12 -o all/libcudart.so.12.4.127 ";
  shell(files, cat(runtime, "new.c; cc -shared -fPIC user.c all/libcudart* -o all/libuser.so"));
  CHECK(audited(files / "all", "580", "86") == 0);
  shell(files, cat(runtime, "old.c"));
  check_contains(audit_says(1, files / "all", "580", "86"),
                 {"calls cudaStreamGetDevice, which the shipped libcudart.so.12.4.127 lacks"});

  using namespace std::string_literals;
  const std::string opener =
      library_holding(files, "libopener.so",
                      "\0cublas64_11.dll\0/opt/libnvrtc.so.12\0libcuda.so.1\0libz.so.1\0"s +
                          made_up_fatbin("sm_86", {11, 8}));
  check_contains(audit_says(3, opener, "580", "86"),
                 {"it opens cublas64_11.dll (driver 450 on), libnvrtc.so.12 by name"});
  CHECK(audited(opener, "580", "86", {"--optional", "cublas*", "--optional", "libnvrtc*"}) == 0);
  cudacompat_exits(3, {"audit", opener, "--min-driver", "580"});
  cudacompat_exits(0, {"audit", opener, "--min-driver", "580", "--skip-bundles"});
  check_contains(cudacompat_exits(0, {"audit", opener}).output, {"native?", "by name"});
}

// The packaging tests apply the remedy of our runtime.
TEST_CASE("each remedy, once applied, closes its hole") {
  const packing work;
  // The words of the remedy that are options of nvcc.
  const auto options_in = [](const std::string& remedy) {
    std::vector<std::string> options;
    for (const std::string_view word : cc::split(remedy, " ")) {
      if (word.starts_with('-') || word.starts_with("arch=")) options.emplace_back(word);
    }
    return options;
  };
  struct hole {
    std::vector<std::string> options;
    const char* driver;
    const char* gpu;
    const char* first_remedy;
  };
  for (hole each :
       {hole{{"-gencode=arch=compute_90a,code=compute_90a"}, "580", "120", "90-virtual"},
        {{"-gencode=arch=compute_75,code=sm_75", "-gencode=arch=compute_86,code=sm_86"},
         "550",
         "90",
         "86-virtual), then cudacompat widen"},
        {{"-gencode=arch=compute_86,code=sm_86"}, "580", "75", "CUDA_ARCHITECTURES 75)"},
        {{"-arch=compute_75"}, "570", "86", "cudacompat widen"},
        {{"-arch=compute_75"}, "470", "86", "cudacompat widen"},
        {{"-gencode=arch=compute_80,code=sm_80"}, "13.0", "100", "80-virtual"}}) {
    each.options.emplace_back("-fatbin");
    const std::string file = work.nvcc("k.fatbin", one_kernel, each.options);
    const std::string remedy =
        cudacompat_exits(1, {"audit", file, "--driver", each.driver, "--gpu", each.gpu, "--json"})
            .json()["machines"][0]["problems"][0]["remedy"];
    check_contains(remedy, {each.first_remedy});
    std::ranges::copy(options_in(remedy), std::back_inserter(each.options));
    work.nvcc("k.fatbin", one_kernel, each.options);
    if (remedy.contains("widen")) cudacompat_exits(0, {"widen", file, "-o", file});
    CHECK_MESSAGE(audited(file, each.driver, each.gpu) == 0, remedy);
  }

  const std::string object = work.nvcc("k.o", one_kernel, {"-c", "-arch=compute_75"});
  check_contains(audit_says(1, object, "470", "86"),
                 {"nvcc --compress-mode=speed, then cudacompat widen"});
  work.nvcc("k.o", one_kernel, {"-c", "-arch=compute_75", "--compress-mode=speed"});
  cudacompat_exits(0, {"widen", object, "-o", object});
  CHECK(audited(object, "470", "86") == 0);

  const std::string cubin = work.nvcc("k.cubin", one_kernel, {"-cubin", "-arch=sm_86"});
  check_contains(audit_says(1, cubin, "470", "86"),
                 {"ship PTX in place of the cubin, then cudacompat widen"});
  const std::string ptx = work.nvcc("k.ptx", one_kernel, {"-ptx", "-arch=sm_86"});
  cudacompat_exits(0, {"widen", ptx, "-o", ptx});
  CHECK(audited(ptx, "470", "86") == 0);

  // No toolkit for these is at hand, so the remedy's images are made up.
  const std::string modern = work.write("a.fatbin", made_up_fatbin("sm_75", {10, 2}));
  check_contains(audit_says(1, modern, "JetPack 4.6", "Jetson Nano"),
                 {"ARCHITECTURES 53), with CUDA 10.2 or older"});
  CHECK(audited(work.write("b.fatbin", made_up_fatbin("sm_53 compute_53", {10, 2})), "JetPack 4.6",
                "53") == 0);
  check_contains(audit_says(1, modern, "470", "K80"),
                 {"ARCHITECTURES 37), with CUDA 11.8 or older"});
  CHECK(audited(work.write("b.fatbin", made_up_fatbin("sm_37 compute_37", {11, 8})), "470", "37") ==
        0);
}

}  // namespace test
