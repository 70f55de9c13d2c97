#pragma once

#include <map>

#include "cli/audit/subject.hpp"
#include "report/json.hpp"

namespace cudacompat::cli {

struct judged_machine {
  machine host;
  judgement verdict;
};

load::json to_json(const judged_machine& judged);

/// The distinct problems of many machines, each with a letter.
class problem_list {
 public:
  /// The letter of the machine's worst problem; a space if it has none.
  char add(const judged_machine& judged);

  /// Each problem with its kernels and, if asked for, its machines; then the remedies.
  void print(bool with_machines) const;

  std::vector<std::string> remedies() const;

 private:
  struct entry {
    problem first;
    std::map<int, std::set<int>> branches_by_gpu;
    std::set<const std::set<std::string>*> kernel_lists;
  };

  std::vector<entry> entries_;
  std::vector<std::string> remedies_;
};

/// GPU generations by driver branches.
void print_grid(const subject& audited, bool as_json);

}  // namespace cudacompat::cli
