#include "common/spelling.hpp"
#include "support/support.hpp"

namespace test {

TEST_CASE("text from a file cannot steer a terminal") {
  CHECK(cc::in_quotes("a\033[2J\n\xC2\x9B ü") == "\"a\\x1B[2J\\x0A\xC2\\x9B ü\"");
}

TEST_CASE("a version is read from the midst of a tool's words") {
  CHECK(cc::version_after<cc::cuda_version>("release 12.9, V12.9.86", "release ") ==
        cc::cuda_version{12, 9});
  CHECK(cc::version_after<cc::cuda_version>("libcudart.so.13", ".so.") == cc::cuda_version{13, 0});
  for (const char* text : {"12.9", "release x", "release 12.", "release 99999999999.1"})
    CHECK_FALSE(cc::version_after<cc::cuda_version>(text, "release ").known());
}

TEST_CASE("a year in a file's name is not a CUDA version") {
  CHECK(cc::cuda_version_after("libcupti.so.10.1.208", ".so.") == cc::cuda_version{10, 1});
  CHECK_FALSE(cc::cuda_version_after("libcupti.so.2025.3.1", ".so.").known());
}

}  // namespace test
