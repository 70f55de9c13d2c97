#include <random>

#include "format/ptx/edit.hpp"
#include "gpu/gpu.hpp"
#include "rewrites/newer_instructions.hpp"

namespace test {
namespace {

using words = std::vector<std::uint32_t>;
constexpr std::size_t cell_words = newer_instructions::cell_words;

/// Every pair of edge values, and then random ones, whose first has every low half.
words operands() {
  constexpr std::uint32_t edges[] = {
      0,          1,          2,          15,         16,         30,         31,
      32,         33,         63,         64,         255,        256,        257,
      0x7FFF,     0x8000,     0xFFFF,     0x10000,    0x7FFFFFFF, 0x80000000, 0x80000001,
      0xFFFFFFE0, 0xFFFFFFFF, 0x007FFFFF, 0x00800000, 0x3F800000, 0x477FE000, 0x477FEFFF,
      0x477FF000, 0xC77FF000, 0x7F7F0000, 0x7F7F7FFF, 0x7F7F8000, 0x7F7FE000, 0x7F7FF000,
      0x7F7FFFFF, 0xFF7FFFFF, 0x7F800000, 0xFF800000, 0x7F800001, 0xFFC00000, 0x7C00FC00,
      0x7E01FE01, 0x03FF83FF, 0x80008000, 0x7FFF7FFF, 0x3C00BC00, 0x00018001};
  constexpr std::size_t pairs = std::size(edges) * std::size(edges);
  static_assert(pairs % newer_instructions::block == 0);
  words cells((pairs + 0x10000) * cell_words);
  std::generate(cells.begin(), cells.end(), std::mt19937(1));  // NOLINT(cert-msc*): repeatable
  for (std::size_t i = 0; i < cells.size() / cell_words; ++i) {
    std::uint32_t* cell = &cells[i * cell_words];
    cell[0] = i < pairs ? edges[i / std::size(edges)] : cell[0] << 16 | (i & 0xFFFF);
    cell[1] = i < pairs ? edges[i % std::size(edges)] : cell[1] >> (i % 4 == 0 ? 26 : 0);
  }
  return cells;
}

/// What leaves each cell's first half: `discard` may have had the second.
words results_of(const std::string& ptx, const words& cells) {
  const auto kernel =
      must(cc::select<void(std::uint32_t*)>(must(cc::bundle::from_images({ptx})), "k"));
  const auto memory = on_device(cells);
  constexpr std::size_t block = newer_instructions::block;
  must(kernel.launch({cells.size() / cell_words / block, block}, memory.data()));
  words after(cells.size());
  must(memory.read(after.data(), after.size()));
  for (std::size_t i = cell_words / 2; i < after.size(); i += cell_words)
    std::fill_n(&after[i], cell_words / 2, 0);
  return after;
}

}  // namespace

TEST_CASE("each rewrite gives the bits of the instruction that it stands for") {
  const words cells = operands();
  const int gpu = must(cc::probe()).gpu.sm;
  std::size_t compared = 0;
  const std::vector<newer_instructions> all = all_newer_instructions();
  for (const newer_instructions& each : all) {
    if (each.sm > gpu) continue;
    INFO(each.body);
    const words expected = results_of(each.ptx(), cells);
    const words found = results_of(cc::format::lower(each.ptx(), each.reaches), cells);
    const auto at = static_cast<std::size_t>(
        std::mismatch(found.begin(), found.end(), expected.begin()).first - found.begin());
    const std::size_t cell = at / cell_words * cell_words;
    if (at != found.size())
      FAIL_CHECK(cat("for ", cells[cell], " and ", cells[cell + 1], ", word ", at - cell, " is ",
                     found[at], " and not ", expected[at]));
    ++compared;
  }
  CHECK(compared > 0);
  MESSAGE(cat(compared, " of ", all.size(), " cases were compared; the rest need a newer GPU"));
}

TEST_CASE("two halves of a 256-bit access do what single words do, on any GPU") {
  const words cells = operands();
  const newer_instructions wide{
      75,
      {6, 3},
      "ld.global.v4.b64 {d, e, f, g}, [d+32]; st.global.v4.b64 [cell], {g, d, f, e};"
      "ld.global.v8.b32 {x, y, z, w, a, b, c, s}, [cell]; st.global.v8.b32 [cell+32], {a, b, c, s, "
      "w, z, y, x};"};
  const words found = results_of(cc::format::lower(wide.ptx(), wide.reaches), cells);
  constexpr std::size_t came_from[] = {14, 15, 8, 9, 12, 13, 10, 11, 12, 13, 10, 11, 9, 8, 15, 14};
  std::size_t wrong = 0;
  for (std::size_t cell = 0; cell < cells.size(); cell += cell_words) {
    for (std::size_t i = 0; i < std::size(came_from); ++i)
      wrong += found[cell + i] != cells[cell + came_from[i]] ? 1 : 0;
  }
  CHECK(wrong == 0);
}

}  // namespace test
