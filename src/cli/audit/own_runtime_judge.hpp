#pragma once

#include <map>
#include <optional>

#include "cli/audit/audit.hpp"
#include "cli/audit/judgement.hpp"
#include "cli/audit/lowered_ptx.hpp"
#include "cli/inputs/input_files.hpp"
#include "format/host/runtime_marks.hpp"
#include "preflight/registered_code.hpp"

namespace cudacompat::cli {

/// Judges the files that our runtime serves: those that link it, and if its library is among the
/// inputs, those that would call that.
class own_runtime_judge {
 public:
  /// The inputs must outlive it.
  own_runtime_judge(const std::vector<input_file>& inputs, audit_settings settings);

  bool serves(const input_file& input) const { return served_.contains(&input); }
  /// Whether it still needs a runtime of NVIDIA's, beside or instead of ours.
  bool needs_nvidias(const input_file& input) const;
  /// Whether it calls the runtime to load code that it has not registered.
  bool loads_code(const input_file& input) const;
  bool is_optional(std::string_view name) const;

  /// Adds to `verdict` what its calls and kernels need. That may point into this.
  void judge(const input_file& input, const std::vector<load::linked_fatbin>& fatbins,
             const machine& host, judgement& verdict);

 private:
  struct served_file {
    std::vector<format::runtime_call> calls;
    bool hides_its_calls = false;
    std::vector<std::string_view> missing_calls = {};
  };
  using entry_list = std::vector<const format::fatbin_entry*>;

  void add_unless_optional(problem found, const std::set<std::string>& kernels, judgement& verdict);
  void judge_calls(const served_file& file, const std::string& name, const machine& host,
                   judgement& verdict) const;
  void judge_lowered(const entry_list& entries, bool is_complete, const std::string& name,
                     const machine& host, judgement& verdict);

  const audit_settings settings_;
  std::map<std::string, std::vector<format::runtime_call>, std::less<>> libraries_;  ///< By name.
  std::map<const input_file*, served_file> served_;
  std::optional<std::vector<toolkit>> toolkits_;
  std::map<entry_list, lowered_ptx> lowered_;
  std::set<std::set<std::string>> kernel_lists_;
};

}  // namespace cudacompat::cli
