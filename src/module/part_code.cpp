#include "module/part_code.hpp"

#include "common/refusal.hpp"
#include "common/text.hpp"
#include "format/image/fatbin.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/needs.hpp"
#include "format/ptx/reader.hpp"
#include "system/driver_errors.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

enum jit_option : int {
  max_registers = 0,
  error_log = 5,
  error_log_size = 6,
  debug_info = 11,
  line_info = 13,
  compile_threads = 34,
};

}  // namespace

void part_code::lower_to(ptx_version isa) {
  bytes = format::lower(bytes, isa);
  record.flags = 0;
}

void part_code::restamp_to(ptx_version isa) {
  lower_to(isa);
  // A JIT lets some of this pass, and its words for the rest do not tell which driver would do.
  const std::string log = format::complaints_beyond_version(bytes);
  if (!log.empty()) format::remove_blamed(bytes, log, left_out);
}

driver_input::driver_input(const system::driver& cuda, const part_code& code)
    : image(code.in_place.empty() ? code.bytes : code.in_place) {
  if (!code.needs_jit) return;
  if (!code.ptxas_options.empty()) {
    wrapped_ = format::wrap_in_fatbin(image, format::describe_ptx(image), code.ptxas_options);
    image = wrapped_;
  }
  const format::part_record& record = code.record;
  if (record.max_registers != 0) add(max_registers, record.max_registers);
  if ((record.flags & record.debug) != 0) {
    keep_debug_info();
  } else if ((record.flags & record.line_info) != 0) {
    add(line_info, 1);
  }
  // Each kernel gets the machine code that it would get on one thread.
  if (code.has_much_to_compile && cuda.version() >= cuda_version{13, 0})
    add(compile_threads, system::usable_cores());
}

void driver_input::keep_log_in(std::string& log) {
  log.assign(2048, '\0');
  add(error_log, reinterpret_cast<std::uintptr_t>(log.data()));
  add(error_log_size, log.size());
}

void driver_input::keep_debug_info() { add(debug_info, 1); }

void driver_input::add(int option, std::uintptr_t value) {
  names[count] = option;
  values[count++] = reinterpret_cast<void*>(value);  // NOLINT(performance-no-int-to-ptr)
}

void check_load(const system::driver& cuda, int result, const std::string& log) {
  if (system::blames_image(result)) {
    const std::string_view words = trim(std::string_view(log).substr(0, log.find('\0')));
    throw refusal{cat("the driver gave ", cuda.describe(result), words.empty() ? "" : ": ", words),
                  result, errc::no_compatible_code, std::string(words)};
  }
  cuda.check(result, "load the code");
}

}  // namespace cudacompat::load
