#include "runtime/registry.hpp"

#include <algorithm>

#include "common/immortal.hpp"
#include "system/process.hpp"

namespace cudacompat::runtime {

registry& registry::only() { return immortal<registry>(); }

registered_fatbin* registry::add_fatbin(const void* code, std::vector<const void*> relocatable) {
  const std::lock_guard lock(mutex);
  const auto added = std::make_shared<registered_fatbin>(code, std::move(relocatable), ++added_);
  return fatbins_.emplace(added->number, added).first->second.get();
}

void registry::add_symbol(const void* key, const registered_symbol& symbol) {
  const std::lock_guard lock(mutex);
  symbol.owner->keys.push_back(key);
  symbols_.emplace(key, symbol);
}

void registry::replace_symbol(const void* key, const registered_symbol& symbol) {
  const std::lock_guard lock(mutex);
  const registered_symbol* known = first_with(key);
  if (known == nullptr || known->owner != symbol.owner) symbol.owner->keys.push_back(key);
  symbols_.erase(key);
  symbols_.emplace(key, symbol);
}

void registry::remove_fatbin(registered_fatbin& ended) {
  static std::atomic<bool> is_ending{false};
  if (is_ending || system::driver::is_forked() || (is_ending = system::is_within_exit())) return;
  forget_kernels_of(ended);
  const auto held = ended.shared_from_this();  // It calls the driver, so it goes after the lock.
  const std::lock_guard lock(mutex);
  for (const void* key : ended.keys) {
    for (auto [each, end] = symbols_.equal_range(key); each != end;)
      each = each->second.owner == &ended ? symbols_.erase(each) : std::next(each);
  }
  fatbins_.erase(ended.number);
  // On Windows this may be the loader, under whose lock the driver must not be called, or an exit.
  if (system::is_windows)
    immortal<std::vector<std::shared_ptr<registered_fatbin>>>().push_back(held);
  if (fatbins_.empty()) decltype(symbols_)().swap(symbols_);
}

const registered_symbol* registry::first_with(const void* key) const {
  const registered_symbol* first = nullptr;
  for (auto [each, end] = symbols_.equal_range(key); each != end; ++each) {
    if (first == nullptr || each->second.owner->number < first->owner->number)
      first = &each->second;
  }
  return first;
}

held_symbol registry::find(const void* key) {
  const std::lock_guard lock(mutex);
  const registered_symbol* found = first_with(key);
  return found != nullptr ? held_symbol{*found, found->owner->shared_from_this()} : held_symbol{};
}

std::vector<std::shared_ptr<registered_fatbin>> registry::fatbins() {
  const std::lock_guard lock(mutex);
  std::vector<std::shared_ptr<registered_fatbin>> all(fatbins_.size());
  std::ranges::transform(fatbins_, all.begin(), [](const auto& each) { return each.second; });
  return all;
}

std::vector<const void*> registry::host_functions() {
  const std::lock_guard lock(mutex);
  std::vector<const void*> all;
  for (const auto& [key, symbol] : symbols_) {
    if (symbol.host_function == key) all.push_back(key);
  }
  return all;
}

shared_context registry::meet_context() {
  shared_context current = load::context::current();
  std::unique_lock lock(mutex);
  const bool is_new = contexts.try_emplace(current->id, kernels_in_context{current, {}, {}}).second;
  lock.unlock();
  if (is_new) {
    system::on_unload([] {
      if (!system::driver::is_forked()) only().~registry();
    });
    forget_dead_contexts();
  }
  return current;
}

void registry::forget_dead_contexts() {
  bool has_found_any = false;
  std::unique_lock lock(mutex);
  for (auto next = contexts.begin(); next != contexts.end();) {
    const shared_context each = next->second.context;
    lock.unlock();
    if (each->is_gone()) {
      has_found_any = true;
      lock.lock();
      const auto dead = contexts.extract(each->id);
      lock.unlock();
    }
    lock.lock();
    next = contexts.upper_bound(each->id);
  }
  lock.unlock();
  if (!has_found_any) return;
  for (const auto& each : fatbins()) each->code.forget_dead_contexts();
}

void registry::forget_kernels_of(const registered_fatbin& fatbin) {
  const std::lock_guard lock(mutex);
  for (auto& [id, loaded] : contexts) {
    for (const void* key : fatbin.keys) {
      const auto found = loaded.by_host_function.find(key);
      if (found == loaded.by_host_function.end() || first_with(key)->owner != &fatbin) continue;
      loaded.host_functions.erase(found->second.function());
      loaded.by_host_function.erase(found);  // The fatbin still holds its code.
    }
  }
  ++removals;
}

}  // namespace cudacompat::runtime
