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

/// What many machines have found, with like problems merged. Each problem has a letter.
class finding_list {
 public:
  enum class scope {
    named_machines,  ///< Each has a line of its own elsewhere.
    gate,            ///< A remedy must serve every machine.
    grid,            ///< A remedy need only serve a GPU's newest driver.
  };

  finding_list(scope asked, bool with_details) : scope_(asked), with_details_(with_details) {}

  /// Machines come by GPU, then by driver, the oldest first. Returns the letter of the machine's
  /// worst problem; a space if it has none.
  char add(const judged_machine& judged);

  /// Which alternatives serve, the problems, then the remedies. Without details, that is cut to a
  /// dozen lines or so.
  void print() const;

  std::vector<std::string> remedies() const;

 private:
  using machine_set = std::map<int, std::set<int>>;  ///< Branches by GPU.
  struct entry {
    problem first;
    char letter = 0;  ///< Only if it is the worst of some machine.
    std::vector<std::string> files = {};
    machine_set machines = {};
    std::set<const std::set<std::string>*> kernel_lists = {};
  };

  void print_served() const;
  void print_problem(const entry& listed) const;

  scope scope_;
  bool with_details_;
  std::vector<entry> entries_;
  std::size_t letters_ = 0;
  std::map<std::string, std::map<std::string, machine_set>> served_;  ///< By set and member.
};

/// GPU generations by driver branches.
void print_grid(const subject& audited, bool with_details, bool as_json);

}  // namespace cudacompat::cli
