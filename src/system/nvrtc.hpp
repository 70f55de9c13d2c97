#pragma once

#include <cudacompat/bundle.hpp>
#include <cudacompat/machine.hpp>

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

namespace cudacompat::system {

struct nvrtc_job {
  const source_file* source = nullptr;
  std::vector<const source_file*> headers = {};
  std::vector<std::string> options = {};
  std::vector<std::string> name_expressions = {};
  bool wants_cubin = false;
  const std::atomic<bool>* cancelled = nullptr;
};

struct nvrtc_output {
  int status = 0;  ///< The first `nvrtcResult` that was not success.
  std::string log;
  std::string ptx;
  std::string cubin;                 ///< If it was wanted.
  std::vector<std::string> symbols;  ///< One for each name expression.

  enum : int { out_of_memory = 1 };
};

/// Opens the library, by path or by the loader's search, to learn its version and whether it is
/// whole. The path of the result is empty if it could not be opened.
nvrtc_info inspect_nvrtc(const std::filesystem::path& library);

/// Any number of threads may compile at once.
nvrtc_output compile_with_nvrtc(const std::filesystem::path& library, const nvrtc_job& job);

/// `handler` is registered with `atexit` whenever a copy of NVRTC has made its statics, so that it
/// runs before they are destroyed.
void before_nvrtc_ends(void (*handler)());

}  // namespace cudacompat::system
