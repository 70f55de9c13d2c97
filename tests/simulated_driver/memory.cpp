#include <cstring>
#include <utility>

#include "control.hpp"
#include "state.hpp"

// Device memory is host memory here.
namespace {

using simulated::allocation;
using simulated::context;
using simulated::state;

int copy(void* to, const void* from, std::size_t size, void* stream) {
  context* home = nullptr;
  if (const int status = simulated::current(home)) return status;
  if (state().capturing.contains(stream)) {
    state().graph.push_back({to, from, size});
  } else {
    std::memcpy(to, from, size);
  }
  return 0;
}

void release(simulated::user_object* object) {
  if (--object->references != 0) return;
  object->end(object->data);
  delete object;
}

/// Takes out of the current context what it made; anything else would crash or free another's.
template <class List, class Predicate>
int give_back(List context::* list, const Predicate& matches) {
  context* home = nullptr;
  if (const int status = simulated::current(home)) return status;
  const std::size_t before = (home->*list).size();
  (home->*list).remove_if(matches);
  if ((home->*list).size() == before)
    simulated::crash("something that this context does not own was released");
  return 0;
}

}  // namespace

ENTRY_POINT(cuMemAlloc_v2, (void** address, std::size_t size), (address, size)) {
  static unsigned long long last_id = 1000;
  context* home = nullptr;
  if (const int status = simulated::current(home)) return status;
  if (size > std::size_t{1} << 30) return 2;
  *address =
      home->allocations.emplace_back(allocation{std::vector<char>(size), ++last_id}).bytes.data();
  return 0;
}

ENTRY_POINT(cuMemFree_v2, (void* address), (address)) {
  context* home = nullptr;
  if (address == nullptr) return simulated::current(home);
  return give_back(&context::allocations,
                   [&](const allocation& each) { return each.bytes.data() == address; });
}

ENTRY_POINT(cuPointerGetAttribute, (unsigned long long* id, int attribute, void* address),
            (id, attribute, address)) {
  for (const context& home : state().contexts) {
    for (const allocation& each : home.allocations) {
      if (attribute != 7 || each.bytes.data() != address) continue;
      *id = each.id;
      return 0;
    }
  }
  return 1;
}

ENTRY_POINT(cuMemcpyAsync, (void* to, const void* from, std::size_t size, void* stream),
            (to, from, size, stream)) {
  return copy(to, from, size, stream);
}

ENTRY_POINT(cuMemcpyHtoD_v2, (void* to, const void* from, std::size_t size), (to, from, size)) {
  return copy(to, from, size, nullptr);
}

ENTRY_POINT(cuMemcpyDtoH_v2, (void* to, const void* from, std::size_t size), (to, from, size)) {
  return copy(to, from, size, nullptr);
}

ENTRY_POINT(cuMemcpyHtoDAsync_v2, (void* to, const void* from, std::size_t size, void* stream),
            (to, from, size, stream)) {
  return copy(to, from, size, stream);
}

ENTRY_POINT(cuMemcpyDtoHAsync_v2, (void* to, const void* from, std::size_t size, void* stream),
            (to, from, size, stream)) {
  return copy(to, from, size, stream);
}

ENTRY_POINT(cuMemsetD8_v2, (void* to, unsigned char value, std::size_t size), (to, value, size)) {
  return copy(to, std::vector(size, value).data(), size, nullptr);
}

ENTRY_POINT(cuPointerGetAttributes,
            (unsigned count, const int* names, void** values, char* address),
            (count, names, values, address)) {
  if (count != 1 || names[0] != 2) return 1;
  *static_cast<unsigned*>(values[0]) = 0;
  for (const context& home : state().contexts) {
    for (const allocation& each : home.allocations) {
      if (address >= each.bytes.data() && address < each.bytes.data() + each.bytes.size())
        *static_cast<unsigned*>(values[0]) = 2;
    }
  }
  return 0;
}

ENTRY_POINT(cuStreamCreate, (void** stream), (stream)) {
  context* home = nullptr;
  if (const int status = simulated::current(home)) return status;
  *stream = &home->streams.emplace_back();
  return 0;
}

ENTRY_POINT(cuStreamDestroy_v2, (void* stream), (stream)) {
  return give_back(&context::streams, [&](const char& each) { return &each == stream; });
}

ENTRY_POINT(cuStreamSynchronize, (void* stream), (stream)) {
  context* home = nullptr;
  return state().capturing.contains(stream) ? 900 : simulated::current(home);
}

LATER_ENTRY_POINT(cuStreamIsCapturing, 10000, (void* stream, int* status), (stream, status)) {
  *status = static_cast<int>(state().capturing.count(stream));
  return 0;
}

LATER_ENTRY_POINT(cuStreamGetCaptureInfo_v2, 11030,
                  (void* stream, int* status, void* id, void** graph),
                  (stream, status, id, graph)) {
  *status = static_cast<int>(state().capturing.count(stream));
  *graph = &state().graph;
  return id == nullptr ? 0 : 1;
}

LATER_ENTRY_POINT(cuUserObjectCreate, 11030,
                  (void** object, void* data, void (*end)(void*), unsigned count),
                  (object, data, end, count)) {
  *object = new simulated::user_object{data, end, count};
  return 0;
}

LATER_ENTRY_POINT(cuUserObjectRelease, 11030, (simulated::user_object * object), (object)) {
  release(object);
  return 0;
}

LATER_ENTRY_POINT(cuGraphRetainUserObject, 11030, (void* graph, simulated::user_object* object),
                  (graph, object)) {
  if (graph != &state().graph) return 1;
  ++object->references;
  state().graph_objects.push_back(object);
  return 0;
}

void simulated_end_graph() {
  const std::lock_guard guard(simulated::lock());
  state().graph.clear();
  for (simulated::user_object* each : std::exchange(state().graph_objects, {})) release(each);
}

void simulated_capture(void* stream, bool is_capturing) {
  const std::lock_guard guard(simulated::lock());
  state().capturing.erase(stream);
  if (is_capturing) state().capturing.insert(stream);
}

void simulated_replay() {
  const std::lock_guard guard(simulated::lock());
  for (const simulated::pending_copy& each : state().graph)
    std::memcpy(each.to, each.from, each.size);
}
