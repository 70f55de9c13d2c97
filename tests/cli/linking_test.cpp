#include "support/packing.hpp"

namespace test {
namespace {

const char* const caller =
    "__device__ int twice(int);\n__global__ void k(int* p) { *p = twice(*p); }";
const char* const callee = "__device__ int twice(int value) { return 2 * value; }";

}  // namespace

TEST_CASE("each spelling of -rdc gives the same linked bundle, and the last one counts") {
  const packing work;
  const auto pack = [&](int status, std::vector<std::string> options) {
    options.insert(options.begin(), {work.write("a.cu", caller), work.write("b.cu", callee),
                                     "--architectures", "86", "--min-driver", "470", "--"});
    return unwrapped(work.pack(status, options).output);
  };
  pack(0, {"-rdc=true"});
  CHECK(targets_in(work.bundle) == "sm_86 compute_86");
  const std::string first = work.read("out.ccb");
  for (const std::vector<std::string>& spelling :
       std::vector<std::vector<std::string>>{{"-rdc", "true"},
                                             {"--relocatable-device-code=true"},
                                             {"-dc"},
                                             {"-rdc=false", "--device-c"}}) {
    pack(0, spelling);
    CHECK((work.read("out.ccb") == first));
  }
  check_contains(pack(2, {"-rdc=true", "-rdc=false"}), {"a.cu", "twice(int)", "-rdc=true"});
  check_contains(pack(2, {"-rdc=yes"}), {"true or false"});

  const std::string linked = work.write("linked.ccb", first);
  work.pack(0, {linked, work.write("c.cu", "__global__ void other() {}"), "--architectures", "86",
                "--min-driver", "470"});
}

TEST_CASE("what no source defines is an error, even if only PTX is built") {
  const packing work;
  const std::string source = work.write("a.cu", caller);
  check_contains(work.pack(2, {source, "--architectures", "75-virtual"}).output, {"twice(int)"});
  check_contains(work.pack(2, {source, "--architectures", "75-virtual", "--", "-rdc=true"}).output,
                 {"_Z5twicei", " in a.cu"});
}

TEST_CASE("what only dead code needs may be undefined, and each source is extracted by itself") {
  const packing work;
  work.pack(0,
            {work.write("a.cu", one_kernel),
             work.write("b.cu",
                        "__device__ int missing();\n__device__ int unused() { return missing(); }"),
             "--architectures", "86-virtual", "--", "-rdc=true"});
  const std::vector<std::string> sources = work.extract();
  CHECK(sources.size() == 2);
  for (const std::string& ptx : sources)
    expect(0, toolkit_program("ptxas"), {"-arch=compute_86", work.write("one.ptx", ptx)});
}

TEST_CASE("input that has not been linked is refused by name") {
  const packing work;
  for (const char* phase : {"--cubin", "--fatbin", "--ptx"}) {
    const std::string unlinked =
        work.nvcc("unlinked.bin", caller, {phase, "-rdc=true", "-arch=sm_86"});
    check_contains(unwrapped(work.pack(2, {unlinked}).output), {"unlinked.bin", "-rdc"});
  }
  const std::string lto = work.nvcc(
      "lto.bin", one_kernel, {"--fatbin", "-rdc=true", "-gencode=arch=compute_86,code=lto_86"});
  check_contains(unwrapped(work.pack(2, {lto}).output), {"lto.bin", "has not been linked"});
}

TEST_CASE("dynamic parallelism gets a cubin, and no PTX that could not be linked") {
  const packing work;
  const std::string source = work.write(
      "a.cu", "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }");
  check_contains(unwrapped(work.pack(0, {source, "--architectures", "86", "--", "-dc"}).output),
                 {"there is no PTX", "\"__cudaCDP2"});
  CHECK(targets_in(work.bundle) == "sm_86");
  check_contains(
      unwrapped(work.pack(2, {source, "--architectures", "86-virtual", "--", "-dc"}).output),
      {"only a cubin"});
}

}  // namespace test
