// The rewrites that give a kernel its own copy of what a newer driver would supply.
#include "copies.hpp"

#include <numeric>

#include "gpu/gpu.hpp"

namespace test {
namespace {

struct alignas(32) table {
  int values[13];
};
struct letters {
  char text[7];
};

}  // namespace

TEST_CASE("a pointer to a __grid_constant__ parameter reads the same on every driver") {
  const letters word{{1, 2, 3, 4, 5, 6, 7}};
  const table numbers{{9, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}};
  const auto out = on_device(std::vector<int>(96));
  const auto reads = must(cc::select<void(char, letters, table, short, int*)>(copies, "reads"));
  must(reads.launch({1, 96}, char{100}, word, numbers, short{5}, out.data()));
  std::vector<int> found(96);
  must(out.read(found.data(), found.size()));
  for (int i = 0; i < 96; ++i) {
    const int count = i % 11;
    CHECK(found[i] ==
          100 + count * (count + 3) / 2 + 1000 * (i % 7 + 1) + 1000000 * (i % 2 == 0 ? 5 : 9));
  }
}

TEST_CASE("a kernel that could tell a copy of its parameter keeps needing driver 515") {
  for (const char* name : {"reads_as_global", "asks_where"}) {
    CHECK(cc::select<void(table, int*)>(copies, name).has_value() ==
          (must(cc::probe()).driver >= cc::cuda_version{11, 7}));
  }
}

TEST_CASE("tiles of several warps sum alike on every driver, where there is room for their state") {
  std::vector<int> values(1024);
  std::iota(values.begin(), values.end(), 0);
  const auto memory = on_device(values);
  must(must(cc::select<void(int*)>(copies, "with_room")).launch({1, 1024}, memory.data()));
  must(memory.read(values.data(), values.size()));
  for (int i = 0; i < 1024; ++i)
    CHECK(values[i] == 1000 * (i / 128 * 128 * 128 + 127 * 64) + 1023 - i);
  CHECK(cc::select(copies, "without_room").has_value() ==
        (must(cc::probe()).driver >= cc::cuda_version{11, 6}));
}

}  // namespace test
