#include <cudacompat/global.hpp>

#include "common/failure.hpp"
#include "device/capture.hpp"
#include "device/context.hpp"

// A variable knows its address, so no copy takes a lock.
namespace cudacompat::detail {
namespace {

using system::address_of;
using system::driver;

/// In bytes.
std::size_t offset_of(const variable_ref& variable, element_range range) {
  const std::size_t size = variable.place->bytes / range.element_size;
  if (range.first > size || range.count > size - range.first) {
    fail(errc::invalid_argument, "The variable has ", size, " elements, so ", range.count,
         " from index ", range.first, " on do not fit.");
  }
  return range.first * range.element_size;
}

const driver& prepare(const variable_ref& variable, const void* other_side, element_range range) {
  if (other_side == nullptr && range.count != 0)
    fail(errc::invalid_argument, "The values to copy are at a null pointer.");
  load::context::require_usable(variable.in.code);
  return driver::ready();
}

bool is_pageable(const driver& cuda, const void* memory) {
  constexpr int memory_type = 2;
  unsigned type = 0;
  void* answer = &type;
  cuda.check(cuda.pointer_attributes(1, &memory_type, &answer, address_of(memory)),
             "examine the values");
  return type == 0;
}

/// The driver stages pageable memory before a copy returns, unless the GPU can read it in place.
bool reads_pageable_in_place(const driver& cuda, int device) {
  constexpr int uses_host_page_tables = 100;
  int answer = 0;
  if (cuda.version() >= cuda_version{9, 2})
    cuda.check(cuda.device_attribute(&answer, uses_host_page_tables, device), "describe the GPU");
  return answer != 0;
}

}  // namespace

result<void> write_variable(const variable_ref& variable, const void* from, element_range range,
                            stream_ref stream, completion done) noexcept {
  return guarded([&] {
    const std::size_t offset = offset_of(variable, range);
    const driver& cuda = prepare(variable, from, range);
    const std::size_t bytes = range.count * range.element_size;
    if (bytes == 0) return;
    CUstream_st* const queue = stream.native_handle();
    bool waits = done == completion::on_return;
    if (!waits && load::is_capturing(cuda, queue)) {
      load::hold_for_graph(cuda, queue, variable.in.owner);
      if (is_pageable(cuda, from))
        from = load::copy_for_graph(cuda, queue, {static_cast<const char*>(from), bytes});
    } else if (!waits) {
      waits = reads_pageable_in_place(cuda, variable.in.code.device) && is_pageable(cuda, from);
    }
    for (const void* copy : variable.place->copies) {
      cuda.check(cuda.copy(address_of(copy) + offset, address_of(from), bytes, queue),
                 "write the variable");
    }
    if (waits) cuda.check(cuda.stream_synchronize(queue), "write the variable");
  });
}

result<void> read_variable(const variable_ref& variable, void* to, element_range range,
                           stream_ref stream, completion done) noexcept {
  return guarded([&] {
    const std::size_t offset = offset_of(variable, range);
    const driver& cuda = prepare(variable, to, range);
    if (range.count == 0) return;
    CUstream_st* const queue = stream.native_handle();
    if (done == completion::in_stream) load::hold_for_graph(cuda, queue, variable.in.owner);
    cuda.check(cuda.copy(address_of(to), address_of(variable.place->copies.front()) + offset,
                         range.count * range.element_size, queue),
               "read the variable");
    if (done == completion::on_return)
      cuda.check(cuda.stream_synchronize(queue), "read the variable");
  });
}

}  // namespace cudacompat::detail
