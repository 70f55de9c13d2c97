#pragma once

#include <cudacompat/bundle.hpp>
#include <cudacompat/options.hpp>

// Questions that create no context and load no code.
namespace cudacompat {

/// This machine, with `gpu` the one that `select` would use. It opens every NVRTC that it finds,
/// and creates no context. It fails with the codes from `errc::no_driver` to `errc::forked`, or
/// with `errc::wrong_device`.
result<machine> probe(const options& options = {}) noexcept;

/// How `select(code, options)` would rank its candidates on `host`, which can be any machine. It
/// needs no driver. `error` in the report is set if no candidate can work; the call itself fails
/// only on a damaged bundle or bad options.
result<report> plan(const bundle& code, const machine& host, const options& options = {}) noexcept;

/// Likewise for `select(code, name, options)`. It fails on a name as that does.
result<report> plan(const bundle& code, std::string_view name, const machine& host,
                    const options& options = {}) noexcept;

/// The ordinal of the first GPU that the bundle surely serves, else of the first that it may. It
/// fails with `errc::no_compatible_code` if there is none, and as `probe` does.
result<int> choose_device(const bundle& code, const options& options = {}) noexcept;

}  // namespace cudacompat
