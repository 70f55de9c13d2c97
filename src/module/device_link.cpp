#include "module/device_link.hpp"

#include "common/refusal.hpp"
#include "common/text.hpp"
#include "system/workers.hpp"

namespace cudacompat::load {
namespace {

/// Each step throws a `refusal` that has the log of the compiler or the linker.
class linker {
 public:
  linker(const system::driver& cuda, bool keeps_debug_info) : cuda_(cuda), options_(cuda, {}) {
    options_.keep_log_in(log_);
    if (keeps_debug_info) options_.keep_debug_info();
    check_load(cuda, cuda.link_create(options_.count, options_.names, options_.values, &state_));
  }
  linker(const linker&) = delete;
  linker& operator=(const linker&) = delete;
  ~linker() { cuda_.link_destroy(state_); }

  void add(const part_code& code) {
    enum : int { cubin, ptx, fatbin };
    driver_input input(cuda_, code);
    const int kind = input.is_fatbin() ? fatbin : code.needs_jit ? ptx : cubin;
    const std::size_t size = input.image.size() + (kind == ptx ? 1 : 0);
    check(cuda_.link_add(state_, kind, input.image.data(), size, "input", input.count, input.names,
                         input.values));
  }

  std::string finish() {
    void* cubin = nullptr;
    std::size_t size = 0;
    check(cuda_.link_complete(state_, &cubin, &size));
    return {static_cast<const char*>(cubin), size};
  }

 private:
  void check(int result) const {
    // An undefined reference has no code of its own.
    const bool has_complained = result == system::status::unknown && log_.front() != '\0';
    check_load(cuda_, has_complained ? system::status::symbol_not_found : result, log_);
  }

  const system::driver& cuda_;
  std::string log_;
  driver_input options_;
  void* state_ = nullptr;
};

/// Finds what the JIT refuses, and leaves the rest in the driver's cache for the link.
void compile_alone(const context& where, part_code& code) {
  const context_scope scope(where.cuda, where.handle);
  for (;;) {
    try {
      return linker(where.cuda, false).add(code);
    } catch (const refusal& refused) {
      if (!format::remove_blamed(code.bytes, refused.log, code.left_out)) throw;
    }
  }
}

}  // namespace

part_code link_device_code(const context& where, std::vector<part_code> inputs) {
  const outside_capture relaxed(where.cuda);
  parallel_for(inputs.size(), [&](std::size_t i) {
    if (inputs[i].needs_jit) compile_alone(where, inputs[i]);
  });
  part_code linked;
  std::vector<std::string*> sources;
  bool is_debug_build = false;
  for (part_code& each : inputs) {
    if (each.needs_jit) sources.push_back(&each.bytes);
    linked.left_out.merge(each.left_out);
    is_debug_build |= (each.record.flags & format::part_record::debug) != 0;
  }
  format::spread_blame(sources, "", linked.left_out);

  const context_scope scope(where.cuda, where.handle);
  while (linked.bytes.empty()) {
    try {
      linker all(where.cuda, is_debug_build);
      for (const part_code& each : inputs) all.add(each);
      linked.bytes = all.finish();
    } catch (const refusal& refused) {
      const std::size_t before = linked.left_out.size();
      format::spread_blame(sources, refused.log, linked.left_out);
      if (linked.left_out.size() == before) throw;
    }
  }
  return linked;
}

}  // namespace cudacompat::load
