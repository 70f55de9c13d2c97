#include <cudacompat/rules.hpp>
#include <set>

#include "cli/inputs/driver_symbols.hpp"
#include "common/spelling.hpp"
#include "format/elf.hpp"
#include "matrix/components.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

std::vector<std::string> with_both_toolkits(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(),
                   {"--toolkit", component("cuda-12.9"), "--toolkit", TEST_TOOLKIT_DIR});
  return arguments;
}

std::multiset<std::string> listed_by_cuobjdump(const std::string& file) {
  std::multiset<std::string> images;
  const std::string listing =
      expect(0, component("cuda-13.2/bin/cuobjdump"), {"-all", "-lelf", "-lptx", file}).output;
  for (const std::string_view line : cc::split(listing, "\n")) {
    const std::vector<std::string_view> words = cc::split(line, ".");
    // It spells a family target as the plain one.
    if (cc::contains(line, " file "))
      images.insert(cat(words.back(), cc::parse_architecture(words[words.size() - 2]).sm));
  }
  return images;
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
    simulated_machine::restart(cat("cuda=", driver.major * 1000 + driver.minor * 10, " gpus=", sm));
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

TEST_CASE("the loader works with the real old drivers as far as they go, and knows their symbols") {
  for (const old_driver& driver : old_drivers) {
    const scoped_environment path("LD_LIBRARY_PATH", driver.library(""));
    const nlohmann::json report = cudacompat_exits(1, {"doctor", "--json"}).json();
    CHECK(report["driver"]["cuda"] == to_string(driver.cuda));
    CHECK(report["gpus"].empty());

    const std::string bytes = cc::system::read_file(driver.library("libcuda.so.1"));
    std::set<std::string_view> exported;
    for (const auto& symbol :
         cc::format::elf_file(bytes).symbols(cc::format::elf_section::dynamic_symbols))
      exported.insert(symbol.text);
    for (const cc::cli::driver_symbols& row : cc::cli::later_driver_symbols) {
      for (const std::string_view name : cc::split(row.names, " ")) {
        CHECK_MESSAGE((exported.count(cat("cu", name)) != 0) == (row.since <= driver.cuda),
                      std::string(name));
      }
    }
    // Each entry point that the loader asks for, in the driver that it would ask.
    const std::string header = cc::system::read_file(source_path("../src/system/driver.hpp"));
    for (std::size_t at = 0; (at = header.find("\"cu", at + 1)) != std::string::npos;) {
      const std::vector<std::string_view> words =
          cc::split(std::string_view(header).substr(at, header.find(';', at) - at), "\"{}, \n");
      const bool is_due =
          words.size() == 1 || cc::parse_cuda_version(cat(words[1], '.', words[2])) <= driver.cuda;
      CHECK_MESSAGE((exported.count(words[0]) != 0) == is_due, std::string(words[0]));
    }
  }
}

TEST_CASE("inspect lists what cuobjdump lists, and reads CUDA 9.2 as well") {
  std::vector<std::string> libraries = {component("curand/lib/libcurand.so.10")};
  for (const char* name : {"cublasLt", "cusparse", "curand", "cudnn_ops", "nccl"}) {
    if (const std::string file = cat(TEST_TOOLKIT_DIR, "/lib64/lib", name, ".so"); fs::exists(file))
      libraries.push_back(file);
  }
  for (const std::string& library : libraries) {
    MESSAGE(library);
    std::multiset<std::string> ours;
    const nlohmann::json listing = cudacompat_exits(0, {"inspect", library, "--json"}).json();
    for (const auto& image : listing["images"]) {
      ours.insert(cat(image["kind"].get<std::string>(),
                      cc::parse_architecture(image["target"].get<std::string>()).sm));
    }
    CHECK(ours.size() > 50);
    CHECK((ours == listed_by_cuobjdump(library)));
  }
  const std::string old = component("nvrtc-9.2/lib/libcurand.so");
  check_contains(targets_in(old), {"sm_30", "sm_70", "compute_70"});
  cudacompat_exits(0, {"audit", old, "--driver", "396", "--gpu", "61"});
  cudacompat_exits(
      0, {"audit", component("nvrtc-11.8/lib/libcublasLt.so"), "--driver", "535", "--gpu", "86"});
}

}  // namespace test
