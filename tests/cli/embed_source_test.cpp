#include <set>
#include "format/bundle/part_unpacker.hpp"

#include "format/bundle/source_package.hpp"
#include "support/packing.hpp"

namespace test {
namespace {

/// "a.cu b.h": the user's files in the source part, which is the last.
std::string shipped_files(const packing& work) {
  const std::string bytes = work.read("out.ccb");
  const cc::format::bundle_reader reader(bytes);
  std::set<std::string> names;
  for (const cc::source_file& file :
       cc::format::read_source_package(cc::format::unpack_part(reader, reader.part_count() - 1))
           .files)
    names.insert(file.name);
  return cc::join(names, " ");
}

}  // namespace

TEST_CASE("only the headers that device code reads, on any GPU, are shipped") {
  const packing work;
  for (const char* name :
       {"host", "internal", "comment", "string", "pascal", "hopper", "nested", "half"})
    work.write(cat(name, ".h"), "#pragma once\n");
  work.write("optional.h", "#include \"nested.h\"\n");
  const std::string source = work.write("a.cu", cat(R"cu(
#include <cuda_fp16.h>
#ifndef __CUDACC_RTC__
#include "host.h"
#endif
#ifdef INTERNAL
#include "internal.h"
#endif
/*
#include "comment.h"
*/
static_assert(sizeof R"(
#include "string.h"
)" > 1, "");
#if __CUDA_ARCH__ < 700
#  include "pascal.h"
#elif defined(__CUDA_ARCH_FEAT_SM90_ALL)
#  include "hopper.h"
#endif
#ifdef __CUDA_FP16_TYPES_EXIST__
#include "half.h"
#endif
#if FEATURE == 2
#include "optional.h"
#endif
)cu",
                                                    one_kernel));
  work.pack(0, {source, "--architectures=none"});
  CHECK(shipped_files(work) == "a.cu half.h hopper.h pascal.h");
  work.pack(0, {source, "--architectures=none", "--run-time-definition=FEATURE=2"});
  CHECK(shipped_files(work) == "a.cu half.h hopper.h nested.h optional.h pascal.h");
}

TEST_CASE("NVRTC sees the host compiler's types and macros, beside the toolkit's headers") {
  const packing work;
  // The build ahead of time shows that each assertion holds under nvcc.
  work.pack(
      0, {utf8(source_path("kernels/host_view.cu")), "--architectures=80-virtual", "--embed-source",
          "--", "--default-stream=per-thread", "-DFROM_PACK", "--use_fast_math"});
  CHECK(targets_in(work.bundle) == "compute_80 source");
}

TEST_CASE("no path is in a bundle, however the code asks for one") {
  std::vector<std::string> bundles;
  for (const char* folder : {"first", "second"}) {
    const packing work;
    work.write(cat(folder, "/vendor/v.h"),
               "#include <cassert>\n__device__ inline void v(int* p) { assert(p); }");
    const std::string outside =
        work.write(cat(folder, "/outside/o.h"), "__device__ const char* o() { return __FILE__; }");
    const std::string source = work.write(cat(folder, "/src/a.cu"), R"(#include <v.h>
__device__ const char* caller(const char* file = __builtin_FILE()) { return file; }
__global__ void k(const char** out, int* p) { v(p); out[0] = caller(); out[1] = o(); })");
    for (const char* option : {"-O3", "-G"}) {
      work.pack(0, {source, "--architectures=75", "--", option, "-isystem",
                    work / cat(folder, "/vendor"), "-include", outside});
      bundles.push_back(work.read("out.ccb"));
      for (const std::string& image : work.extract()) CHECK_FALSE(image.contains("/tmp"));
    }
  }
  CHECK((bundles[0] == bundles[2]));
  CHECK((bundles[1] == bundles[3]));
}

}  // namespace test
