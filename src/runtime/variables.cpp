#include "runtime/variables.hpp"

#include <utility>

#include "common/failure.hpp"
#include "runtime/call.hpp"
#include "runtime/contexts.hpp"

namespace cudacompat::runtime {
namespace {

/// The caller holds the lock of the variables.
void bind_in(registered_fatbin& owner, const shared_context& where) {
  for (const registered_fatbin::managed_variable& each : owner.managed.variables) {
    void* address = system::pointer_to(owner.code.variable(where, each.symbol));
    // That is how the host names it, and the address may have been another's before a reset.
    registry::only().replace_symbol(address, {&owner, each.symbol, nullptr, each.size});
    if (*each.pointer != address) *each.pointer = address;
  }
}

/// If they live on this device. Returns whether the host may touch them at any moment.
bool save_values(registered_fatbin& owner, int device) {
  auto& managed = owner.managed;
  const std::lock_guard lock(managed.mutex);
  if (!managed.holder || managed.holder->gpu.ordinal != device || managed.holder->is_gone())
    return false;
  const load::context_scope scope(managed.holder->cuda, managed.holder->handle);
  if (CU(cuCtxSynchronize)() != cudaSuccess) return false;
  managed.saved_values.clear();
  for (const auto& each : managed.variables)
    managed.saved_values.append(static_cast<const char*>(*each.pointer), each.size);
  return managed.is_used_by_host;
}

void restore_values(registered_fatbin& owner) {
  const std::string values = std::exchange(owner.managed.saved_values, {});
  std::size_t done = 0;
  for (const auto& each : owner.managed.variables)
    done += values.copy(static_cast<char*>(*each.pointer), each.size, done);
}

}  // namespace

device_variable find_variable(const void* key) {
  const held_symbol symbol = registry::only().find(key);
  require(symbol.fatbin && symbol.host_function == nullptr, cudaErrorInvalidSymbol);
  start(needs::context);
  const shared_context where = registry::only().meet_context();
  prepare_managed_variables(*symbol.fatbin, where);
  return {system::pointer_to(symbol.fatbin->code.variable(where, symbol.name)), symbol.size};
}

void bind_managed_variables(registered_fatbin& owner) {
  if (owner.managed.variables.empty()) return;
  const shared_context where = registry::only().meet_context();
  prepare_managed_variables(owner, where);
  const std::lock_guard lock(owner.managed.mutex);
  owner.managed.is_used_by_host = true;
  if (!owner.managed.holder) bind_in(owner, where);
}

void prepare_managed_variables(registered_fatbin& owner, const shared_context& where) {
  auto& managed = owner.managed;
  if (managed.variables.empty() || load::library::is_offered_by(where->cuda)) return;
  const std::lock_guard lock(managed.mutex);
  if (managed.holder && !managed.holder->confirm_alive()) {
    managed.holder = nullptr;
    managed.stale_contexts.merge(managed.served_contexts);
    registry::only().forget_kernels_of(owner);
  }
  if (managed.stale_contexts.contains(where->id)) load::context::fail_for_lost_managed();
  if (!managed.holder) {
    bind_in(owner, where);  // All at once, so that one context holds them all.
    restore_values(owner);
    managed.holder = where;
  }
  managed.served_contexts.insert(where->id);
}

void reset_with_code(int device) {
  registry& all = registry::only();
  std::vector<std::shared_ptr<registered_fatbin>> needed_at_once;
  for (const auto& fatbin : all.fatbins()) {
    if (save_values(*fatbin, device)) needed_at_once.push_back(fatbin);
  }
  reset_primary(device);
  all.forget_dead_contexts();
  for (const auto& fatbin : needed_at_once) {
    start(needs::context);
    bind_managed_variables(*fatbin);
  }
}

}  // namespace cudacompat::runtime
