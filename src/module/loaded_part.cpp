#include "module/loaded_part.hpp"

#include <algorithm>

#include "common/refusal.hpp"
#include "common/text.hpp"
#include "system/driver_errors.hpp"

namespace cudacompat::load {
namespace {

namespace status = system::status;

/// What nvcc would have passed to the JIT beside the PTX.
class jit_options {
 public:
  enum name : int { max_registers = 0, log = 5, log_size = 6, debug_info = 11, line_info = 13 };

  explicit jit_options(const format::part_record& record) {
    if (record.max_registers != 0) add(max_registers, record.max_registers);
    if ((record.flags & record.debug) != 0) {
      add(debug_info, 1);
    } else if ((record.flags & record.line_info) != 0) {
      add(line_info, 1);
    }
  }

  void add(name option, std::uintptr_t value) {
    names[count] = option;
    values[count++] = reinterpret_cast<void*>(value);  // NOLINT(performance-no-int-to-ptr)
  }

  int names[4] = {};
  void* values[4] = {};
  unsigned count = 0;
};

/// Under eager loading, a library would be compiled for every other context too.
bool libraries_are_lazy(const system::driver& cuda) {
  constexpr int lazy = 2;
  int mode = 0;
  return cuda.library_load && cuda.library_module && cuda.library_unload &&
         cuda.module_loading_mode(&mode) == status::success && mode == lazy;
}

}  // namespace

loaded_part::loaded_part(std::shared_ptr<const context> where, const char* code, bool is_ptx,
                         const format::part_record& record)
    : context_(std::move(where)) {
  const system::driver& cuda = context_->cuda;
  const outside_capture relaxed(cuda);
  if (!is_ptx) {
    check(cuda.module_load(&module_, code, 0, nullptr, nullptr));
    return;
  }
  jit_options options(record);
  // Libraries compile in parallel, modules one at a time; both make the same code.
  if (libraries_are_lazy(cuda)) {
    int result = cuda.library_load(&library_, code, options.names, options.values, options.count,
                                   nullptr, nullptr, 0);
    if (result == status::success) {
      result = cuda.library_module(&module_, library_);
      if (result == status::success) return;
      cuda.library_unload(library_);
    }
    library_ = nullptr;
    // A library would keep the log's buffer beyond this call, so the plain load gets the log.
    if (result != status::invalid_ptx) check(result);
  }
  char log[2048] = {};
  options.add(jit_options::log, reinterpret_cast<std::uintptr_t>(log));
  options.add(jit_options::log_size, sizeof log - 1);
  check(cuda.module_load(&module_, code, options.count, options.names, options.values), log);
}

loaded_part::~loaded_part() {
  const system::driver& cuda = context_->cuda;
  if (system::driver::is_forked()) return;
  const outside_capture relaxed(cuda);
  if (library_ != nullptr) {
    cuda.library_unload(library_);  // It outlives the context.
  } else {
    context_->clean_up([&] { cuda.module_unload(module_); });
  }
}

void* loaded_part::function(const char* symbol) const {
  void* found = nullptr;
  check(context_->cuda.module_function(&found, module_, symbol));
  return found;
}

system::device_address loaded_part::address_of(const char* symbol) const {
  system::device_address address = 0;
  std::size_t size = 0;
  context_->cuda.check(context_->cuda.module_global(&address, &size, module_, symbol),
                       "find the variable");
  return address;
}

void loaded_part::check(int result, const char* log) const {
  if (system::blames_image(result)) {
    throw refusal{
        cat("the driver gave ", context_->cuda.describe(result), *log != 0 ? ": " : "", trim(log)),
        result};
  }
  context_->cuda.check(result, "load the code");
}

}  // namespace cudacompat::load
