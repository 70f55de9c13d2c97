#pragma once

#include "support/support.hpp"
#include "system/file.hpp"

namespace test {

/// A kernel `k(cells)` around some instructions that have a rewrite.
///
/// Each thread has a cell of 256 bytes, at `d`. The cell's first words are in `a`, `b` and `c`, and
/// in 32 bytes of shared memory at `s`; `h` and `i` are the low halves of `a` and `b`. `p` differs
/// among threads and `u` among blocks. The results are `x`, `y`, `z`, `w`, `k` (16 bits), `q` (a
/// predicate), the shared memory, and the first half of the cell. `e`, `f` and `g` are spare.
struct newer_instructions {
  static constexpr std::size_t cell_words = 64;
  static constexpr std::size_t block = 64;

  std::string ptx() const {
    return cat(".version 9.0\n.target sm_", sm, R"(
.address_size 64
.visible .entry k(.param .u64 cells)
{
.reg .b32 a, b, c, s, x, y, z, w, slot, word;
.reg .b64 d, e, f, g, cell;
.reg .b16 h, i, k;
.reg .pred p, q, u;
.shared .align 16 .b8 slots[2048];
mov.u32 a, %tid.x; mov.u32 b, %ctaid.x; mov.u32 slot, slots; mad.lo.u32 slot, a, 32, slot;
and.b32 c, b, 1; setp.eq.b32 u, c, 0; mad.lo.u32 a, b, 64, a;
ld.param.u64 cell, [cells]; cvta.to.global.u64 cell, cell; mad.wide.u32 cell, a, 256, cell;
ld.global.v4.b32 {a, b, c, x}, [cell]; mov.b32 y, b; mov.b32 z, c; mov.b32 w, a;
st.shared.v4.b32 [slot], {a, b, c, x}; st.shared.v4.b32 [slot+16], {x, c, b, a};
cvt.u16.u32 h, a; cvt.u16.u32 i, b; cvt.u16.u32 k, c; mov.b64 d, cell; mov.b32 s, slot;
and.b32 word, x, 1; setp.eq.b32 p, word, 0; setp.gt.s32 q, x, 0;
)",
               body, R"(
st.global.v4.b32 [cell+64], {x, y, z, w}; st.global.b16 [cell+80], k;
selp.b32 word, 1, 0, q; st.global.b32 [cell+84], word;
ld.shared.v4.b32 {x, y, z, w}, [slot]; st.global.v4.b32 [cell+96], {x, y, z, w};
ld.shared.v4.b32 {x, y, z, w}, [slot+16]; st.global.v4.b32 [cell+112], {x, y, z, w};
ret;
}
)");
  }

  int sm;
  cc::ptx_version reaches;
  std::string body;
};

/// Every text that `pattern` stands for. A backslash keeps a comma from parting two choices.
inline std::vector<std::string> combinations_of(const std::string& pattern) {
  const std::size_t open = pattern.find('<');
  if (open == std::string::npos) return {pattern};
  const std::size_t close = pattern.find('>');
  std::vector<std::string> all;
  std::string start = pattern.substr(0, open);
  for (std::size_t at = open + 1; at <= close; ++at) {
    if (at != close && pattern[at] != ',') {
      start += pattern[pattern[at] == '\\' ? ++at : at];
      continue;
    }
    for (const std::string& end : combinations_of(pattern.substr(close + 1)))
      all.push_back(start + end);
    start.resize(open);
  }
  return all;
}

inline std::vector<newer_instructions> all_newer_instructions() {
  std::vector<newer_instructions> all;
  const std::string text = cc::system::read_file(source_path("rewrites/cases.txt"));
  for (std::string_view line : cc::split(text, "\r\n")) {
    const int sm = cc::take_number(line);
    if (!cc::take_prefix(line, " ")) continue;
    const auto isa = cc::take_version<cc::ptx_version>(line);
    for (const std::string& body : combinations_of(std::string(line)))
      all.push_back({sm, isa, body});
  }
  return all;
}

}  // namespace test
