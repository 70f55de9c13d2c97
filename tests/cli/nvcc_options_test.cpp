#include "format/bundle/reader.hpp"
#include "source/nvcc_option_table.hpp"
#include "support/packing.hpp"

namespace test {
namespace {

using words = std::vector<std::string>;

/// Its kernel's name tells what the preprocessor has seen.
constexpr const char* telling_source = R"(
#ifndef A
#define A none
#endif
#ifndef B
#define B none
#endif
#if __has_include(<found.h>)
#include <found.h>
#else
#define C none
#endif
#define JOIN(a, b, c) k_##a##_##b##_##c
#define NAME(a, b, c) JOIN(a, b, c)
extern "C" __global__ void NAME(A, B, C)() {})";

std::string kernel_in(const std::string& file) {
  return cudacompat_exits(0, {"inspect", file, "--json"}).json()["images"].at(0)["kernels"].at(0);
}

/// nvcc parts its arguments at spaces, so the test's folder becomes the working directory.
struct in_sandbox : packing {
  in_sandbox() { fs::current_path(utf8_path(*this / "")); }
  in_sandbox(const in_sandbox&) = delete;
  in_sandbox& operator=(const in_sandbox&) = delete;
  ~in_sandbox() { fs::current_path(before); }

  /// Ahead of time and from source, `pack` builds the kernel that nvcc does.
  void check_like_nvcc(const words& options) const {
    INFO(cc::join(options, " "));
    words for_nvcc = {"--ptx", write("k.cu", telling_source), "-w", "-o", "k.ptx"};
    for_nvcc.insert(for_nvcc.end(), options.begin(), options.end());
    expect(0, toolkit_program("nvcc"), for_nvcc);
    REQUIRE(kernel_in("k.ptx") != "k_none_none_none");
    for (const char* architectures : {"75-virtual", "none"}) {
      words arguments = {"k.cu", "--architectures", architectures, "--"};
      arguments.insert(arguments.end(), options.begin(), options.end());
      pack(0, arguments);
      CHECK(kernel_in(bundle) == kernel_in("k.ptx"));
    }
  }

  const fs::path before = fs::current_path();
};

}  // namespace

TEST_CASE("options mean what they do to nvcc, ahead of time and for NVRTC") {
  const in_sandbox work;
  work.write("one/found.h", "#define C one\n");
  work.write("two/found.h", "#define C two\n");
  work.write("first.h", "#define A first\n");
  work.write("two/second.h", "#define B second\n");
  work.write("inner.txt", "--define-macro B=inner\r\n");
  work.write("outer.txt", "-DA=outer\n-optf inner.txt \"-Ione\"");
  const words cases[] = {{"-DA=1,B=2", "-UB"},
                         {"-UA", "-D", "A=1", "--define-macro=B=2", "-D=B=3"},
                         {"-DA=2", "-Xcompiler", "-DA=1,-DB=1,-Itwo", "-Ione", "-w"},
                         {"-Xcompiler=-DA=1 -DB=2", "--undefine-macro", "A"},
                         {"-isystem", "one", "--include-path=missing,two"},
                         {"-isystem=two", "-include", "first.h,second.h"},
                         {"--options-file", "outer.txt", "-std", "c++14", "-O3", "-rdc=false"}};
  for (const words& options : cases) work.check_like_nvcc(options);

  const scoped_environment before("NVCC_PREPEND_FLAGS", "-DA=before -DB=before");
  const scoped_environment after("NVCC_APPEND_FLAGS", "-UB -DB=after --options-file=inner.txt -w");
  work.check_like_nvcc({"-Itwo"});
  work.pack(0,
            {"k.cu", "--architectures=none", "--depfile=k.d", "--", "-include", "first.h", "-UA"});
  check_contains(work.read("k.d"), {"/inner.txt", "/first.h"});
}

TEST_CASE("an option that cannot reach every route is refused by name") {
  const in_sandbox work;
  const std::string source = work.write("a.cu", one_kernel);
  const auto complaint = [&](int status, const words& more) {
    words arguments = {source, "--architectures=75"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return unwrapped(work.pack(status, arguments).output);
  };
  check_contains(complaint(2, {"--embed-source", "--", "-Xcicc", "-O1"}),
                 {"cicc-options=-O1", "NVRTC"});
  complaint(0, {"--embed-source", "--", "-forward-unknown-to-host-compiler", "-fPIC", "-pthread",
                "--keep"});
  check_contains(complaint(2, {"--", "--extensible-whole-program"}), {"extensible-whole-program"});
  check_contains(
      complaint(2, {"--", "-optf", work.write("o", "-gencode arch=compute_80,code=sm_80")}),
      {"--architectures"});
  check_contains(complaint(2, {"--", "-optf=" + work.write("loop", "-optf loop")}),
                 {"includes itself"});
  check_contains(complaint(2, {"--", "-isystem"}), {"-isystem needs a value"});
  check_contains(complaint(1, {"--min-driver=470", "--", "-Xptxas", "--register-usage-level=2"}),
                 {"register-usage-level", "raise MIN_DRIVER to 580"});
}

TEST_CASE("the options of ptxas go with the PTX, from a source and from a ready fatbin") {
  const packing work;
  const words options = {"-Xptxas", "-maxrregcount=64,-v,-O2", "-fmad=false"};
  const auto stored = [&] {
    const std::string bytes = work.read("out.ccb");
    const cc::format::bundle_reader reader(bytes);
    return cat(reader.part(0).max_registers, ' ',
               reader.text(reader.details_of_part(0).ptxas_options));
  };
  words arguments = {work.write("a.cu", one_kernel), "--architectures=75-virtual",
                     "--min-driver=470", "--"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  work.pack(0, arguments);
  CHECK(stored() == "64 -O2 --fmad=false");
  arguments = options;
  arguments.insert(arguments.end(), {"--fatbin", "-arch=compute_75"});
  work.pack(0, {work.nvcc("ready", one_kernel, arguments)});
  CHECK(stored() == "64 -O2 --fmad=false");
}

TEST_CASE("each option in our table is spelt as this nvcc spells it") {
  const std::string help = expect(0, toolkit_program("nvcc"), {"--help"}).output;
  for (const cc::load::nvcc_option& option : cc::load::nvcc_option_table) {
    const std::string_view name = cc::split(option.long_name, "=,").at(0);
    std::string_view line = cc::text_after(help, cat("\n--", name, ' '));
    line = cc::trim(cc::take_line(line));
    INFO(std::string(name));
    if (line.empty()) {  // The help leaves out the options of the inner tools.
      CHECK(option.short_name.starts_with("X"));
      continue;
    }
    CHECK(line.ends_with(cat("(-", option.short_name, ')')));
    if (name != "dependency-output") CHECK((name == option.long_name) == line.starts_with("(-"));
  }
}

}  // namespace test
