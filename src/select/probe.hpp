#pragma once

#include <cudacompat/options.hpp>
#include <cudacompat/report.hpp>

#include <optional>

#include "format/bundle/reader.hpp"

namespace cudacompat::load {

/// The driver and the GPUs, without NVRTC. `gpu` is the one that `select` would use.
machine probe_gpus(const options& options);

/// The plan for any machine, with `error` set if nothing in it can work.
report plan_report(const format::bundle_reader& bundle, std::optional<std::string_view> kernel,
                   const machine& host, const options& options = {});

}  // namespace cudacompat::load
