#pragma once

#include "cli/audit/judgement.hpp"
#include "cli/audit/own_runtime_judge.hpp"
#include "cli/inputs/input_files.hpp"

namespace cudacompat::cli {

/// What is wrong or unknown, on any machine, between one file and the libraries that it uses: a
/// call that the shipped runtime lacks, a missing device link, and libraries that it opens by name
/// and that are not among `all`.
std::vector<problem> link_problems(const input_file& input, const std::vector<input_file>& all,
                                   const own_runtime_judge& own_runtime);

/// Of several with that name, the one whose path has most in common with the user's. Null if none.
const input_file* shipped_as(std::string_view library, const input_file& user,
                             const std::vector<input_file>& all);

}  // namespace cudacompat::cli
