#include <cudacompat/memory.hpp>

#include <cstdint>

#include "common/failure.hpp"
#include "device/context.hpp"

namespace cudacompat {
using system::address_of;

result<std::shared_ptr<void>> detail::allocate(std::size_t count,
                                               std::size_t element_size) noexcept {
  return guarded([&]() -> std::shared_ptr<void> {
    const std::shared_ptr<const load::context> context = load::context::current();
    if (count == 0) return nullptr;
    system::device_address address = 0;
    context->cuda.check(count > SIZE_MAX / element_size
                            ? system::status::out_of_memory
                            : context->cuda.allocate(&address, count * element_size),
                        "allocate memory");
    return {system::pointer_to(address), [context](void* memory) {
              context->clean_up([&] { context->cuda.free(address_of(memory)); });
            }};
  });
}

result<void> detail::copy(void* to, const void* from, std::size_t bytes, stream_ref stream,
                          bool wait) noexcept {
  return guarded([&] {
    if (bytes == 0) return;
    const system::driver& cuda = load::context::current()->cuda;
    cuda.check(cuda.copy(address_of(to), address_of(from), bytes, stream.native_handle()), "copy");
    if (wait) cuda.check(cuda.stream_synchronize(stream.native_handle()), "copy");
  });
}

error detail::too_many_elements(std::size_t count, std::size_t capacity) noexcept {
  return guarded([&] {
           fail(errc::invalid_argument, "The buffer has ", capacity, " elements, so ", count,
                " do not fit.");
         })
      .error();
}

result<void> use_device(int ordinal) noexcept {
  return guarded([&] { load::activate_primary(system::driver::ready(), ordinal); });
}

result<void> synchronize() noexcept {
  return guarded([] {
    const system::driver& cuda = load::context::current()->cuda;
    cuda.check(cuda.context_synchronize(), "finish the GPU's work");
  });
}

result<void> synchronize(stream_ref stream) noexcept {
  return guarded([&] {
    const system::driver& cuda = load::context::current()->cuda;
    cuda.check(cuda.stream_synchronize(stream.native_handle()), "finish the stream's work");
  });
}

result<stream> stream::create() noexcept {
  return guarded([] {
    const std::shared_ptr<const load::context> context = load::context::current();
    CUstream_st* handle = nullptr;
    context->cuda.check(context->cuda.stream_create(&handle, 0), "create a stream");
    stream made;
    made.stream_.reset(handle, [context](CUstream_st* ended) {
      context->clean_up([&] { context->cuda.stream_destroy(ended); });
    });
    return made;
  });
}

}  // namespace cudacompat
