#pragma once

#include <cudacompat/detail/signature.hpp>

#include <optional>
#include <string_view>

#include "select/registry.hpp"
#include "system/workers.hpp"

namespace cudacompat::load {

struct order {
  std::optional<std::string_view> kernel;  ///< Nothing for all of them.
  detail::signature claimed = {};
  progress* watcher = nullptr;
};

/// The cold path of `select`: plans, tries the candidates in turn, and publishes the outcome to
/// the hot path. The module's context must be current.
detail::handle select_in(const held_module& module, const order& wanted, const options& options);

/// Likewise in the current context, and logs a failure.
result<detail::handle> select_now(const bundle& code, const order& wanted,
                                  const options& options) noexcept;

}  // namespace cudacompat::load
