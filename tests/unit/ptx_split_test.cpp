#include "format/ptx/split.hpp"

#include "format/ptx/edit.hpp"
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

TEST_CASE("what is never written is copied into each piece") {
  CHECK(two_using(".const .u32 v;", "ld.const.u32 %r, [v];", "ld.const.u32 %r, [v+4];") == "a|b|c");
  CHECK(two_using(".global .b8 $str$1[2];", "mov.u64 %r, $str$1;", "mov.u64 %r, $str$1;") ==
        "a|b|c");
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
  CHECK(two_using(".global .texref t;", "tex.1d.v4.f32.s32 {%a}, [t, {%r}];",
                  "txq.width.b32 %r, [t];") == "a b|c");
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
  CHECK(cc::format::restamp(original, {7, 4}) ==
        ".version 7.4\n.target sm_75\n\n" +
            kernel("a", "\t.local .b8 x;\n\t.pragma \"nounroll\";") + "\n");
}

}  // namespace test
