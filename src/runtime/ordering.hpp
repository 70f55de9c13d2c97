#pragma once

#include <boost/preprocessor/arithmetic/inc.hpp>

#include "runtime/call.hpp"

namespace cudacompat::runtime {

inline bool is_empty(cudaExtent box) { return box.width == 0 || box.height == 0 || box.depth == 0; }

/// When a copy or a fill happens: in a stream, or before the call returns.
struct ordering {
  /// The call that waits, after the work of the legacy stream (null) or of the thread's own.
  static ordering after(cudaStream_t default_stream) { return {default_stream, false}; }
  static ordering in(cudaStream_t stream) { return {stream, true}; }

  template <class Blocking, class Queued, class... Arguments>
  cudaError_t submit(const Blocking& legacy, const Blocking& per_thread, const Queued& queued,
                     Arguments... arguments) const {
    if (is_queued) return queued(arguments..., stream);
    return (stream == nullptr ? legacy : per_thread)(arguments...);
  }

  cudaStream_t stream;
  bool is_queued;
};

template <auto Transfer, class Tuple, std::size_t... Indices>
cudaError_t queue_all_but_last(const Tuple& arguments, std::index_sequence<Indices...> /*all*/) {
  return Transfer(ordering::in(std::get<sizeof...(Indices)>(arguments)),
                  std::get<Indices>(arguments)...);
}

/// Calls `Transfer(ordering, arguments...)` for a call whose last argument is its stream.
template <auto Transfer, class... Arguments>
cudaError_t queue(Arguments... arguments) {
  return queue_all_but_last<Transfer>(std::tuple(arguments...),
                                      std::make_index_sequence<sizeof...(Arguments) - 1>());
}

template <auto Transfer, class... Arguments>
cudaError_t wait_for(cudaStream_t default_stream, Arguments... arguments) {
  return Transfer(ordering::after(default_stream), arguments...);
}

}  // namespace cudacompat::runtime

/// Calls the driver's `blocking` or `queued` entry point, as `when` asks.
#define SUBMIT(when, blocking, queued, ...) \
  when.submit(CU(blocking), CU_PER_THREAD(blocking), CU(queued), __VA_ARGS__)

/// A copy or fill `function(ordering, arguments...)`, as the call `name` with its per-thread form.
#define BLOCKING_TRANSFER(name, count, function) \
  WITH_DEFAULT_STREAM(name, _ptds, count, context, , wait_for<function>)
/// The same, and as `name##Async` with its own.
#define TRANSFER(name, count, function)    \
  BLOCKING_TRANSFER(name, count, function) \
  STREAM_DELEGATE(name##Async, BOOST_PP_INC(count), , queue<function>)
