#include "select/slots.hpp"

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "common/immortal.hpp"
#include "system/driver.hpp"

namespace cudacompat {

std::atomic<detail::slot*> detail::slot_buckets[slot_bucket_count];

namespace load {
namespace {

using detail::slot;

struct slot_owners {
  std::mutex mutex;
  /// Each with the identity of its callbacks.
  std::map<std::uint64_t, std::map<slot*, std::uint64_t>> by_module;
  std::set<std::pair<std::uint64_t, slot*>> by_callbacks;
};

std::uint64_t module_of(const detail::code_ref& code) {
  return detail::slot_tag(code.module_key, code.context);
}

}  // namespace

void publish(std::string_view name, std::uint64_t signature, const detail::code_ref& code,
             std::uint64_t callbacks) {
  const std::uint64_t tag = detail::slot_tag(code.slot_key, code.context);
  std::atomic<slot*>& bucket = detail::slot_bucket(code.slot_key, name);
  auto& owners = immortal<slot_owners>();
  const std::lock_guard lock(owners.mutex);
  slot* vacant = nullptr;
  for (slot* each = bucket.load(); each != nullptr; each = each->next) {
    if (each->tag == tag && each->signature == signature && each->name == name) return;
    if (each->tag == 0) vacant = each;
  }
  if (vacant == nullptr) {
    vacant = new slot;
    vacant->next = bucket.load();
    bucket.store(vacant, std::memory_order_release);
  }
  vacant->name = name;
  vacant->signature = signature;
  vacant->code = code;
  owners.by_module[module_of(code)][vacant] = callbacks;
  if (callbacks != 0) owners.by_callbacks.emplace(callbacks, vacant);
  vacant->tag.store(tag, std::memory_order_release);
}

void forget_slots_of_module(std::uint64_t module_key, std::uint64_t context) noexcept {
  auto& owners = immortal<slot_owners>();
  const std::lock_guard lock(owners.mutex);
  const auto ended = owners.by_module.extract(detail::slot_tag(module_key, context));
  if (!ended) return;
  for (const auto& [each, callbacks] : ended.mapped()) {
    each->tag.store(0, std::memory_order_relaxed);
    owners.by_callbacks.erase({callbacks, each});
  }
}

void forget_callbacks(std::uint64_t identity) noexcept {
  if (system::driver::is_forked()) return;
  auto& owners = immortal<slot_owners>();
  const std::lock_guard lock(owners.mutex);
  auto each = owners.by_callbacks.lower_bound({identity, nullptr});
  for (; each != owners.by_callbacks.end() && each->first == identity;
       each = owners.by_callbacks.erase(each)) {
    each->second->tag.store(0, std::memory_order_relaxed);
    owners.by_module.find(module_of(each->second->code))->second.erase(each->second);
  }
}

void free_slots() noexcept {
  auto& owners = immortal<slot_owners>();
  owners.by_module.clear();
  owners.by_callbacks.clear();
  for (std::atomic<slot*>& bucket : detail::slot_buckets) {
    for (slot* each = bucket.exchange(nullptr); each != nullptr;) {
      delete std::exchange(each, each->next);
    }
  }
}

}  // namespace load
}  // namespace cudacompat
