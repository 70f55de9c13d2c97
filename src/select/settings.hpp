#pragma once

#include <cudacompat/options.hpp>

#include <string>
#include <vector>

#include "common/memo.hpp"

namespace cudacompat::detail {

/// Never the same twice, never 0, and unlike any hash or address.
std::uint64_t unique_identity();

/// Stands for callbacks that have state. They equal no others, so what is known of them, their
/// slots included, lasts only as long as they do.
struct stateful_callbacks {
  stateful_callbacks() = default;
  stateful_callbacks(const stateful_callbacks&) = delete;
  stateful_callbacks& operator=(const stateful_callbacks&) = delete;
  ~stateful_callbacks();

  const std::uint64_t identity = unique_identity();
  memo<std::string, bool> self_tests;
  /// By bundle and options. A veto that changes its mind must stay with its module.
  memo<std::uint64_t, std::uint64_t> veto_effects;
};

/// What an `options` holds.
struct settings {
  std::vector<std::string> definitions;  ///< NAME=VALUE, sorted, each name once.
  std::vector<std::string> nvrtc_paths;
  bool is_private = false;
  bool forbids_jit = false;
  bool prefers_source = false;
  callback<bool, const candidate&> veto;
  callback<bool, const cudacompat::module&> self_test;
  std::uint64_t callback_kinds = 0;
  std::shared_ptr<stateful_callbacks> stateful;  ///< Null unless one of those two has state.
  callback<void, std::string_view> log;

  /// Covers all that can be compared; 0 for the defaults. The device is no part of it, since the
  /// context already tells devices apart.
  std::uint64_t key() const;
};

}  // namespace cudacompat::detail
