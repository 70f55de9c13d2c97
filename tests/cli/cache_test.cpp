#include "support/packing.hpp"

namespace test {

TEST_CASE("cache info and clear touch only our own files") {
  const sandbox files;
  const scoped_environment folder("CUDACOMPAT_CACHE_DIR", files / "");
  const std::string ours = files.write(cat(std::string(32, 'a'), ".ccjit"), "12345");
  const std::string theirs = files.write("notes.ccjit", "mine");
  CHECK(cudacompat_exits(0, {"cache", "info", "--json"}).json()["bytes"] == 5);
  check_contains(cudacompat_exits(0, {"cache", "clear"}).output, {"removed 1 entry"});
  CHECK_FALSE(fs::exists(utf8_path(ours)));
  CHECK(fs::exists(utf8_path(theirs)));
  cudacompat_exits(2, {"cache", "burn"});
}

}  // namespace test
