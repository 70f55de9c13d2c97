#include "support/simulated_machine.hpp"

namespace test {

// Never make the fixture anew: it stands for what users have stored.
TEST_CASE("a bundle of format 1 opens whole") {
  const simulated_machine machine;
  for (const char* route : {"cubin", "ptx", "source"}) {
    const scoped_environment force("CUDACOMPAT_FORCE", route);
    const cc::module loaded =
        must(cc::select(must(cc::bundle::open(source_path("formats/bundle-1.ccb").u8string()))));
    CHECK(cc::starts_with(route_of(loaded.report()), route));
    must(loaded.kernel<saxpy>("saxpy"));
    must(loaded.kernel<void(unsigned*)>("fill<3, std::uint32_t>"));
    CHECK(must(loaded.global<float>("weights")).size() == 4);
  }
}

}  // namespace test
