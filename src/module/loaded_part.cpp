#include "module/loaded_part.hpp"

#include <algorithm>

#include "common/refusal.hpp"
#include "common/text.hpp"
#include "system/driver_errors.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

namespace status = system::status;

/// What nvcc would have passed to the JIT beside the PTX.
class jit_options {
 public:
  enum name : int {
    max_registers = 0,
    log = 5,
    log_size = 6,
    debug_info = 11,
    line_info = 13,
    compile_threads = 34,
  };

  jit_options(const system::driver& cuda, const part_code& code) {
    if (!code.needs_jit) return;
    const format::part_record& record = code.record;
    if (record.max_registers != 0) add(max_registers, record.max_registers);
    if ((record.flags & record.debug) != 0) {
      add(debug_info, 1);
    } else if ((record.flags & record.line_info) != 0) {
      add(line_info, 1);
    }
    // Each kernel gets the machine code that it would get on one thread.
    if (code.has_much_to_compile && cuda.version() >= cuda_version{13, 0})
      add(compile_threads, system::usable_cores());
  }

  void add(name option, std::uintptr_t value) {
    names[count] = option;
    values[count++] = reinterpret_cast<void*>(value);  // NOLINT(performance-no-int-to-ptr)
  }

  int names[5] = {};
  void* values[5] = {};
  unsigned count = 0;
};

/// Under eager loading, a library would be compiled for every other context too.
bool libraries_are_lazy(const system::driver& cuda) {
  constexpr int lazy = 2;
  int mode = 0;
  return library::is_offered_by(cuda) && cuda.module_loading_mode(&mode) == status::success &&
         mode == lazy;
}

void check_load(const system::driver& cuda, int result, const char* log = "") {
  if (system::blames_image(result)) {
    throw refusal{cat("the driver gave ", cuda.describe(result), *log != 0 ? ": " : "", trim(log)),
                  result};
  }
  cuda.check(result, "load the code");
}

}  // namespace

library::library(const system::driver& cuda, const part_code& code) : cuda_(cuda) {
  const outside_capture relaxed(cuda);
  jit_options options(cuda, code);
  check_load(cuda, cuda.library_load(&handle_, code.bytes.c_str(), options.names, options.values,
                                     options.count, nullptr, nullptr, 0));
}

library::~library() {
  if (system::driver::is_forked()) return;
  const outside_capture relaxed(cuda_);
  cuda_.library_unload(handle_);
}

bool library::is_offered_by(const system::driver& cuda) {
  return cuda.library_load && cuda.library_module && cuda.library_unload;
}

loaded_part::loaded_part(std::shared_ptr<const context> where, const part_code& code,
                         std::shared_ptr<const library> shared)
    : context_(std::move(where)), library_(std::move(shared)) {
  const system::driver& cuda = context_->cuda;
  const outside_capture relaxed(cuda);
  try {
    // Libraries compile in parallel, modules one at a time; both make the same code.
    if (!library_ && code.needs_jit && libraries_are_lazy(cuda))
      library_ = std::make_shared<const library>(cuda, code);
    if (library_) {
      check_load(cuda, cuda.library_module(&module_, library_->handle()));
      return;
    }
  } catch (const refusal& refused) {
    // A library would keep the log's buffer beyond this call, so the plain load gets the log.
    if (refused.driver_status != status::invalid_ptx) throw;
    library_ = nullptr;
  }
  char log[2048] = {};
  jit_options options(cuda, code);
  if (code.needs_jit) {
    options.add(jit_options::log, reinterpret_cast<std::uintptr_t>(log));
    options.add(jit_options::log_size, sizeof log - 1);
  }
  check_load(
      cuda,
      cuda.module_load(&module_, code.bytes.c_str(), options.count, options.names, options.values),
      log);
}

loaded_part::~loaded_part() {
  if (library_ || system::driver::is_forked()) return;
  const outside_capture relaxed(context_->cuda);
  context_->clean_up([&] { context_->cuda.module_unload(module_); });
}

void* loaded_part::function(const char* symbol) const {
  void* found = nullptr;
  check_load(context_->cuda, context_->cuda.module_function(&found, module_, symbol));
  return found;
}

system::device_address loaded_part::address_of(const char* symbol) const {
  const outside_capture relaxed(context_->cuda);  // The first question loads the data.
  system::device_address address = 0;
  std::size_t size = 0;
  context_->cuda.check(context_->cuda.module_global(&address, &size, module_, symbol),
                       "find the variable");
  return address;
}

}  // namespace cudacompat::load
