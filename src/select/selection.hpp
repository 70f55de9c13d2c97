#pragma once

#include "select/registry.hpp"
#include "select/request.hpp"
#include "system/workers.hpp"

namespace cudacompat::load {

/// The cold path of `select`: tries the candidates in turn, and publishes the outcome to the hot
/// path. The module's context must be current.
detail::handle select_in(const held_module& module, const kernel_query& query,
                         const options& options, progress* watcher = nullptr);

/// Likewise in the current context, and logs a failure.
result<detail::handle> select_now(const bundle& code, const kernel_query& query,
                                  const options& options, progress* watcher = nullptr) noexcept;

}  // namespace cudacompat::load
