#pragma once

#include <boost/preprocessor/repetition/enum.hpp>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/tuple/size.hpp>

#include <tuple>

#include "format/host/runtime_marks.hpp"
#include "runtime/driver_call.hpp"
#include "runtime/thread_state.hpp"

// How a call of the runtime API is defined. Each is one row in the file of its chapter, which says
// what must have started and names the oldest entry point of the driver that can serve it. Those
// rows are the one table from which `audit` and the manual learn each call's oldest driver.
namespace cudacompat::runtime {

/// Ends the call with this error, unless it is none.
inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw status;
}

inline void require(bool holds, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!holds) throw otherwise;
}

/// Where a call writes a result, which must not be null.
template <class T>
T& at(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// Starts what the call needs, runs it, and keeps any error as the thread's last. If the thread's
/// context turns out to have ended, it starts another and runs the call again.
cudaError_t run_call(const char* mark, needs needed, cudaError_t (*body)(const void*),
                     const void* arguments) noexcept;

template <class Body>
cudaError_t run_call(const char* mark, needs needed, const Body& body) noexcept {
  const auto run = [](const void* erased) { return (*static_cast<const Body*>(erased))(); };
  return run_call(mark, needed, run, &body);
}

template <std::size_t Index, class... Parameters>
std::tuple_element_t<Index, std::tuple<Parameters...>> parameter_of(cudaError_t (*)(Parameters...));

/// In a per-thread form, the null stream is the thread's own.
template <class T>
T per_thread(T argument) {
  if constexpr (std::is_same_v<T, cudaStream_t>) {
    if (argument == nullptr) return cudaStreamPerThread;
  }
  return argument;
}

}  // namespace cudacompat::runtime

#define CUDACOMPAT_PARAMETER(z, n, name) decltype(::cudacompat::runtime::parameter_of<n>(name)) a##n
#define CUDACOMPAT_PER_THREAD_ARGUMENT(z, n, unused) ::cudacompat::runtime::per_thread(a##n)
#define CUDACOMPAT_DEFINE(symbol, like, count, needed, entry_point, ...)                          \
  CUDACOMPAT_API cudaError_t symbol(BOOST_PP_ENUM(count, CUDACOMPAT_PARAMETER, like)) {           \
    static constexpr char mark[] = CUDACOMPAT_CALL_MARK(BOOST_PP_STRINGIZE(symbol), entry_point); \
    return run_call(mark, needs::needed, [&] { return __VA_ARGS__; });                            \
  }
#define CUDACOMPAT_FORWARD(name, count, needed, entry_point, function) \
  CUDACOMPAT_DEFINE(name, ::name, count, needed, entry_point,          \
                    function(BOOST_PP_ENUM_PARAMS(count, a)))
#define CUDACOMPAT_FORWARD_PER_THREAD(name, count, needed, entry_point, function)  \
  CUDACOMPAT_FORWARD(name, count, needed, entry_point, function)                   \
  CUDACOMPAT_DEFINE(BOOST_PP_CAT(name, _ptsz), ::name, count, needed, entry_point, \
                    function(BOOST_PP_ENUM(count, CUDACOMPAT_PER_THREAD_ARGUMENT, )))
#define CUDACOMPAT_WITH_BODY(define, name, needed, entry_point, parameters) \
  static cudaError_t name##_body parameters;                                \
  define(name, BOOST_PP_TUPLE_SIZE(parameters), needed, entry_point,        \
         name##_body) static cudaError_t name##_body parameters

/// A call that hands its `count` arguments to the driver as they are.
#define FORWARD(name, count, needed, entry_point) \
  CUDACOMPAT_FORWARD(                             \
      name, count, needed, #entry_point,          \
      CUDACOMPAT_DRIVER_FUNCTION(#entry_point, CUDACOMPAT_TYPE_OF(#entry_point, entry_point)))
/// A call that hands them to a function of ours. `entry_point` may be empty.
#define DELEGATE(name, count, needed, entry_point, function) \
  CUDACOMPAT_FORWARD(name, count, needed, #entry_point, function)
/// A call whose body follows.
#define CALL(name, needed, entry_point, parameters) \
  CUDACOMPAT_WITH_BODY(CUDACOMPAT_FORWARD, name, needed, #entry_point, parameters)

/// The same three for a call that takes a stream, and so has a per-thread form as well.
#define STREAM_FORWARD(name, count, entry_point) \
  CUDACOMPAT_FORWARD_PER_THREAD(                 \
      name, count, context, #entry_point,        \
      CUDACOMPAT_DRIVER_FUNCTION(#entry_point, CUDACOMPAT_TYPE_OF(#entry_point, entry_point)))
#define STREAM_DELEGATE(name, count, entry_point, function) \
  CUDACOMPAT_FORWARD_PER_THREAD(name, count, context, #entry_point, function)
#define STREAM_CALL(name, entry_point, parameters) \
  CUDACOMPAT_WITH_BODY(CUDACOMPAT_FORWARD_PER_THREAD, name, context, #entry_point, parameters)

/// A call whose per-thread form, `name##suffix`, is told which default stream to use:
/// `function(cudaStreamPerThread, arguments...)`. The plain form passes null.
#define WITH_DEFAULT_STREAM(name, suffix, count, needed, entry_point, function) \
  CUDACOMPAT_DEFINE(name, ::name, count, needed, #entry_point,                  \
                    function(nullptr, BOOST_PP_ENUM_PARAMS(count, a)))          \
  CUDACOMPAT_DEFINE(name##suffix, ::name, count, needed, #entry_point,          \
                    function(cudaStreamPerThread, BOOST_PP_ENUM_PARAMS(count, a)))
