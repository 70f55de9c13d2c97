#pragma once

#include <cudacompat/report.hpp>
#include <cudacompat/rules.hpp>
#include <map>
#include <optional>
#include <set>

#include "fatbin/fatbin_plan.hpp"
#include "format/host/host_file.hpp"
#include "format/image/driver_needs.hpp"

namespace cudacompat::load {

/// What a fatbin has to do with a device link.
enum class link_role : unsigned char {
  none,
  result,
  input,         ///< Of a link that was made. It is linked again at load if no result fits.
  future_input,  ///< In an object or a static library, whose link is yet to come.
};

/// One fatbin of a host file. It is unpacked only as far as a question needs.
class linked_fatbin {
 public:
  explicit linked_fatbin(const format::code_group& group) : group(&group) {}

  /// Its entries, with the toolkit that made its cubins.
  const std::vector<image>& images() const;

  /// What this one of its images needs beyond what its header tells, if that is more than this
  /// driver has; else null. From then on `images()` shows it.
  const format::driver_need* unmet_need(std::size_t index, cuda_version driver) const;

  /// How our runtime would run it.
  fatbin_plan plan_on(const machine& host, const fatbin_policy& policy) const;

  /// Of its kernels. Empty for LTO-IR, which cannot be read.
  const std::set<std::string>& symbols() const;

  /// Whether it has a kernel or a variable, or may have.
  bool defines_anything() const;

  /// Whether it is a device linker's input that lies where the code of a finished link should.
  bool is_unlinked() const;

  const format::code_group* group;
  link_role role = link_role::none;

 private:
  mutable std::optional<std::vector<image>> images_;
  mutable std::optional<std::set<std::string>> symbols_;
  mutable std::optional<bool> is_unlinked_;
  mutable std::optional<bool> has_variables_;
  mutable std::map<std::size_t, image> cubins_;
  mutable std::map<std::size_t, format::driver_need> needs_;
};

struct fatbin_finding {
  const linked_fatbin* fatbin;
  rules::driver_choice choice;
  std::string needed_for = {};  ///< What in the image needs a newer driver, if its header does not.

  /// The entries as `select` would list them, with the driver's pick first.
  std::vector<candidate> candidates(const machine& host) const;
};

/// The driver's choice in each fatbin of one file, the worst first. Where no result of a device
/// link fits, its inputs stand for it. Left out are those that would fail but hold no kernel, or
/// that are plainly meant for other machines, with a sibling for this one.
std::vector<fatbin_finding> judge_fatbins(const std::vector<linked_fatbin>& fatbins,
                                          const machine& host,
                                          rules::fatbin_mode mode = rules::fatbin_mode::usual);

/// Those that the driver may be asked to load or to link. They point into `groups`.
std::vector<linked_fatbin> loadable_fatbins(const std::vector<format::code_group>& groups,
                                            std::size_t device_links = 0);

}  // namespace cudacompat::load
