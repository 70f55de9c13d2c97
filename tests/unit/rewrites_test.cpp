#include "format/ptx/rewrites.hpp"

#include <cudacompat/driver_table.hpp>

#include "format/ptx/needs.hpp"
#include "rewrites/newer_instructions.hpp"
#include "support/generated_docs.hpp"

namespace test {
namespace {

using cc::format::rewrite_for;

std::string kernel_with(std::string_view parameters, std::string_view body,
                        std::string_view before = "") {
  return cat(".version 7.4\n.target sm_80\n.address_size 64\n", before, ".entry k(", parameters,
             ")\n{\n", body, "\nret;\n}\n");
}

}  // namespace

TEST_CASE(
    "an instruction is rewritten only below the ISA that has it, and keeps its guard and line") {
  const char* const ptx = "L1: @!%p1 szext.wrap.s32 %r1,\n%r2, 5; // bmsk.clamp.b32 a, b, c;\nret;";
  CHECK(rewrite_for(ptx, {7, 6}) == ptx);
  CHECK(rewrite_for(ptx, {7, 5}) ==
        "L1: { .reg .b32 %cudacompat_r<8>; @!%p1 and.b32 %cudacompat_r0, 5, 31; "
        "@!%p1 bfe.s32 %r1, %r2, 0, %cudacompat_r0; } // bmsk.clamp.b32 a, b, c;\nret;");
}

TEST_CASE("what only looks like a newer instruction stays") {
  for (const char* ptx :
       {"mov.b32 bmsk, discard.x;", "fence.proxy.tensormap::generic.release.gpu;",
        "ld.shared::cluster.u32 a, [b];", "cvt.rna.satfinite.tf32.f32 a, b;",
        ".pragma \"nounroll\";", "set.lt.f16x2.f16x2 a, b, c;", "abs.f32 a, b;",
        "ld.global.v4.f32 {a, b, c, d}, [e];",
        ".reg .pred p; { .reg .b32 p; cp.async.ca.shared.global [a], [b], 4, p; }"})
    CHECK(rewrite_for(ptx, {6, 3}) == ptx);
}

TEST_CASE("each rewrite is among the cases that run on a GPU") {
  const cc::format::draft::predicate_names predicates = {"p"};
  const std::vector<newer_instructions> all = all_newer_instructions();
  for (const cc::format::ptx_rewrite& rewrite : cc::format::ptx_rewrites()) {
    if (rewrite.apply == nullptr || rewrite.operations == std::string_view(" .noreturn ")) continue;
    bool is_met = false;
    for (const newer_instructions& each : all) {
      if (is_met) break;
      const std::string ptx = each.ptx();
      const cc::format::function_body body(ptx);
      for (const cc::format::ptx_instruction& original : body.instructions()) {
        if (!rewrite.operations.contains(
                cat(' ', original.opcode.substr(0, original.opcode.find('.', 1)), ' ')))
          continue;
        cc::format::draft it(original, predicates);
        rewrite.apply(it);
        is_met |= it.is_changed();
      }
    }
    CHECK_MESSAGE(is_met, std::string(rewrite.newer));
  }
}

TEST_CASE("a parameter is copied only where no code could tell") {
  const auto is_copied = [](std::string_view use, std::string_view before = "") {
    const std::string ptx =
        kernel_with(".param .align 4 .b8 t[8], .param .u64 out",
                    cat("mov.b64 %a, t; ld.param.u64 %o, [out]; cvta.to.global.u64 %o, %o; "
                        "cvta.param.u64 %p, %a; add.s64 %q, %p, 4;\n",
                        use),
                    before);
    return !rewrite_for(ptx, {7, 4}).contains("cvta.param");
  };
  const char* const call =
      "{ .param .b64 param0; st.param.b64 [param0], %q; call.uni f, (param0); }";
  CHECK(is_copied("ld.u32 %r, [%q]; st.global.u64 [%o], %q;"));
  CHECK(is_copied(call, ".func f(.param .b64 a) { ld.param.u64 %x, [a]; ld.u32 %r, [%x]; }\n"));
  CHECK_FALSE(is_copied("ld.global.nc.u32 %r, [%q+4];"));
  CHECK_FALSE(
      is_copied("st.shared.u64 [%s], %q; ld.shared.v2.u32 {%l, %h}, [%s]; mov.b64 %x, {%l, %h}; "
                "ld.global.nc.u32 %r, [%x];"));
  CHECK_FALSE(is_copied("isspacep.local %b, %q;"));
  CHECK_FALSE(
      is_copied("st.shared.u64 [%s], %q; ld.shared.u64 %x, [%s]; cvta.to.global.u64 %y, %x;"));
  CHECK_FALSE(is_copied(
      call, ".func f(.param .b64 a) { ld.param.u64 %x, [a]; isspacep.global %b, %x; }\n"));
  CHECK_FALSE(is_copied(call, ".extern .func f(.param .b64 a);\n"));
}

TEST_CASE("tiles get memory of their own only if every kernel that may run them has room") {
  const auto is_rewritten = [](std::string_view linkage, int cells, std::string_view call) {
    const std::string ptx = kernel_with(
        "", cat(".shared .align 4 .b8 cells[", cells, "];\n", call),
        cat(linkage, ".func f() { mov.u32 %r, %reserved_smem_offset_1; }\n.extern .func g();\n"));
    return !rewrite_for(ptx, {7, 4}).contains("%reserved_smem");
  };
  const char* const indirectly = "shape: .callprototype _ (); call %d, (), shape;";
  CHECK(is_rewritten("", 48000, "call f;"));
  CHECK(is_rewritten("", 49152, ""));
  CHECK(is_rewritten("", 48000, indirectly));
  CHECK_FALSE(is_rewritten("", 49000, "call f;"));
  CHECK_FALSE(is_rewritten("", 49000, indirectly));
  CHECK_FALSE(is_rewritten("", 4, "call f; call g;"));
  CHECK_FALSE(is_rewritten(".visible ", 4, ""));
}

TEST_CASE("an operand's name is never taken for part of a rewrite") {
  check_contains(rewrite_for("red.global.add.v2.f32 [a$1], {f$0, g};", {8, 0}),
                 {"[a$1+0], f$0;", "[a$1+4], g;"});
}

TEST_CASE("what ptxas lets through has a floor all the same") {
  const auto floor_of = [](const std::string& ptx) {
    cc::format::driver_need highest;
    for (const auto& each : cc::format::needs_beyond_version(ptx)) highest.raise_to(each);
    return highest.isa;
  };
  CHECK_FALSE(floor_of(kernel_with(".param .u8 a, .param .align 8 .b8 b[4088]", "")).known());
  CHECK(floor_of(kernel_with(".param .u8 a, .param .align 8 .b8 b[4089]", "")) ==
        cc::ptx_version{8, 1});
  CHECK(floor_of(kernel_with("", "", ".extern .func cudaGraphSetConditional();\n")) ==
        cc::ptx_version{8, 3});
  CHECK(floor_of(kernel_with("", "cvt.rm.bf16.f32 h, f;")) == cc::ptx_version{7, 8});
  const char* const start = ".version 7.1\n.target sm_80\n.global .u8 x;\n.global .u8 p[1] = ";
  CHECK(floor_of(cat(start, "{0xFF00(1234)};")) == cc::ptx_version{7, 3});
  CHECK_FALSE(floor_of(cat(start, "{0xFF00(generic(x))};")).known());
}

TEST_CASE("the manual lists the rewrites; UPDATE_DOCS=1 rewrites it") {
  std::string table = "| For drivers before | This | Becomes |\n|---|---|---|\n";
  for (const cc::format::ptx_rewrite& each : cc::format::ptx_rewrites())
    table += cat("| ", cc::first_release_with(each.since).branch, " | ", each.newer, " | ",
                 each.older, " |\n");
  check_page_ends_with("old-ptx.md", table);
}

}  // namespace test
