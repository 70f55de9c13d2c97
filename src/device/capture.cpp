#include "device/capture.hpp"

#include <cstdlib>
#include <map>
#include <mutex>
#include <set>

#include "common/immortal.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

struct hold {
  std::shared_ptr<const void> owner;
  std::atomic<std::size_t> captures{0};
};

struct graph_holds {
  std::mutex mutex;
  std::map<const void*, hold> by_owner;
  std::set<std::string, std::less<>> values;  ///< For drivers whose graphs cannot own them.
};

/// The driver calls `end(data)` when the graph that `stream` is capturing has ended, or at once if
/// this fails.
void give_to_graph(const system::driver& cuda, CUstream_st* stream, void* data,
                   void (*end)(void*)) {
  constexpr unsigned no_destructor_sync = 1;
  int state = 0;
  void* graph = nullptr;
  void* object = nullptr;
  int result = cuda.capture_info(stream, &state, nullptr, &graph, nullptr, nullptr);
  if (result == system::status::success)
    result = cuda.user_object_create(&object, data, end, 1, no_destructor_sync);
  if (result == system::status::success) {
    result = cuda.graph_retain(graph, object, 1, 0);
    cuda.user_object_release(object, 1);
  } else {
    end(data);
  }
  cuda.check(result, "capture the work");
}

template <class Predicate>
void release_if(const Predicate& has_ended) noexcept {
  auto& holds = immortal<graph_holds>();
  std::map<const void*, hold> ended;  // Destroyed after the lock is released.
  const std::lock_guard lock(holds.mutex);
  for (auto each = holds.by_owner.begin(); each != holds.by_owner.end();) {
    const auto judged = each++;
    if (has_ended(judged->second)) ended.insert(holds.by_owner.extract(judged));
  }
}

}  // namespace

bool is_capturing(const system::driver& cuda, CUstream_st* stream) {
  constexpr int active = 1;
  int state = 0;
  if (cuda.stream_is_capturing)
    cuda.check(cuda.stream_is_capturing(stream, &state), "use the stream");
  return state == active;
}

void hold_for_graph(const system::driver& cuda, CUstream_st* stream,
                    const std::shared_ptr<const void>& owner) {
  if (!owner || !is_capturing(cuda, stream)) return;
  auto& holds = immortal<graph_holds>();
  std::unique_lock lock(holds.mutex);
  hold& held = holds.by_owner[owner.get()];
  held.owner = owner;
  ++held.captures;
  lock.unlock();
  // The driver will call back into this code. The dynamic loader's lock must not come inside ours.
  static std::atomic<bool> stays_loaded{false};
  if (!stays_loaded.exchange(true)) system::stay_loaded();

  if (cuda.user_object_create)
    give_to_graph(cuda, stream, &held, [](void* ended) { --static_cast<hold*>(ended)->captures; });
}

const void* copy_for_graph(const system::driver& cuda, CUstream_st* stream,
                           std::string_view bytes) {
  if (!cuda.user_object_create) {
    auto& holds = immortal<graph_holds>();
    const std::lock_guard lock(holds.mutex);
    return holds.values.emplace(bytes).first->data();
  }
  // The C library's free, since the graph may outlive a plug-in that holds this code.
  void* copy = std::malloc(bytes.size());
  if (copy == nullptr) throw std::bad_alloc();
  bytes.copy(static_cast<char*>(copy), bytes.size());
  give_to_graph(cuda, stream, copy, std::free);
  return copy;
}

void release_ended_graphs() noexcept {
  release_if([](const hold& each) { return each.captures == 0; });
}

void release_all_graphs() noexcept {
  release_if([](const hold&) { return true; });
  immortal<graph_holds>().values.clear();
}

}  // namespace cudacompat::load
