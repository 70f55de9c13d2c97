#include "module/variable.hpp"

#include <algorithm>
#include <cstdlib>

namespace cudacompat::load {

void variable::catch_up(const system::driver& cuda, const loaded_part& part,
                        const char* symbol) const {
  if (is_written_.empty()) return;
  const system::device_address address = part.address_of(symbol);

  // A stream of our own: the default one would wait for the app's streams, or break their capture.
  constexpr unsigned non_blocking = 1;
  const outside_capture relaxed(cuda);
  CUstream_st* stream = nullptr;
  cuda.check(cuda.stream_create(&stream, non_blocking), "create a stream");
  const auto destroy = [&](CUstream_st* made) { cuda.stream_destroy(made); };
  const std::unique_ptr<CUstream_st, decltype(destroy)> owner(stream, destroy);

  const auto end = is_written_.end();
  for (auto run = is_written_.begin(); (run = std::find(run, end, true)) != end;) {
    const auto offset = static_cast<std::size_t>(run - is_written_.begin());
    const auto run_end = std::find(run, end, false);
    cuda.check(cuda.upload(address + offset, &value_[offset],
                           static_cast<std::size_t>(run_end - run), stream),
               "write a constant");
    run = run_end;
  }
  cuda.check(cuda.stream_synchronize(stream), "write a constant");
}

void variable::add_copy(const loaded_part& part, std::string_view symbol) {
  copies_.push_back({&part, std::string(symbol)});
}

const char* variable::keep_for_graph(const system::driver& cuda, std::string_view bytes,
                                     CUstream_st* stream) {
  is_captured_ = true;
  if (!cuda.capture_info || !cuda.user_object_create)
    return kept_for_graphs_.emplace(bytes).first->data();

  constexpr unsigned no_destructor_sync = 1;
  int state = 0;
  void* graph = nullptr;
  void* object = nullptr;
  cuda.check(cuda.capture_info(stream, &state, nullptr, &graph, nullptr, nullptr),
             "capture a write");
  // The C library's free, since the graph may outlive a plug-in that holds this code.
  std::unique_ptr<char, void (*)(void*)> kept(static_cast<char*>(std::malloc(bytes.size())),
                                              std::free);
  if (!kept) throw std::bad_alloc();
  bytes.copy(kept.get(), bytes.size());
  cuda.check(cuda.user_object_create(&object, kept.get(), std::free, 1, no_destructor_sync),
             "capture a write");
  const char* source = kept.release();
  const int result = cuda.graph_retain(graph, object, 1, 0);
  cuda.user_object_release(object, 1);
  cuda.check(result, "capture a write");
  return source;
}

void variable::write(const load::context& context, std::size_t offset, std::string_view bytes,
                     CUstream_st* stream, bool is_capturing) {
  const system::driver& cuda = context.cuda;
  // The driver stages pageable memory before the call returns, unless the GPU can read it in place.
  constexpr int uses_host_page_tables = 100;
  int reads_in_place = 0;
  if (cuda.version() >= cuda_version{9, 2})
    cuda.check(cuda.device_attribute(&reads_in_place, uses_host_page_tables, context.gpu.ordinal),
               "write the variable");
  const std::string staged(bytes);
  const char* source = is_capturing ? keep_for_graph(cuda, bytes, stream) : staged.data();
  if (is_constant && !is_capturing) {
    value_.resize(size);
    is_written_.resize(size);
    value_.replace(offset, bytes.size(), bytes);
    std::fill_n(is_written_.begin() + static_cast<std::ptrdiff_t>(offset), bytes.size(), true);
  }
  for (copy& each : copies_) {
    cuda.check(cuda.upload(each.address() + offset, source, bytes.size(), stream),
               "write the variable");
  }
  if (reads_in_place != 0 && !is_capturing)
    cuda.check(cuda.stream_synchronize(stream), "write the variable");
}

}  // namespace cudacompat::load
