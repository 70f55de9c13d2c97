#pragma once

#include <cudacompat/options.hpp>

#include <string>
#include <vector>

namespace cudacompat::detail {

/// What an `options` holds.
struct settings {
  std::vector<std::string> definitions;  ///< NAME=VALUE, sorted, each name once.
  std::vector<std::string> nvrtc_paths;
  bool is_private = false;
  bool forbids_jit = false;
  bool prefers_source = false;
  callback<bool, const candidate&> veto;
  std::uint64_t veto_identity = 0;
  callback<bool, const cudacompat::module&> self_test;
  std::uint64_t self_test_identity = 0;
  callback<void, std::string_view> log;
};

/// Never the same twice, never 0, and unlike any hash or address.
std::uint64_t unique_identity();

}  // namespace cudacompat::detail
