// Whatever `pack` or `audit` promises for a driver, that driver's real JIT compiles.
#include <set>

#include "format/bundle/build.hpp"
#include "format/image/fatbin.hpp"
#include "matrix/promised.hpp"

namespace test {
namespace {

/// Whether `audit` promises this fatbin of one PTX entry to the driver, whose JIT must then take
/// it.
bool is_promised(const std::string& file, const old_driver& driver) {
  const int status =
      run(TEST_PROGRAM, {"audit", file, "--driver", cat(driver.cuda), "--gpu", "86"}).status;
  REQUIRE((status == 0 || status == 1));
  if (status != 0) return false;
  const sandbox files;
  const std::string bytes = cc::system::read_file(utf8_path(file));
  const cc::format::fatbin_entry entry = cc::format::read_fatbin(bytes).entries.at(0);
  const program_run jit = driver.compile(
      {86}, files.write("entry.ptx", cc::format::clean_ptx(entry.unpack())), entry.ptxas_options());
  CHECK_MESSAGE(jit.status == 0, cat("a false promise on CUDA ", driver.cuda, ": ", jit.output));
  return true;
}

}  // namespace

TEST_CASE("of varied kernels, only the one with large parameters is out of reach") {
  const packing work;
  for (const int sm : {75, 86, 90}) {
    for (const char* option : {"-O3", "-lineinfo"}) {
      work.pack(0, {source_of("varied.cu"), "--architectures", cat(sm, "-virtual"), "--", option});
      if (sm != 90) CHECK(kernels_left_out(work, driver_470, sm) == "large_parameters");
      CHECK(kernels_left_out(work, driver_535, sm) == "");
    }
  }
  check_contains(unwrapped(work.pack(1, {source_of("varied.cu"), "--architectures", "75-virtual",
                                         "--min-driver", "470"})
                               .output),
                 {"\"large_parameters\"", "driver 530"});
  const std::string own = work.nvcc("own.ptx", one_kernel, {"--ptx", "-arch=compute_75"});
  for (const old_driver& driver : old_drivers) CHECK(driver.compile({75}, own).status == 1);
}

TEST_CASE("what the toolkit's headers emit reaches the first driver of its GPU") {
  const packing work;
  for (const int sm : {75, 80, 86}) {
    work.pack(0, {source_of("headers.cu"), "--architectures", cat(sm, "-virtual"), "--min-driver",
                  sm == 75 ? "410" : "450", "--", "-w"});
    for (const old_driver& driver : old_drivers) CHECK(kernels_left_out(work, driver, sm) == "");
  }
}

TEST_CASE(
    "a kernel gets a copy of its parameter, or memory for its tiles, only where that is safe") {
  const packing work;
  for (const char* option : {"-O3", "-G"}) {
    work.pack(
        0, {utf8(source_path("kernels/parameters.cu")), utf8(source_path("kernels/large_tiles.cu")),
            "--architectures", "86-virtual", "--", option});
    CHECK(kernels_left_out(work, driver_470, 86) ==
          cat("asks_where reads_as_global ", option == std::string_view("-G") ? "with_room " : "",
              "without_room"));
  }
}

TEST_CASE("sources that are linked at load are promised together") {
  const packing work;
  work.pack(0, {utf8(source_path("kernels/linked/callers.cu")),
                utf8(source_path("kernels/linked/callees.cu")), "--architectures", "75-virtual",
                "--", "-rdc=true", "-lineinfo"});
  for (const old_driver& driver : old_drivers) CHECK(kernels_left_out(work, driver, 75) == "");
}

TEST_CASE("a function of the driver or large parameters hold back their own kernel alone") {
  const packing work;
  work.pack(0, {source_of("demanding.cu"), "--architectures", "86-virtual"});
  CHECK(kernels_left_out(work, driver_470, 86) ==
        "changes_node enables_node just_over launches_graph resizes_node sets_condition "
        "updates_nodes");
  CHECK(kernels_left_out(work, driver_535, 86) ==
        "changes_node enables_node resizes_node sets_condition updates_nodes");
}

TEST_CASE("an option of ptxas is promised only to a JIT that knows it") {
  const packing work;
  const std::string source = work.write("a.cu", one_kernel);
  const auto check = [&](const std::string& option, bool is_old) {
    INFO(option);
    work.pack(0, {source, "--architectures", "86-virtual", "--", "-Xptxas", option});
    CHECK(kernels_left_out(work, driver_470, 86).empty() == is_old);
    const std::string fatbin =
        work.nvcc("k.fatbin", one_kernel,
                  {"--fatbin", "-arch=compute_86", "--compress-mode=none", "-Xptxas", option});
    cudacompat_exits(0, {"widen", "--best-effort", fatbin, "-o", fatbin});
    for (const old_driver& driver : old_drivers) CHECK(is_promised(fatbin, driver) == is_old);
  };
  for (const char* option :
       {"-O2", "--opt-level=1", "-dlcm=cg", "--def-store-cache=wt", "-flcm=ca", "-fscm=cs",
        "--fmad=false", "-maxrregcount=32", "--allow-expensive-optimizations=true",
        "-v,-Werror,--disable-warnings", "-warn-spills,--warn-on-local-memory-usage",
        "-warn-double-usage,--suppress-stack-size-warning"})
    check(option, true);
  for (const char* option : {"--register-usage-level=2", "--device-stack-protector=true"})
    check(option, false);
}

TEST_CASE("audit sees through a version that is lower than the code needs") {
  const packing work;
  const std::string whole = cc::system::read_file(utf8_path(source_of("demanding.cu")));
  const std::string ptx =
      cc::system::read_file(utf8_path(work.nvcc("all.ptx", whole, {"--ptx", "-arch=compute_86"})));
  std::set<std::string> refused[2];
  for (const cc::format::part& piece :
       cc::format::build_from_ptx(ptx, {{}, cc::format::grain::kernel}).parts) {
    const std::string stamped =
        cc::format::with_isa(cat("// Cuda compilation tools, release 13.0\n", piece.bytes), {7, 1});
    const std::string file = work.write(
        "k.fatbin", cc::format::wrap_in_fatbin(stamped, cc::format::describe_ptx(stamped), "-O3"));
    for (std::size_t i = 0; i < 2; ++i) {
      if (!is_promised(file, old_drivers[i])) refused[i].insert(piece.symbols.kernels.at(0).symbol);
    }
  }
  CHECK(refused[0].size() == 7);
  CHECK(refused[1].size() == 5);
}

}  // namespace test
