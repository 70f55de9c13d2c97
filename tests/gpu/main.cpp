#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>

#include "support/support.hpp"

int main(int count, char** words) {
  const test::sandbox files;
  const test::scoped_environment cache("CUDACOMPAT_CACHE_DIR", files / "cache");
  const auto host = cudacompat::probe();
  if (!host) {
    std::printf("skipped: %s\n", host.error().message().c_str());
    return 77;
  }
  return doctest::Context(count, words).run();
}
