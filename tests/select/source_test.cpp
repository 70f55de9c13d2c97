#include "basic.hpp"
#include "libraries.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

const cc::options from_source = cc::options().prefer_source();

/// Starts the app again, and tells whether it had to compile.
bool compiles_after_restart(const cc::options& options = from_source, const char* setting = "",
                            const char* name = "saxpy") {
  simulated_machine::restart(setting);
  log_lines log;
  const cc::report report = must(cc::select(basic, name, log.options(options))).report();
  CHECK(report.machine.nvrtc.empty() == !log.has_compiled());
  return log.has_compiled();
}

}  // namespace

TEST_CASE("source compiles with the headers that the bundle carries") {
  const simulated_machine machine;
  CHECK(route_of(must(cc::select<void(float*)>(libraries, "sum_halves")).report()) ==
        "source sm_90");
}

TEST_CASE("source has the kernels that nvcc built") {
  const simulated_machine machine;
  const cc::module compiled = must(cc::select(basic, from_source));
  for (const char* name : {"hidden", "scale<double>", "fill<3, std::uint32_t>", "add(int*)"}) {
    CHECK(compiled.target() == must(compiled.kernel(name)).target());
  }
  CHECK(simulated_count("modules") == 1);
}

TEST_CASE("code built ahead is served only for the definitions that it was built with") {
  const simulated_machine machine;
  CHECK(route_of(must(cc::select(basic, cc::options().define("GAIN", "1"))).report()) ==
        "cubin sm_90a");
  CHECK(route_of(must(cc::select(basic, cc::options().define("GAIN", "2"))).report()) ==
        "source compute_90a");
  check_contains(
      fails_with(errc::no_compatible_code,
                 cc::select(bundle_of({"nvrtc13.0.sm_90.cubin"}), cc::options().define("N", "2"))),
      {"N=2"});
  fails_with(errc::invalid_argument, cc::select(basic, cc::options().define("A", "1\n#error")));
}

TEST_CASE("a template kernel that was not built ahead is compiled") {
  const simulated_machine machine;
  CHECK(must(cc::select<void(short*)>(basic, "fill<7, short>")).report().chosen()->route ==
        cc::route::source);
  fails_with(errc::compile_failed, cc::select(basic, "fill<short>"));
  fails_with(errc::invalid_argument, cc::select(basic, "fill<1, int>; int x<"));
  check_contains(fails_with(errc::kernel_not_found,
                            cc::select(bundle_of({"nvrtc13.0.sm_90.cubin"}), "fill<7>")),
                 {"INSTANTIATE"});
}

TEST_CASE("a late kernel is found under a second spelling") {
  const simulated_machine machine;
  const cc::bundle code = must(cc::bundle::from_source(
      "namespace lib { inline namespace v1 { template <class, int> __global__ void k() {} } }"));
  CHECK(must(cc::select(code, "lib::k<float,7>")).native_handle() ==
        must(cc::select(code, "lib::k<float, 7>")).native_handle());
}

TEST_CASE("source given at run time takes headers and options, and shows its errors") {
  const simulated_machine machine;
  const cc::bundle good = must(cc::bundle::from_source(
      "\xEF\xBB\xBF#include \"n.h\"\r\nstatic_assert(N == M, \"\"); // größe\r\n__global__ void "
      "k(int*) {}",
      {{"n.h", "#define N 4"}}, {"-DM=4", "--use_fast_math", "-O3", "-std=c++20"}));
  must(cc::select<void(int*)>(good, "k"));
  check_contains(fails_with(errc::kernel_not_found, cc::select(good, "j")), {"k(int*)"});
  const auto failed = cc::select(must(cc::bundle::from_source("__global__ void k() { oops; }")));
  check_contains(fails_with(errc::compile_failed, failed), {"source.cu(1)", "oops"});
}

