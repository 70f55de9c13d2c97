#include "module/loaded_part.hpp"

#include "common/refusal.hpp"
#include "common/text.hpp"

namespace cudacompat::load {
namespace status = system::status;

library::library(const system::driver& cuda, const part_code& code) : cuda_(cuda) {
  const outside_capture relaxed(cuda);
  driver_input input(cuda, code);
  // The driver then need not copy it.
  int is_preserved = 1;
  void* yes = &is_preserved;
  check_load(cuda,
             cuda.library_load(&handle_, input.image.data(), input.names, input.values, input.count,
                               &is_preserved, &yes, code.in_place.empty() ? 0 : 1));
}

library::~library() {
  if (system::driver::is_forked()) return;
  const outside_capture relaxed(cuda_);
  cuda_.library_unload(handle_);
}

bool library::is_offered_by(const system::driver& cuda) {
  return cuda.library_load && cuda.library_module && cuda.library_unload;
}

bool library::is_lazy_in(const system::driver& cuda) {
  constexpr int lazy = 2;
  int mode = 0;
  return is_offered_by(cuda) && cuda.module_loading_mode(&mode) == status::success && mode == lazy;
}

loaded_part::loaded_part(std::shared_ptr<const context> where, const part_code& code,
                         std::shared_ptr<const library> shared)
    : context_(std::move(where)), library_(std::move(shared)), left_out_(code.left_out) {
  const system::driver& cuda = context_->cuda;
  const outside_capture relaxed(cuda);
  try {
    // Libraries compile in parallel, modules one at a time; both make the same code.
    if (!library_ && code.needs_jit && library::is_lazy_in(cuda))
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
  std::string log;
  driver_input input(cuda, code);
  if (code.needs_jit) input.keep_log_in(log);
  check_load(cuda,
             cuda.module_load(&module_, input.image.data(), input.count, input.names, input.values),
             log);
}

loaded_part::~loaded_part() {
  if (library_ || system::driver::is_forked()) return;
  const outside_capture relaxed(context_->cuda);
  context_->clean_up([&] { context_->cuda.module_unload(module_); });
}

void* loaded_part::function(const char* symbol) const {
  if (const auto blamed = left_out_.find(symbol); blamed != left_out_.end())
    throw refusal{blamed->second, status::unsupported_ptx_version};
  void* found = nullptr;
  check_load(context_->cuda, context_->cuda.module_function(&found, module_, symbol));
  return found;
}

system::device_address loaded_part::address_of(const char* symbol) const {
  const system::device_address address = find_address(symbol);
  if (address == 0) context_->cuda.check(status::not_found, "find the variable");
  return address;
}

system::device_address loaded_part::find_address(const char* symbol) const {
  const outside_capture relaxed(context_->cuda);  // The first question loads the data.
  system::device_address address = 0;
  std::size_t size = 0;
  const int result = context_->cuda.module_global(&address, &size, module_, symbol);
  if (result == status::not_found) return 0;
  context_->cuda.check(result, "find the variable");
  return address;
}

}  // namespace cudacompat::load
