#include "gpu/gpu.hpp"
#include "linked.hpp"

namespace test {

TEST_CASE("sources that are linked share what is external, and keep what is static") {
  for (const cc::route route : routes()) {
    if (route == cc::route::source || (route == cc::route::cubin && must(cc::probe()).gpu.sm != 90))
      continue;
    const cc::module loaded = must(cc::select(linked, only(route)));
    const auto out = on_device<int>({4});
    const auto result_of = [&](const char* name) {
      must(must(loaded.kernel<void(int*)>(name)).launch({1, 1}, out.data()));
      return first_of(out);
    };
    CHECK(result_of("apply") == 40);
    must(must(loaded.global<int>("gain")).write(3));
    CHECK(result_of("apply") == 240);
    CHECK(must(must(loaded.global<int>("calls")).read()) == 2);
    CHECK(result_of("callers.cu:read_own") == 3);
    CHECK(result_of("callees.cu:read_own") == 40);
    CHECK(result_of("callers.cu:read_own") == 4);
    CHECK(result_of("constant<1>") == 1);
    CHECK(result_of("constant<2>") == 2);
  }
}

}  // namespace test
