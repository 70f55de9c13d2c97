#include "linked.hpp"
#include "rewritten.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

std::string code_of(const cc::bundle& code, const char* kernel) {
  return simulated_code(must(cc::select<void(int*)>(code, kernel)).native_handle());
}

}  // namespace

TEST_CASE("only a driver that lacks an instruction gets its rewrite") {
  const simulated_machine machine("cuda=11040 gpus=86");
  CHECK_FALSE(code_of(rewritten, "masked").contains("bmsk"));
  simulated_machine::restart("cuda=11070 gpus=86");
  check_contains(code_of(rewritten, "masked"), {"bmsk", ".version 7.7"});
  simulated_machine::restart("gpus=86");
  check_contains(code_of(rewritten, "masked"), {"bmsk", ".version 9.0"});
}

TEST_CASE("relocatable PTX is linked at load, on old drivers too") {
  for (const char* driver : old_and_new_drivers) {
    const simulated_machine machine(driver);
    const bool is_old = must(cc::probe()).driver.major == 11;
    const std::string code = code_of(linked, "apply");
    check_contains(code, {".visible .entry _Z5applyPi", ".visible .func"});
    CHECK(code.contains("bmsk") != is_old);

    const cc::module loaded = must(cc::select(linked));
    CHECK(must(loaded.kernel("callers.cu:read_own")).native_handle() !=
          must(loaded.kernel("callees.cu:read_own")).native_handle());
    check_contains(fails_with(errc::ambiguous_name, loaded.kernel("read_own")), {"callers.cu"});
    must(loaded.kernel("constant<1>"));
    must(loaded.kernel("constant<2>"));
    must(must(loaded.global<int>("gain")).write(7));
    fails_with(errc::ambiguous_name, loaded.global<int>("own"));
  }
}

}  // namespace test
