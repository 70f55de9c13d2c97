#pragma once

#include <cudacompat/architecture.hpp>
#include <cudacompat/detail/hash.hpp>
#include <cudacompat/detail/visibility.hpp>

#include <atomic>
#include <memory>
#include <string>

// The hot path: one question to the driver, then a walk of a short chain. It takes no lock of
// ours, allocates nothing and writes to no shared memory. Before 12.0 the driver locks to answer.
namespace cudacompat::detail {

/// Names loaded code by ids that are never reused, so a stale copy is detected, not followed.
struct code_ref {
  std::uint64_t module_key = 0;  ///< The bundle, and what the options make of it.
  std::uint64_t slot_key = 0;    ///< The bundle and these very options.
  std::uint64_t context = 0;     ///< The context's id.
  /// Another context that holds its `__managed__` variables and could take them away; else 0.
  std::uint64_t managed_context = 0;
  void* function = nullptr;  ///< The `CUfunction`; null for a module.
  architecture target;
  int device = 0;
  std::uint32_t selection = 0;  ///< Which of the module's successful selections made it.
};

/// What a module, kernel or variable holds. `owner` is null for an embedded bundle's shared module.
struct handle {
  code_ref code;
  std::shared_ptr<const void> owner;
};

/// Slots are never freed, and are reused only once their module or options are gone. A reader who
/// finds the tag of its own current context, live bundle and live options therefore reads fields
/// that cannot change.
struct slot {
  std::atomic<std::uint64_t> tag{0};
  slot* next = nullptr;
  std::uint64_t signature = 0;
  std::string name;
  code_ref code;
};

inline constexpr std::size_t slot_bucket_count = 4096;
CUDACOMPAT_LOCAL extern std::atomic<slot*> slot_buckets[slot_bucket_count];

/// `cuCtxGetId`, or its stand-in on older drivers. Fails until the driver has been opened.
using context_id_query = int (*)(void* context, unsigned long long* id);
CUDACOMPAT_LOCAL extern std::atomic<context_id_query> query_context_id;

/// Stands in for a signature's hash in the slot of a whole module.
inline constexpr std::uint64_t whole_module = 2;

constexpr std::uint64_t slot_tag(std::uint64_t key, std::uint64_t context) {
  return key ^ (context * golden_ratio);
}

CUDACOMPAT_LOCAL inline std::atomic<slot*>& slot_bucket(std::uint64_t key, std::string_view name) {
  return slot_buckets[mix(key, bucket_hash(name)) % slot_bucket_count];
}

/// Searches the chain that starts at `each`.
CUDACOMPAT_LOCAL inline const code_ref* find_in_chain(const slot* each, std::uint64_t tag,
                                                      std::string_view name,
                                                      std::uint64_t signature) noexcept {
  for (; each != nullptr; each = each->next) {
    if (each->tag.load(std::memory_order_acquire) == tag && each->signature == signature &&
        name == each->name) {
      return &each->code;
    }
  }
  return nullptr;
}

/// Null unless this was selected before in the calling thread's current context.
CUDACOMPAT_LOCAL inline const code_ref* find_slot(std::uint64_t key, std::string_view name,
                                                  std::uint64_t signature) noexcept {
  const slot* chain = slot_bucket(key, name).load(std::memory_order_acquire);
  unsigned long long context = 0;
  if (query_context_id.load(std::memory_order_acquire)(nullptr, &context) != 0) return nullptr;
  return find_in_chain(chain, slot_tag(key, context), name, signature);
}

}  // namespace cudacompat::detail
