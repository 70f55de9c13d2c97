#include "source/one_kernel.hpp"
#include "format/bundle/part_unpacker.hpp"
#include "format/ptx/reader.hpp"
#include "separable.hpp"
#include "source/compiler.hpp"
#include "support/simulated_machine.hpp"

namespace test {
namespace {

bool compiles_for(const char* kernel) {
  log_lines log;
  must(cc::select(separable, kernel, log.options()));
  return log.has_compiled();
}

/// The PTX of each kernel, by its symbol.
std::map<std::string, std::string> compiled_with(const char* only_kernel) {
  const cc::format::bundle_reader reader(cc::detail::bundle_access::bytes(separable));
  const cc::nvrtc_info nvrtc = must(cc::probe()).nvrtc.at(0);
  cc::candidate compiler;
  compiler.nvrtc = nvrtc.path;
  compiler.code = {cc::code_kind::ptx, {90}, nvrtc.version};
  const cc::format::build made =
      cc::load::compile_source(cc::format::read_source_package(cc::format::unpack_part(reader, 0)),
                               {{}, {}, only_kernel}, compiler);
  std::map<std::string, std::string> kernels;
  for (const cc::format::part& piece : made.parts) {
    for (const cc::format::ptx_statement& each : cc::format::read_ptx_statements(piece.bytes)) {
      if (each.kind == each.kernel && each.defines) kernels[std::string(each.name)] = each.text;
    }
  }
  return kernels;
}

}  // namespace

TEST_CASE("a kernel that is compiled alone gets the code that it has among the others") {
  const simulated_machine machine;
  const auto all = compiled_with("");
  for (const auto& [name, symbol, count] : {std::tuple("line", "line", 2U),
                                            {"add<3>(int*)", "_Z3addILi3EEvPi", 2U},
                                            {"add<5>(int*)", "_Z3addILi5EEvPi", 2U},
                                            {"overloaded(float*)", "_Z10overloadedPf", 3U}}) {
    const auto few = compiled_with(name);
    CHECK(few.size() == count);  // The one with a directive stays, and so does an overload.
    CHECK(few.at(symbol) == all.at(symbol));
  }
}

TEST_CASE("only the first kernel is compiled alone, and later starts find both results") {
  const simulated_machine machine;
  CHECK(compiles_for("add<2>"));
  simulated_machine::restart();
  CHECK_FALSE(compiles_for("add<2>"));
  CHECK(compiles_for("line"));
  CHECK(compiles_for("add<4>"));
  CHECK_FALSE(compiles_for("with_braces"));
  simulated_machine::restart();
  CHECK_FALSE(compiles_for("add<1>"));
}

TEST_CASE("a module has every kernel, though one was compiled alone before") {
  const simulated_machine machine;
  must(cc::select(separable, "line"));
  log_lines log;
  must(must(cc::select(separable, log.options())).kernel("caller"));
  CHECK(log.has_compiled());
}

TEST_CASE("what is compiled for one kernel serves no other") {
  const simulated_machine machine;
  const auto launched = [](const char* name) {
    must(must(cc::select<void(int*)>(separable, name)).launch({1, 1}, nullptr));
    return std::string(simulated_last_launch());
  };
  SUBCASE("an instance for another type") {
    check_contains(launched("twice"), {"twiceIiE"});
    must(must(cc::select<void(float*)>(separable, "twice")).launch({1, 1}, nullptr));
    check_contains(simulated_last_launch(), {"twiceIfE"});
  }
  SUBCASE("a namesake in another scope") {
    check_contains(launched("other::add<1>"), {"5other3addILi1E"});
    check_contains(launched("add<1>"), {"_Z3addILi1E"});
  }
  SUBCASE("a late namesake") {
    check_contains(launched("other::add<7>"), {"5other3addILi7E"});
    check_contains(launched("add<7>"), {"_Z3addILi7E"});
  }
  SUBCASE("a kernel that could not be blanked out") {
    CHECK(compiles_for("line"));
    CHECK(compiles_for("with_directive"));
  }
}

TEST_CASE("a kernel that calls a function is compiled with the others") {
  const simulated_machine machine;
  CHECK(compiles_for("caller"));
  CHECK_FALSE(compiles_for("line"));
}

TEST_CASE("no kernel of a module with a variable is compiled alone") {
  const std::string start = ".version 7.0\n.target sm_75\n.address_size 64\n";
  const std::string kernel = ".visible .entry k()\n{\nret;\n}\n";
  CHECK((cc::load::separable_kernels(start + kernel) == std::vector<std::string>{"k"}));
  CHECK(cc::load::separable_kernels(start + ".global .u32 _ZN3cub1NE;\n" + kernel).has_value());
  CHECK_FALSE(cc::load::separable_kernels(start + ".global .u32 n;\n" + kernel).has_value());
}

}  // namespace test
