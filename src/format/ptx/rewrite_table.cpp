#include "common/text.hpp"
#include "format/ptx/grid_constant.hpp"
#include "format/ptx/group_scratch.hpp"
#include "format/ptx/rewrites.hpp"

namespace cudacompat::format {
namespace {

/// The registers of "{a, b}" or "a|b".
std::vector<std::string_view> items_of(const draft& it, std::size_t operand) {
  return split(operand < it.operands.size() ? it.operands[operand] : std::string_view(),
               "{},| \t\n");
}

/// The last modifier: "s32".
std::string type_of(const draft& it) { return it.opcode.substr(it.opcode.rfind('.') + 1); }

// Bits.

void bit_mask(draft& it) {
  // A shift by 32 or more gives 0, which is just what `.clamp` asks for.
  it.prepend(it.has(".wrap") ? "and.b32 #r0, #1, 31; and.b32 #r1, #2, 31;"
                             : "mov.b32 #r0, #1; mov.b32 #r1, #2;");
  it.become("shl.b32 #r1, 0xFFFFFFFF, #r1; not.b32 #r1, #r1; shl.b32 #0, #r1, #r0;");
}

void extension(draft& it) {
  it.prepend(it.has(".wrap") ? "and.b32 #r0, #2, 31;" : "min.u32 #r0, #2, 32;");
  it.become(it.has(".s32") ? "bfe.s32 #0, #1, 0, #r0;" : "bfe.u32 #0, #1, 0, #r0;");
}

void logic_with_predicate(draft& it) {
  const std::vector<std::string_view> results = items_of(it, 0);
  if (results.size() != 2) return;
  it.prepend("lop3.b32 #r0, #1, #2, #3, #4;");
  if (results[0] != "_") it.prepend(cat("mov.b32 ", results[0], ", #r0;"));
  it.become(cat("setp.ne", it.has(".or") ? ".or" : ".and", ".b32 ", results[1], ", #r0, 0, #5;"));
}

// Numbers.

void packed_integers(draft& it) {
  const bool is_signed = it.has(".s16x2");
  if (!is_signed && !it.has(".u16x2")) {
    if (it.replace(".relu")) it.become(cat(it.opcode, " #r0, #1, #2; max.s32 #0, #r0, 0;"));
    return;
  }
  const bool is_clamped = it.replace(".relu");
  it.replace(is_signed ? ".s16x2" : ".u16x2", is_signed ? ".s16" : ".u16");
  it.prepend(cat("mov.b32 {#h0, #h1}, #1; mov.b32 {#h2, #h3}, #2;", it.opcode, " #h0, #h0, #h2;",
                 it.opcode, " #h1, #h1, #h3;"));
  if (is_clamped) it.prepend("max.s16 #h0, #h0, 0; max.s16 #h1, #h1, 0;");
  it.become("mov.b32 #0, {#h0, #h1};");
}

void half_magnitude(draft& it) {
  // The addition flushes, and makes a NaN canonical, as the instruction does.
  const std::string add = cat("add", it.has(".ftz") ? ".ftz." : ".", type_of(it));
  if (it.has(".f16x2")) {
    it.become(cat("and.b32 #r0, #1, 0x7FFF7FFF; mov.b32 #r1, 0;", add, " #0, #r0, #r1;"));
  } else if (it.has(".f16")) {
    it.become(cat("and.b16 #h0, #1, 0x7FFF; mov.b16 #h1, 0;", add, " #0, #h0, #h1;"));
  }
}

void half_comparison(draft& it) {
  const bool is_pair = it.has(".f16x2");
  const char* const result = it.has(".u16") || it.has(".s16") ? "selp.b16" : "selp.b32";
  if (!it.opcode.ends_with(is_pair ? ".f16x2" : ".f16") ||
      !(it.replace(".u32") || it.replace(".s32") || it.replace(".u16") || it.replace(".s16")))
    return;
  it.prepend(cat("setp", text_after(it.opcode, "set"), is_pair ? " #p0|#p1" : " #p0",
                 it.operands.size() > 3 ? ", #1, #2, #3;" : ", #1, #2;"));
  it.become(is_pair ? "selp.b32 #r0, 0xFFFF, 0, #p0; selp.b32 #r1, 0xFFFF0000, 0, #p1;"
                      "or.b32 #0, #r0, #r1;"
                    : cat(result, " #0, -1, 0, #p0;"));
}

void bfloat_to_float(draft& it) {
  if (it.opcode == "cvt.f32.bf16") it.become("cvt.u32.u16 #r0, #1; shl.b32 #0, #r0, 16;");
}

void finite_conversion(draft& it) {
  const bool is_half = it.has(".f16") || it.has(".f16x2");
  if (!(is_half || it.has(".bf16") || it.has(".bf16x2")) || !it.has(".f32") ||
      !it.replace(".satfinite"))
    return;
  const char* const high = is_half ? "0f477FE000" : "0f7F7F0000";
  const char* const low = is_half ? "0fC77FE000" : "0fFF7F0000";
  for (std::size_t i = 1; i < it.operands.size(); ++i) {
    // A NaN fails both tests, and so gets through.
    it.prepend(cat("setp.gt.f32 #p0, #", i, ", ", high, "; selp.f32 #r", i, ", ", high, ", #", i,
                   ", #p0; setp.lt.f32 #p0, #", i, ", ", low, "; selp.f32 #r", i, ", ", low, ", #r",
                   i, ", #p0;"));
    it.operands[i] = cat("#r", i);
  }
}

// Warps.

void transposition(draft& it) {
  // Lane 4r + c holds columns 2c and 2c + 1 of row r. It needs column r of rows 2c and 2c + 1.
  it.become(
      "mov.u32 #r0, %laneid; shl.b32 #r1, #r0, 3; shr.u32 #r2, #r0, 3; or.b32 #r1, #r1, #r2;"
      "and.b32 #r1, #r1, 27; add.u32 #r2, #r1, 4;"
      "shfl.sync.idx.b32 #r3, #1, #r1, 31, -1; shfl.sync.idx.b32 #r4, #1, #r2, 31, -1;"
      "and.b32 #r0, #r0, 4; setp.eq.b32 #p0, #r0, 0; selp.b32 #r0, 0x5410, 0x7632, #p0;"
      "prmt.b32 #0, #r3, #r4, #r0;");
}

void election(draft& it) {
  const std::vector<std::string_view> results = items_of(it, 0);
  if (results.size() != 2) return;
  // The vote leaves out lanes that have exited.
  it.prepend(
      "setp.eq.b32 #p0, 0, 0; vote.sync.ballot.b32 #r0, #p0, #1; brev.b32 #r0, #r0;"
      "clz.b32 #r0, #r0; mov.u32 #r1, %laneid;");
  if (results[0] != "_") it.prepend(cat("mov.b32 ", results[0], ", #r0;"));
  it.become(cat("setp.eq.b32 ", results[1], ", #r0, #r1;"));
}

// Memory.

/// Does a vector access in `count` steps, with the opcode that the draft has by now.
void in_pieces(draft& it, std::size_t count, std::size_t bytes_of_piece) {
  const bool has_result = !it.opcode.starts_with("st") && !it.opcode.starts_with("red");
  const std::string_view spare = it.opcode.ends_with("64") ? "#d" : "#r";
  for (std::size_t piece = 0; piece < count; ++piece) {
    std::vector<std::string> operands = it.operands;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      std::string& operand = operands[i];
      if (operand.ends_with("]"))
        operand.insert(operand.size() - 1, cat('+', piece * bytes_of_piece));
      if (!operand.starts_with("{")) continue;
      const std::vector<std::string_view> all = items_of(it, i);
      operand = "{";
      // A result waits in a spare register, since a later step may still read the real one.
      for (std::size_t k = piece * all.size() / count; k < (piece + 1) * all.size() / count; ++k)
        operand += i == 0 && has_result ? cat(spare, k, ',') : cat(all[k], ',');
      operand.back() = '}';
      if (all.size() == count) operand = operand.substr(1, operand.size() - 2);
    }
    it.prepend(cat(it.opcode, ' ', join(operands, ", "), ';'));
  }
  const std::vector<std::string_view> results = items_of(it, 0);
  for (std::size_t k = 0; has_result && k < results.size(); ++k) {
    if (results[k] != "_")
      it.prepend(cat(spare == "#d" ? "mov.b64 " : "mov.b32 ", results[k], ", ", spare, k, ';'));
  }
  it.become("");
}

void wide_access(draft& it) {
  if (it.opcode.ends_with("64") ? it.replace(".v4", ".v2")
                                : it.opcode.ends_with("32") && it.replace(".v8", ".v4")) {
    it.remove_all(".L2::evict");
    in_pieces(it, 2, 16);
  }
}

void vector_atomic(draft& it) {
  if (it.has(".f32") && it.replace(".v2")) in_pieces(it, 2, 4);
  if (it.has(".f32") && it.replace(".v4")) in_pieces(it, 4, 4);
}

void copy_or_zero(draft& it) {
  if (it.operands.size() < (it.has(".L2::cache_hint") ? 5U : 4U) || it.has(".bulk")) return;
  std::string_view ignores = it.operands[3];
  const bool is_negated = take_prefix(ignores, "!");
  if (!it.is_predicate(trim(ignores))) return;
  it.prepend(cat(is_negated ? "selp.b32 #r0, #2, 0, " : "selp.b32 #r0, 0, #2, ", ignores, ';'));
  it.operands[3] = "#r0";
}

void cache_hints(draft& it) {
  if (it.has(".L2::cache_hint") && !it.operands.empty()) it.operands.pop_back();
  const bool needs_level = it.opcode.starts_with("prefetch") && it.opcode.contains(".L2::");
  it.remove_all(".L1::");
  it.remove_all(".L2::");
  if (needs_level) it.opcode += ".L2";
}

void one_way_fence(draft& it) {
  if (it.has(".proxy") || it.has(".mbarrier_init")) return;
  if (it.replace(".acquire", ".acq_rel") || it.replace(".release", ".acq_rel"))
    it.remove_all(".sync_restrict");
}

void relaxed_barrier(draft& it) {
  if (it.has(".arrive") || it.has(".arrive_drop")) it.replace(".relaxed", ".release");
  if (it.has(".test_wait") || it.has(".try_wait")) it.replace(".relaxed", ".acquire");
}

void default_order(draft& it) {
  const bool is_plain = it.opcode.starts_with("barrier") || it.has(".cta");
  if (is_plain && (it.replace(".release") || it.replace(".acquire"))) it.replace(".cta");
}

// Directives.

void byte_mask_pragma(draft& it) {
  if (it.operands.size() == 1 && it.operands[0].contains("used_bytes_mask")) it.become("");
}

void tuning_pragma(draft& it) {
  if (it.operands.size() == 1 && !it.operands[0].contains("nounroll") &&
      !it.operands[0].contains("used_bytes_mask"))
    it.become("");
}

// clang-format off
constexpr ptx_rewrite table[] = {
    {{9, 0}, " .pragma ", tuning_pragma,
     "Pragmas such as `enable_smem_spilling`", "Nothing"},
    {{8, 8}, " ld st ", wide_access,
     "`ld` and `st` of 256 bits", "Two of 128 bits"},
    {{8, 6}, " fence ", one_way_fence,
     "`fence.acquire`, `fence.release`", "`fence.acq_rel`"},
    {{8, 6}, " mbarrier ", relaxed_barrier,
     "`mbarrier` with `.relaxed`", "`.release` or `.acquire`"},
    {{8, 6}, " cp ", [](draft& it) { if (it.has(".bulk")) it.replace(".shared::cta.global", ".shared::cluster.global"); },
     "`cp.async.bulk` to `.shared::cta`", "`.shared::cluster`"},
    {{8, 5}, " mma ", [](draft& it) { it.replace(".sp::ordered_metadata", ".sp"); },
     "`mma.sp::ordered_metadata`", "`mma.sp`"},
    {{8, 3}, " .pragma ", byte_mask_pragma,
     "The pragma `used_bytes_mask`", "Nothing"},
    {{8, 3}, " ld st cvta isspacep ", [](draft& it) { it.replace(".param::entry", ".param"); it.replace(".param::func", ".param"); },
     "`.param::entry`, `.param::func`", "`.param`"},
    {{8, 2}, " lop3 ", logic_with_predicate,
     "`lop3` with a predicate", "`lop3` and `setp`"},
    {{8, 1}, " cvt ", finite_conversion,
     "`cvt.satfinite` to f16 and bf16", "A clamp and `cvt`"},
    {{8, 1}, " atom red ", vector_atomic,
     "`atom` and `red` on a vector of floats", "One for each float"},
    {{8, 0}, " add min max ", packed_integers,
     "`add`, `min` and `max` with `.s16x2`, `.u16x2` or `.relu`", "One for each half"},
    {{8, 0}, " elect ", election,
     "`elect.sync`", "The lowest lane of a vote"},
    {{8, 0}, " fence ", [](draft& it) { it.replace(".mbarrier_init.release", ".acq_rel"); },
     "`fence.mbarrier_init`", "`fence.acq_rel`"},
    {{8, 0}, " mbarrier barrier ", default_order,
     "`.release` and `.acquire` on a barrier", "The same by default"},
    {{7, 8}, " ld st atom red cvta isspacep cp mbarrier ldmatrix wmma ", [](draft& it) { it.replace(".shared::cta", ".shared"); },
     "`.shared::cta`", "`.shared`"},
    {{7, 8}, " bar barrier ", [](draft& it) { it.replace(".cta"); },
     "`bar.cta`, `barrier.cta`", "`bar`, `barrier`"},
    {{7, 8}, " cvt ", bfloat_to_float,
     "`cvt.f32.bf16`", "A shift"},
    {{7, 8}, " movmatrix ", transposition,
     "`movmatrix`", "Two shuffles"},
    {first_with_parameter_addresses, "", nullptr,  // It takes a whole kernel: see grid_constant.hpp.
     "The address of a `__grid_constant__` parameter", "That of a copy on the stack"},
    {first_with_group_scratch, "", nullptr,  // It takes a whole module: see group_scratch.hpp.
     "The scratch memory of cooperative groups' large tiles", "288 bytes of shared memory"},
    {{7, 6}, " bmsk ", bit_mask,
     "`bmsk`", "Two shifts"},
    {{7, 6}, " szext ", extension,
     "`szext`", "`bfe`"},
    {{7, 5}, " cp ", copy_or_zero,
     "`cp.async` with `ignore-src`", "A source size of 0"},
    {{7, 4}, " createpolicy ", [](draft& it) { it.become("mov.b64 #0, 0x10F0000000000000;"); },
     "`createpolicy`", "The normal policy"},
    {{7, 4}, " applypriority discard ", [](draft& it) { it.become(""); },
     "`applypriority`, `discard`", "Nothing"},
    {{7, 4}, " ld st atom red cp prefetch ", cache_hints,
     "Cache, eviction and prefetch hints", "The plain access"},
    {{6, 5}, " abs ", half_magnitude,
     "`abs` of halves", "A mask"},
    {{6, 5}, " set ", half_comparison,
     "`set` from halves to an integer", "`setp` and `selp`"},
    {{6, 4}, " .noreturn ", [](draft& it) { it.become(""); },
     "`.noreturn`", "Nothing"},
};
// clang-format on

}  // namespace

std::vector<ptx_rewrite> ptx_rewrites() { return {std::begin(table), std::end(table)}; }

}  // namespace cudacompat::format