TEST_CASE("source given at run time sees the host's types and macros") {
  const simulated_machine machine;
  if (cc::system::is_windows) {
    must(cc::select(must(cc::bundle::from_source(R"(#include <cstdint>
static_assert(_WIN32 && sizeof(long) == 4, "");
__global__ void k(std::uint64_t*) {})")),
                    "_Z1kPy"));
    return;
  }
  const std::string text = cc::system::read_file(source_path("kernels/host_view.cu"));
  must(cc::select(must(cc::bundle::from_source(text)), "_Z9high_wordPm"));
}

TEST_CASE("a source's own pow keeps its name") {
  const simulated_machine machine;
  const cc::bundle code = must(cc::bundle::from_source(
      "namespace op { struct pow {}; }\ntemplate <class> __global__ void apply() {}"));
  must(must(cc::select<void()>(code, "apply<op::pow>")).launch({1, 1}));
  check_contains(simulated_last_launch(), {"2op3powE"});

  const char* both = "struct pow {};\n__global__ void k(float* p) { *p = ::pow(*p, 3); }";
  check_contains(fails_with(errc::compile_failed, cc::select(must(cc::bundle::from_source(both)))),
                 {"calls pow", "rename"});
}

TEST_CASE("pow is found behind a macro, and a source's own overload is preferred") {
  const simulated_machine machine;
  for (const char* text :
       {"#define CUBE(x) pow (x, 3)\nstatic_assert(sizeof(CUBE(2.0F)) == 8, \"\");",
        "static_assert(sizeof((pow)(2.0F, 3)) == 8, \"\");",
        "struct V { __device__ operator float() const; };\n__device__ char pow(V, int);\n"
        "static_assert(sizeof(pow(V(), short())) == 1, \"\");"})
    must(cc::select(must(cc::bundle::from_source(cat(text, "\n__global__ void k() {}")))));
}

TEST_CASE("pow may come from a definition, be a template, or name a kernel that a macro declares") {
  const simulated_machine machine;
  const char* by_macro = "__global__ void k() { static_assert(sizeof(OP(2.0F, 3)) == 8, \"\"); }";
  must(cc::select(must(cc::bundle::from_source(by_macro)), cc::options().define("OP", "pow")));
  must(cc::select(must(cc::bundle::from_source(
      "template <int N> __device__ float pow(float);\n"
      "template <> __device__ float pow<0>(float) { return 1; }\n__global__ void k() {}"))));
  must(cc::select(must(cc::bundle::from_source("#define K __global__\nK void pow(float*) {}")),
                  "pow"));
}

TEST_CASE("pow(float, int) computes in double, however else the word is used") {
  const simulated_machine machine;
  for (const char* start :
       {"/* Uses pow for the cube. */", "#define CUBE pow(x, 3)",
        "__device__ int f(int pow) { return pow; }", "__device__ void pow(float*, int) {}"}) {
    must(cc::select(must(cc::bundle::from_source(
        cat(start, "\n__global__ void k() { static_assert(sizeof(pow(2.0F, 2)) == 8, \"\"); }")))));
  }
}

TEST_CASE("source given at run time reads no file, and passes on or refuses each option") {
  const simulated_machine machine;
  const fs::path before = fs::current_path();
  const std::string header = machine.files.write("tuning.h", "\n");
  fs::current_path(utf8_path(header).parent_path());
  for (const char* text :
       {"#include \"tuning.h\"", "#include \"own.h\"", "#define H \"tuning.h\"\n#include H"}) {
    const cc::bundle code =
        must(cc::bundle::from_source(text, {{"own.h", "#include \"tuning.h\""}}));
    check_contains(fails_with(errc::compile_failed, cc::select(code)), {"tuning.h"});
  }
  fs::current_path(before);
  check_contains(
      fails_with(errc::invalid_argument, cc::bundle::from_source(cat("#include \"", header, '"'))),
      {"from the disk"});
  for (const char* option : {"-Xcicc=-O1", "--options-file=o", "-isystem=x"})
    fails_with(errc::invalid_argument, cc::bundle::from_source("", {}, {option}));

  const cc::bundle code = must(cc::bundle::from_source(
      "static_assert(A == 1 && B == 2 && C == 3);\n__global__ void k() {}",
      {{"d/c.h", "#include \"e.h\""}, {"d/e.h", "#define C 3"}},
      {"-UA", "-DA=1,B=2", "-include", "d/c.h", "-Xptxas=-O1", "-maxrregcount", "40"}));
  CHECK(std::string_view(simulated_jit_options(must(cc::select(code, "k")).native_handle()))
            .ends_with("0=40 -O1"));
  const auto no_ptx = [](const cc::candidate& each) {
    return each.code.kind == cc::code_kind::ptx;
  };
  must(cc::select(code, "k", cc::options().veto(no_ptx)));
}

TEST_CASE("late kernels whose literals differ in type are two") {
  const simulated_machine machine;
  const cc::bundle code =
      must(cc::bundle::from_source("template <auto V> __global__ void wrap() {}"));
  for (int start = 0; start < 2; ++start) {
    simulated_machine::restart();
    must(must(cc::select<void()>(code, "wrap<1u>")).launch({1, 1}));
    check_contains(simulated_last_launch(), {"wrapILj1E"});
    must(must(cc::select<void()>(code, "wrap<1>")).launch({1, 1}));
    check_contains(simulated_last_launch(), {"wrapILi1E"});
  }
}

TEST_CASE("a missing NVRTC is reported") {
  const simulated_machine machine;
  const scoped_environment none("CUDACOMPAT_NVRTC", machine.files / "nothing");
  check_contains(fails_with(errc::no_compatible_code, cc::select(libraries)),
                 {"nothing", "install NVRTC"});
}

TEST_CASE("a later start opens no compiler, unless something that changes the code has changed") {
  const simulated_machine machine;
  CHECK(compiles_after_restart());
  CHECK_FALSE(compiles_after_restart());
  CHECK_FALSE(compiles_after_restart(from_source, "", "clamp"));
  CHECK(compiles_after_restart(from_source.define("GAIN", "3")));
  CHECK(compiles_after_restart(from_source, "", "fill<9, int>"));
  CHECK(compiles_after_restart(from_source, "gpus=86"));
  CHECK_FALSE(compiles_after_restart(from_source, "gpus=86"));
  CHECK_FALSE(compiles_after_restart(from_source, "", "fill< 9,int >"));
  CHECK_FALSE(compiles_after_restart());
  CHECK(machine.cache_files().size() == 4);
}

TEST_CASE("an entry is served only where the rules say that it runs") {
  const simulated_machine machine;
  const scoped_environment force("CUDACOMPAT_FORCE", "source");
  CHECK(compiles_after_restart(from_source, "gpus=86"));
  CHECK(compiles_after_restart(from_source, "cuda=11040 gpus=86"));
  CHECK_FALSE(compiles_after_restart(from_source, "cuda=11040 gpus=86"));
  CHECK_FALSE(compiles_after_restart(from_source, "gpus=86"));
}

TEST_CASE("a damaged or foreign entry is a miss, and is replaced") {
  const simulated_machine machine;
  compiles_after_restart(from_source.define("GAIN", "3"));
  const std::string foreign = cc::system::read_file(machine.cache_files().at(0));
  fs::remove(machine.cache_files().at(0));
  compiles_after_restart();
  const fs::path entry = machine.cache_files().at(0);
  const std::string good = cc::system::read_file(entry);
  const auto flipped = [&](std::size_t at) {
    return std::string(good).replace(at, 1, 1, static_cast<char>(good[at] ^ 1));
  };

  for (const std::string& bad : {std::string(), good.substr(0, good.size() / 2), flipped(40),
                                 flipped(good.size() - 9), foreign}) {
    cc::system::replace_file(entry, bad, cc::system::file::mode::create_private);
    CHECK(compiles_after_restart());
    CHECK_FALSE(compiles_after_restart());
  }
}

TEST_CASE("a cache that is off or cannot be made fails nothing") {
  const simulated_machine machine;
  {
    const scoped_environment off("CUDACOMPAT_CACHE", "off");
    CHECK(compiles_after_restart());
  }
  const scoped_environment within_a_file("CUDACOMPAT_CACHE_DIR",
                                         machine.files.write("file", "") + "/cache");
  CHECK(compiles_after_restart());
  const scoped_environment unset[] = {
      {"CUDACOMPAT_CACHE_DIR", ""}, {"HOME", ""}, {"XDG_CACHE_HOME", ""}, {"LOCALAPPDATA", ""}};
  CHECK(compiles_after_restart());
  CHECK(machine.cache_files().empty());
}

}  // namespace test
