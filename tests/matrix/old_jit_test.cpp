#include <cudacompat/rules.hpp>
#include <set>

#include "format/names/names.hpp"
#include "format/ptx/blame.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/reader.hpp"
#include "matrix/components.hpp"
#include "rewrites/newer_instructions.hpp"

namespace test {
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
            line.contains("b128") ? ".reg .b128 q;\n" : "", "ld.param.u64 d, [in];\n",
            line.substr(space + 1), "\nret;\n}\n"));
    const program_run widened =
        cudacompat_exits(0, {"widen", "--best-effort", file, "-o", file, "--min-driver", "410"});
    CHECK_FALSE_MESSAGE(widened.output.contains("left alone"), std::string(line));
    const cc::image code = cc::format::describe_ptx(files.read("k.ptx"));
    for (const old_driver& driver : old_drivers) {
      if (cc::rules::isa_on_driver(code.isa, driver.cuda).runs != cc::answer::yes) continue;
      const program_run jit = driver.compile(code.target, file);
      CHECK_MESSAGE(jit.status == 0,
                    cat(line, " at ", code.isa, " on CUDA ", driver.cuda, ": ", jit.output));
      ++tried;
    }
  }
  CHECK(tried > 150);
}

TEST_CASE("each rewrite reaches the ISA that it should, and the real old JITs take it") {
  const sandbox files;
  for (const newer_instructions& each : all_newer_instructions()) {
    INFO(each.body);
    const std::string ptx = each.ptx();
    const auto is_read = [&](const std::string& text) {
      return run(toolkit_program("ptxas"),
                 {cat("-arch=compute_", each.sm), files.write("k.ptx", text)});
    };
    const program_run original = is_read(ptx);
    CHECK_MESSAGE(original.status == 0, original.output);
    CHECK(cc::format::lower(ptx, {9, 0}) == ptx);
    const program_run lowest = is_read(cc::format::lower(ptx, each.reaches));
    CHECK_MESSAGE(lowest.status == 0, lowest.output);
    for (const old_driver& driver : old_drivers) {
      const cc::ptx_version isa = driver.isa();
      if (each.reaches > isa) continue;
      const program_run jit =
          driver.compile({each.sm}, files.write("k.ptx", cc::format::lower(ptx, isa)));
      CHECK_MESSAGE(jit.status == 0, cat("CUDA ", driver.cuda, ": ", jit.output));
    }
  }
}

TEST_CASE("the logs of the real JITs tell which kernels to leave out, and audit agrees") {
  const sandbox files;
  const std::string built = files / "varied.ptx";
  expect(0, toolkit_program("nvcc"),
         {"-ptx", "-arch=compute_86", "-w", source_path("matrix/varied.cu").string(), "-o", built});
  for (const old_driver& driver : old_drivers) {
    std::string ptx = cc::format::lower(cc::system::read_file(built), driver.isa());
    cc::format::blamed_code removed;
    for (program_run jit;
         (jit = driver.compile({86}, files.write("lowered.ptx", ptx))).status != 0;)
      REQUIRE_MESSAGE(cc::format::remove_blamed(ptx, jit.output, removed), jit.output);
    CHECK(cc::format::read_ptx_kernels(ptx).size() > 40);
    CHECK(removed.size() == (driver.cuda.major == 12 ? 0 : 1));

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
