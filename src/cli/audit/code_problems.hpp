#pragma once

#include "cli/audit/judgement.hpp"
#include "format/bundle/reader.hpp"
#include "preflight/linked_code.hpp"

// Why code would not run on a machine, and the smallest change to its build after which it would.
namespace cudacompat::cli {

/// For a finding that is not a yes. If the file `needs_own_runtime` anyway, no remedy is given for
/// what that cures too.
problem fatbin_problem(const load::fatbin_finding& finding, const machine& host,
                       bool needs_own_runtime);

/// For a GPU that none of these images fits. If the PTX `is_lowered` at load, it need not be
/// widened.
problem nothing_fits(const std::vector<image>& images, const machine& host, bool is_lowered);

/// As `select` would plan it.
judgement judge_bundle(const format::bundle_reader& bundle, const std::string& file,
                       const machine& host);

}  // namespace cudacompat::cli
