#include "format/ptx/split.hpp"

#include "format/ptx/blame.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/imports.hpp"
#include "format/ptx/reader.hpp"
#include "support/support.hpp"

namespace test {
namespace {

const std::string header = ".version 9.0\n.target sm_75\n.address_size 64\n";

std::string kernel(const char* name, const char* body) {
  return cat(".visible .entry ", name, "()\n{\n", body, "\nret;\n}\n");
}

/// "a b|c": the kernels of each piece.
std::string pieces(const std::string& module) {
  std::vector<std::string> groups;
  for (const cc::format::ptx_piece& piece :
       cc::format::split_ptx(header + module, {{}, cc::format::grain::kernel})) {
    std::vector<std::string> names;
    for (const cc::format::kernel_symbol& each : piece.symbols.kernels)
      names.push_back(each.symbol);
    if (!names.empty()) groups.push_back(cc::join(names, " "));
  }
  return cc::join(groups, "|");
}

std::string two_using(const char* declarations, const char* first, const char* second) {
  return pieces(cat(declarations, '\n', kernel("a", first), kernel("b", second), kernel("c", "")));
}

}  // namespace

TEST_CASE("only what no program can take the address of is copied into each piece") {
  const char* prints =
      "mov.u64 %a, $str; cvta.global.u64 %b, %a; { .param .b64 param0; st.param.b64 [param0+0], "
      "%b; "
      "call.uni (retval0), vprintf, (param0); }";
  CHECK(two_using(".global .b8 $str[2];", prints, prints) == "a|b|c");
  CHECK(two_using(".global .b8 __cudart_i2opi_f[24];", "mov.u64 %r, __cudart_i2opi_f;",
                  "mov.u64 %r, __cudart_i2opi_f;") == "a|b|c");
  CHECK(two_using(".extern .shared .b8 s[];", "mov.u32 %r, s;", "mov.u32 %r, s;") == "a|b|c");
  CHECK(two_using(".func f() { ret; }", "call.uni f, ();", "call f;") == "a|b|c");
}

TEST_CASE("kernels that could tell stay together") {
  CHECK(two_using(".global .u8 _ZN3app4cuda1vE;", "mov.u64 %r, _ZN3app4cuda1vE;",
                  "mov.u64 %r, _ZN3app4cuda1vE;") == "a b|c");
  CHECK(two_using(".global .u32 v;", "st.global.u32 [v], 1;", "ld.global.u32 %r, [v];") == "a b|c");
  CHECK(two_using(".global .u32 v; .func f() { mov.u64 %r, v; }", "call f;", "mov.u64 %r, v;") ==
        "a b|c");
  CHECK(two_using(".global .u32 v; .const .u64 p = generic(v);", "ld.const.u64 %r, [p];",
                  "mov.u64 %r, v;") == "a b|c");
  CHECK(two_using(".global .u32 v; .global .u32 w; .global .u64 p[2] = {v, w};", "mov.u64 %r, v;",
                  "mov.u64 %r, w;") == "a b|c");
  CHECK(two_using(".func f() { ret; }", "mov.u64 %r, f;", "p: .callprototype _ (); call %r, p;") ==
        "a b|c");
  CHECK(two_using(".const .u32 v;", "cvta.const.u64 %r, v;", "ld.const.u32 %r, [v];") == "a b|c");
  CHECK(two_using(".const .u32 v;", "ld.const.u32 %r, [v];", "ld.const.u32 %r, [v+4];") == "a b|c");
  CHECK(two_using(".global .b8 $str[2];", "mov.u64 %r, $str; st.global.u64 [%p], %r;",
                  "mov.u64 %r, $str; setp.eq.u64 %q, %r, %p;") == "a b|c");
  CHECK(two_using(".func f() { { .global .u32 n; red.global.add.u32 [n], 1; } }", "call f;",
                  "call f;") == "a b|c");
  CHECK(two_using(".global .texref t;", "tex.1d.v4.f32.s32 {%a}, [t, {%r}];",
                  "txq.width.b32 %r, [t];") == "a b|c");
}

TEST_CASE("constants are apart unless an offset into their bank is passed around") {
  const char* two = ".const .u32 v; .const .u32 w;";
  const char* reads_v = "mov.u64 %a, v; add.s64 %b, %a, %i; ld.const.u32 %r, [%b+4];";
  CHECK(two_using(two, reads_v, "ld.const.u32 %r, [w];") == "a|b|c");
  for (const char* foreign :
       {"ld.const.u32 %r, [%p];", "cvta.const.u64 %r, %p;", "cvta.to.const.u64 %r, %p;",
        "isspacep.const %q, %p;", "mov.u64 %a, w; st.global.u64 [%p], %a;",
        "mov.u64 %a, w; selp.b64 %b, %a, %p, %q; ld.const.u32 %r, [%b];",
        "mov.u64 %a, w; @%q ld.global.u64 %a, [%p]; ld.const.u32 %r, [%a];"}) {
    CHECK_MESSAGE(two_using(two, reads_v, foreign) == "a b|c", std::string(foreign));
  }
}

TEST_CASE("for the JIT, shared data is defined once and imported") {
  const std::string ballast = cat("// ", std::string(40000, 'x'), '\n');
  const auto split = [&](const char* declarations, const std::string& use) {
    const std::string body = ballast + use;
    return cc::format::split_ptx(
        cat(header, declarations, kernel("a", body.c_str()), kernel("b", body.c_str())));
  };
  const auto found = split(".global .u32 v; .global .u64 p = generic(v);",
                           "L: @!%p ld.global.u32 %r, [v+4];mov.u64 %a, p;");
  REQUIRE(found.size() == 3);
  check_contains(
      found[1].text,
      {".const .align 8 .u64 cudacompat_addresses[2];",
       "L: { .reg .u64 %cudacompat_addresses_0; ld.const.u64 %cudacompat_addresses_0, "
       "[cudacompat_addresses+0]; @!%p ld.global.u32 %r, [%cudacompat_addresses_0+4]; }{ ",
       "[cudacompat_addresses+8]; mov.u64 %a, %cudacompat_addresses_1; }"});
  CHECK_FALSE(found[1].text.contains(".global .u"));
  CHECK(found[1].symbols.variables.at(1).is_imported);
  CHECK(found[2].symbols.kernels.empty());
  CHECK(found[2].symbols.variables.size() == 2);

  // A register cannot stand everywhere, a constant's initialiser needs the real thing, and a full
  // bank has no room for the table.
  CHECK(split(".global .u32 v[4];", "ld.global.u32 %r, v[2];").size() == 1);
  CHECK(split(".global .u32 v;", "{ .reg .u64 v; mov.u64 %a, v; }").size() == 1);
  CHECK(split(".global .u32 v; .const .u64 p = generic(v);", "mov.u64 %a, v;").size() == 1);
  CHECK(split(".global .u32 v; .const .b8 c[65536];", "mov.u64 %a, v;").size() == 2);
  CHECK(split(".global .u32 v; .const .b8 c[65536];", "mov.u64 %a, v;")[0].symbols.kernels.size() ==
        2);
}

TEST_CASE("a constant is borrowed only where every read of it is known") {
  const auto borrowing = [](const char* body) {
    return cc::format::borrow_variables(header + ".const .u32 v;\n" + kernel("a", body), {"v"});
  };
  check_contains(
      borrowing("mov.u64 %a, v; ld.const.u32 %r, [%a+4]; cvta.const.u64 %g, %a;").value(),
      {"ld.global.nc.u32 %r, [%a+4]; cvta.global.u64 %g, %a;"});
  CHECK_FALSE(borrowing("mov.u64 %a, v; st.global.u64 [%p], %a;"));
  CHECK_FALSE(borrowing("ld.const.u32 %r, [%p];"));
}

TEST_CASE("functions that many kernels share do not multiply the module") {
  std::string module = header;
  std::string calls;
  for (int i = 0; i < 2000; ++i) {
    module += cat(".func f", i, "() { // ", std::string(200, 'x'), "\n}\n");
    calls += cat("call f", i, ";\n");
  }
  module += cat(".func all() {\n", calls, "}\n");
  for (int i = 0; i < 2000; ++i) module += kernel(cat('k', i).c_str(), "call all;");
  for (const auto size : {cc::format::grain::kernel, cc::format::grain::for_jit}) {
    std::size_t bytes = 0;
    for (const cc::format::ptx_piece& piece : cc::format::split_ptx(module, {{}, size}))
      bytes += piece.text.size();
    CHECK(bytes < 3 * module.size());
  }
}

TEST_CASE("a module with anything unknown stays whole") {
  CHECK(two_using(".alias f, g;", "", "") == "a b c");
  CHECK(two_using(".global .u32 v, w;", "", "") == "a b c");
  CHECK(two_using("", "", "mov.u64 %r, a;") == "a b c");
}

TEST_CASE("names in comments and strings hold nothing together") {
  CHECK(two_using(".global .u32 v;", "mov.u64 %r, v;", "// v }\n/* v { */ .pragma \"v }\";") ==
        "a|b|c");
}

TEST_CASE("restamping removes line info and hints, and keeps the target") {
  const std::string original = ".version 9.0\n.target sm_75, debug\n.file 1 \"a.cu\"\n" +
                               kernel("a",
                                      "\t.loc\t1 2 3\n\t.local .b8 x;\n\t.pragma \"used_bytes_mask "
                                      "7\";\n\t.pragma \"nounroll\";") +
                               ".section .debug_str\n{\n$L: .b8 1\n}\n";
  CHECK(cc::format::lower(original, {7, 4}) ==
        ".version 7.4\n.target sm_75\n\n" +
            kernel("a", "\t.local .b8 x;\n\t\n\t.pragma \"nounroll\";") + "\n");
}

TEST_CASE("what a JIT blames goes with its callers, in every source of a link") {
  const std::string start = ".version 7.4\n.target sm_75\n.address_size 64\n";
  std::string strong =
      start + ".visible .func hook()\n{\nnew.thing;\n}\n.entry other()\n{\nret;\n}\n";
  std::string weak = start + ".weak .func hook()\n{\nret;\n}\n.entry caller()\n{\ncall hook;\n}\n";
  cc::format::blamed_code removed;
  CHECK_FALSE(cc::format::remove_blamed(strong, "input, line 6; warning : hm", removed));
  REQUIRE(cc::format::remove_blamed(strong, "input, line 6; error   : too new", removed));
  cc::format::spread_blame({&strong, &weak}, "", removed);
  CHECK(cc::join(cc::format::read_ptx_kernels(strong + weak.substr(start.size())), " ") == "other");
  CHECK(removed.at("caller") == "it calls 'hook': too new");

  const std::string table =
      start + ".func f()\n{\nnew.thing;\n}\n.global .u64 p = f;\n.entry k()\n{\nret;\n}\n";
  std::string kept = table;
  CHECK_FALSE(cc::format::remove_blamed(kept, "input, line 6; error   : too new", removed));
  CHECK(kept == table);
  CHECK(removed.count("k") == 1);
}

}  // namespace test
