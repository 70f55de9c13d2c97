#include <set>
#include "common/spelling.hpp"
#include "matrix/components.hpp"

namespace test {
namespace {

std::multiset<std::string> listed_by_cuobjdump(const std::string& file) {
  std::multiset<std::string> images;
  const std::string listing =
      expect(0, component("cuda-13.2/bin/cuobjdump"), {"-all", "-lelf", "-lptx", file}).output;
  for (const std::string_view line : cc::split(listing, "\n")) {
    const std::vector<std::string_view> words = cc::split(line, ".");
    // It spells a family target as the plain one.
    if (line.contains(" file "))
      images.insert(cat(words.back(), cc::parse_architecture(words[words.size() - 2]).sm));
  }
  return images;
}

}  // namespace

TEST_CASE("inspect lists what cuobjdump lists, and reads CUDA 9.2 as well") {
  std::vector<std::string> libraries = {component("curand/lib/libcurand.so.10")};
  for (const char* name : {"cublasLt", "cusparse", "curand", "cudnn_ops", "nccl"}) {
    if (const std::string file = cat(TEST_TOOLKIT_DIR, "/lib64/lib", name, ".so"); fs::exists(file))
      libraries.push_back(file);
  }
  for (const std::string& library : libraries) {
    MESSAGE(library);
    std::multiset<std::string> ours;
    const nlohmann::json listing = cudacompat_exits(0, {"inspect", library, "--json"}).json();
    for (const auto& image : listing["images"]) {
      if (image.contains("in_data")) continue;  // cuobjdump does not look there.
      ours.insert(cat(image["kind"].get<std::string>(),
                      cc::parse_architecture(image["target"].get<std::string>()).sm));
    }
    CHECK(ours.size() > 50);
    CHECK((ours == listed_by_cuobjdump(library)));
  }
  const std::string old = component("nvrtc-9.2/lib/libcurand.so");
  check_contains(targets_in(old), {"sm_30", "sm_70", "compute_70"});
  cudacompat_exits(0, {"audit", old, "--driver", "396", "--gpu", "61"});
  cudacompat_exits(
      0, {"audit", component("nvrtc-11.8/lib/libcublasLt.so"), "--driver", "535", "--gpu", "86"});
}

}  // namespace test
