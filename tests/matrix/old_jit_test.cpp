#include <cudacompat/rules.hpp>
#include <set>

#include "format/bundle/reader.hpp"
#include "format/names/names.hpp"
#include "format/ptx/blame.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/reader.hpp"
#include "matrix/components.hpp"

namespace test {
namespace {

program_run compile(const old_driver& driver, cc::architecture gpu, const std::string& file) {
  return run(TEST_OLD_JIT, {driver.library("libnvidia-ptxjitcompiler.so.1"), cat(gpu), file});
}

/// Has the real JIT compile each part that the bundle promises it, and counts the kernels that it
/// reaches.
std::size_t kernels_reached(const packing& work, const old_driver& driver, int sm) {
  const std::string bytes = work.read("out.ccb");
  const cc::format::bundle_reader reader(bytes);
  const cc::bundle code = must(cc::bundle::open(work.bundle));
  std::set<std::uint32_t> compiled;
  std::size_t reached = 0;
  for (std::uint32_t kernel = 0; kernel < reader.kernel_count(); ++kernel) {
    const std::string name(reader.text(reader.kernel(kernel).name));
    const cc::report planned = must(cc::plan(code, name, {driver.cuda, {sm}}));
    if (!planned.error.empty()) {
      MESSAGE(cat(name, " on sm_", sm, ", CUDA ", driver.cuda, ": ",
                  explain(planned.candidates.front(), planned.machine)));
      continue;
    }
    ++reached;
    const std::uint32_t part =
        reader.entry(static_cast<std::uint32_t>(planned.candidates.front().variant), kernel).part;
    if (!compiled.insert(part).second) continue;
    const program_run jit =
        compile(driver, {sm}, work.write("part.ptx", reader.unpack(reader.part(part))));
    CHECK_MESSAGE(jit.status == 0,
                  cat("a false promise for ", name, " on CUDA ", driver.cuda, ": ", jit.output));
  }
  MESSAGE(cat(reached, " of ", reader.kernel_count(), " kernels reach CUDA ", driver.cuda,
              " on sm_", sm));
  return reached;
}

}  // namespace

TEST_CASE("the real old JITs compile whatever a bundle promises them, and none of nvcc's own PTX") {
  const packing work;
  const std::string source = source_path("matrix/varied.cu").u8string();
  for (const int sm : {75, 86, 90}) {
    for (const char* option : {"-O3", "-lineinfo"}) {
      work.pack(0, {source, "--architectures", cat(sm, "-virtual"), "--", option});
      for (const old_driver& driver : old_drivers) {
        if (cc::driver_supports(driver.cuda, sm)) CHECK(kernels_reached(work, driver, sm) >= 39);
      }
    }
  }
  const std::string own = work.nvcc("own.ptx", one_kernel, {"--ptx", "-arch=compute_75"});
  for (const old_driver& driver : old_drivers) CHECK(compile(driver, {75}, own).status == 1);
}

TEST_CASE("no instruction gets a floor that a real old JIT refuses") {
  const sandbox files;
  const std::string list = cc::system::read_file(source_path("matrix/instructions.txt"));
  int tried = 0;
  for (const std::string_view line : cc::split(list, "\n")) {
    const std::size_t space = line.find(' ');
    const std::string file = files.write(
        "k.ptx",
        cat(".version 9.0\n.target sm_", line.substr(0, space),
            "\n.address_size 64\n.visible .entry k(.param .u64 in)\n{\n",
            ".reg .pred p;\n.reg .b16 h;\n.reg .b32 r;\n.reg .f32 f;\n.reg .b64 d;\n.reg .f64 g;\n",
            cc::contains(line, "b128") ? ".reg .b128 q;\n" : "", "ld.param.u64 d, [in];\n",
            line.substr(space + 1), "\nret;\n}\n"));
    const program_run widened = cudacompat_exits(0, {"widen", file, "-o", file});
    CHECK_FALSE_MESSAGE(cc::contains(widened.output, "left alone"), std::string(line));
    const cc::image code = cc::format::describe_ptx(files.read("k.ptx"));
    for (const old_driver& driver : old_drivers) {
      if (cc::rules::isa_on_driver(code.isa, driver.cuda).runs != cc::answer::yes) continue;
      const program_run jit = compile(driver, code.target, file);
      CHECK_MESSAGE(jit.status == 0,
                    cat(line, " at ", code.isa, " on CUDA ", driver.cuda, ": ", jit.output));
      ++tried;
    }
  }
  CHECK(tried > 150);
}

TEST_CASE("the logs of the real JITs tell which kernels to leave out, and audit agrees") {
  const sandbox files;
  const std::string built = files / "varied.ptx";
  expect(0, toolkit_program("nvcc"),
         {"-ptx", "-arch=compute_86", "-w", source_path("matrix/varied.cu").string(), "-o", built});
  for (const old_driver& driver : old_drivers) {
    std::string ptx =
        cc::format::restamp(cc::system::read_file(built), cc::release_of(driver.cuda).ptx);
    cc::format::blamed_code removed;
    for (program_run jit;
         (jit = compile(driver, {86}, files.write("lowered.ptx", ptx))).status != 0;)
      REQUIRE_MESSAGE(cc::format::remove_blamed(ptx, jit.output, removed), jit.output);
    CHECK(cc::format::read_ptx_kernels(ptx).size() > 35);
    CHECK(removed.empty() == (driver.cuda.major == 12));

    std::set<std::string> foretold;
    const nlohmann::json audit = run(TEST_PROGRAM, {"audit", built, TEST_STATIC_RUNTIME, "--json",
                                                    "--driver", cat(driver.cuda), "--gpu", "86"})
                                     .json();
    for (const auto& problem : audit["machines"][0]["problems"])
      foretold.insert(problem["kernels"].begin(), problem["kernels"].end());
    std::set<std::string> lost;
    for (const auto& [symbol, cause] : removed) lost.insert(cc::format::readable_name(symbol));
    CHECK(cc::join(foretold, "; ") == cc::join(lost, "; "));
  }
}

}  // namespace test
