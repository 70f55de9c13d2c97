#pragma once

#include <cudacompat/version.hpp>

#include <string>
#include <string_view>

#include "format/bundle/layout.hpp"
#include "format/ptx/blame.hpp"
#include "system/driver.hpp"

namespace cudacompat::load {

/// A cubin or PTX that is ready for the driver.
struct part_code {
  std::string bytes;
  bool needs_jit = false;
  bool has_much_to_compile = false;  ///< Enough kernels and code to keep several cores busy.
  format::part_record record = {};
  std::string ptxas_options = {};     ///< Beyond those of the record.
  format::blamed_code left_out = {};  ///< What this driver's JIT could not take.
  std::string_view in_place = {};     ///< Instead of `bytes`, a cubin that outlives its load.

  /// Rewrites PTX for an older ISA, and drops what an old JIT could crash on.
  void lower_to(ptx_version isa);
  /// The same for PTX that no ptxas has checked. What is known to need more is left out.
  void restamp_to(ptx_version isa);
};

/// The arguments of a call that loads or links a part: what nvcc would have passed. It points into
/// the code.
class driver_input {
 public:
  driver_input(const system::driver& cuda, const part_code& code);
  driver_input(const driver_input&) = delete;
  driver_input& operator=(const driver_input&) = delete;

  /// Has the JIT write its complaints here, which must live for as long as it may.
  void keep_log_in(std::string& log);
  void keep_debug_info();

  /// Whether PTX had to be wrapped, to carry its options.
  bool is_fatbin() const { return !wrapped_.empty(); }

  std::string_view image;  ///< PTX is followed by a zero.
  int names[5] = {};
  void* values[5] = {};
  unsigned count = 0;

 private:
  void add(int option, std::uintptr_t value);

  std::string wrapped_;
};

/// Throws a `refusal` if this result of a load blames the code, and fails on any other error.
void check_load(const system::driver& cuda, int result, const std::string& log = {});

}  // namespace cudacompat::load
