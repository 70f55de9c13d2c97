#include "support/simulated_machine.hpp"

namespace test {

// Never make the fixture anew: it stands for what users have stored.
TEST_CASE("a bundle of format 1 opens whole") {
  const simulated_machine machine;
  for (const char* route : {"cubin", "ptx", "source"}) {
    const scoped_environment force("CUDACOMPAT_FORCE", route);
    const cc::module loaded =
        must(cc::select(must(cc::bundle::open(utf8(source_path("formats/bundle-1.ccb"))))));
    CHECK(route_of(loaded.report()).starts_with(route));
    must(loaded.kernel<saxpy>("saxpy"));
    must(loaded.kernel<void(unsigned*)>("fill<3, std::uint32_t>"));
    CHECK(must(loaded.global<float>("weights")).size() == 4);
  }
}

TEST_CASE("in format 1, a write reaches every copy of a constant, also once it is packed anew") {
  const simulated_machine machine;
  const std::string stored = cc::system::read_file(source_path("formats/bundle-1-copies.ccb"));
  for (const char* driver : {"gpus=90", "cuda=11040 gpus=86"}) {
    for (const cc::bundle& code : {must(cc::bundle::open(machine.files.write("old.ccb", stored))),
                                   must(cc::bundle::from_images({stored}))}) {
      simulated_machine::restart(driver);
      const auto gain = must(must(cc::select(code, "second")).global<int>("gain"));
      CHECK(gain.address() == nullptr);
      must(gain.write(9));
      CHECK(must(gain.read()) == 9);
      for (const char* name : {"first", "second", "third"}) {
        void* function = must(cc::select(code, name)).native_handle();
        CHECK(*static_cast<const int*>(simulated_variable(function, "gain")) == 9);
      }
      void* late = must(cc::select(code, "late<5>")).native_handle();
      CHECK(**static_cast<int**>(simulated_variable(late, "cudacompat_addresses_borrowed")) == 9);
    }
  }
}

}  // namespace test
