// start_driver FILE...: the limit. Loads cubins or PTX that are in memory already, or one .cu
// through plain NVRTC, and launches the kernels named on stdin: one "index-of-file symbol" on each
// line.
#include <nvrtc.h>

#include <algorithm>
#include <iostream>

#include "harness.hpp"

namespace {

std::string compile(const std::string& source) {
  int major = 0;
  int minor = 0;
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
  cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
  const char* toolkit = std::getenv("CUDA_HOME");
  const std::string include =
      std::string("-I") + (toolkit != nullptr ? toolkit : "/usr/local/cuda") + "/include";
  const std::string words[] = {"-arch=sm_" + std::to_string(major * 10 + minor), include,
                               include + "/cccl"};
  const char* options[] = {words[0].c_str(), words[1].c_str(), words[2].c_str(), "-default-device",
                           "-no-cache"};

  nvrtcProgram program = nullptr;
  std::size_t size = 0;
  harness::require(
      nvrtcCreateProgram(&program, source.c_str(), "workload.cu", 0, nullptr, nullptr));
  harness::require(nvrtcCompileProgram(program, 5, options));
  harness::require(nvrtcGetCUBINSize(program, &size));
  std::string cubin(size, '\0');
  harness::require(nvrtcGetCUBIN(program, cubin.data()));
  return cubin;
}

}  // namespace

int main(int count, char** words) {
  std::vector<std::string> images(count - 1);
  std::transform(words + 1, words + count, images.begin(), bytes_of);
  const bool is_source =
      count == 2 && std::string(words[1]).rfind(".cu") == std::string(words[1]).size() - 3;
  std::vector<std::pair<std::size_t, std::string>> wanted;
  for (std::pair<std::size_t, std::string> each; std::cin >> each.first >> each.second;)
    wanted.push_back(each);

  harness bench;
  std::vector<CUmodule> modules(images.size());
  std::vector<CUfunction> functions(wanted.size());
  bench.measure(
      [&] {
        if (is_source) images[0] = compile(images[0]);
        for (std::size_t i = 0; i < wanted.size(); ++i) {
          CUmodule& module = modules[wanted[i].first];
          if (module == nullptr)
            harness::require(cuModuleLoadData(&module, images[wanted[i].first].data()));
          harness::require(cuModuleGetFunction(&functions[i], module, wanted[i].second.c_str()));
          bench.launch(functions[i]);
        }
      },
      [&] { return functions; });
}
