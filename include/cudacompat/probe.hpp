#pragma once

#include <cudacompat/bundle.hpp>
#include <cudacompat/options.hpp>

// Questions that create no context and load no code.
namespace cudacompat {

/// This machine, with `gpu` the one that `select` would use. It opens every NVRTC that it finds.
result<machine> probe(const options& options = {}) noexcept;

/// How `select(code, how)` would rank its candidates on `host`, which can be any machine.
/// `error` in the report is set if none of them can work.
result<report> plan(const bundle& code, const machine& host, const options& options = {}) noexcept;

/// Likewise for `select(code, name, how)`.
result<report> plan(const bundle& code, std::string_view name, const machine& host,
                    const options& options = {}) noexcept;

/// The ordinal of the first GPU that the bundle surely serves, else of the first that it may.
result<int> choose_device(const bundle& code, const options& options = {}) noexcept;

}  // namespace cudacompat
