#include "select/registry.hpp"

#include <cudacompat/plan.hpp>
#include <cudacompat/select.hpp>

#include "common/immortal.hpp"
#include "device/capture.hpp"
#include "select/environment.hpp"
#include "select/request.hpp"
#include "select/slots.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

/// It stays when its contexts end, as its managed variables and compiled source do.
struct registered_module {
  std::uint64_t bundle_id;
  std::shared_ptr<shared_module> shared;
  std::map<std::uint64_t, std::shared_ptr<module_state>> by_context = {};
};

struct registry {
  std::mutex mutex;
  std::map<std::uint64_t, registered_module> by_key;
  std::uint64_t newest_context = 0;
};

/// Modules are unloaded after the lock is released, since that can wait for running kernels.
template <class Predicate>
void retire_if(const Predicate& is_over) noexcept {
  if (system::driver::is_forked()) return;
  auto& all = immortal<registry>();
  std::map<std::uint64_t, registered_module> retired;
  const std::lock_guard lock(all.mutex);
  for (auto each = all.by_key.begin(); each != all.by_key.end();) {
    const auto judged = each++;
    if (!is_over(judged->first, judged->second)) continue;
    for (const auto& state : judged->second.by_context)
      forget_slots_of_module(judged->first, state.first);
    retired.insert(all.by_key.extract(judged));
  }
}

void retire_states_of_dead_contexts() {
  auto& all = immortal<registry>();
  std::vector<std::shared_ptr<module_state>> retired;
  const std::lock_guard lock(all.mutex);
  for (auto& [key, module] : all.by_key) {
    for (auto each = module.by_context.begin(); each != module.by_context.end();) {
      const auto judged = each++;
      if (judged->first == all.newest_context || !judged->second->context->is_gone()) continue;
      retired.push_back(judged->second);
      forget_slots_of_module(key, judged->first);
      module.by_context.erase(judged);
    }
  }
}

/// Ends a private module with its last handle.
struct lease {
  explicit lease(std::shared_ptr<const void> bundle) : bundle(std::move(bundle)) {}
  lease(const lease&) = delete;
  lease& operator=(const lease&) = delete;
  ~lease() {
    retire_if([&](std::uint64_t key, const registered_module&) { return key == module_key; });
  }

  const std::uint64_t module_key = detail::unique_identity();
  std::shared_ptr<const void> bundle;
};

/// What a bundle made at run time points to. It ends the bundle's modules.
struct bundle_storage {
  explicit bundle_storage(format::shared_reader reader) : reader(std::move(reader)) {}
  bundle_storage(const bundle_storage&) = delete;
  bundle_storage& operator=(const bundle_storage&) = delete;
  ~bundle_storage() {
    const std::uint64_t id =
        detail::bundle_access::id(detail::bundle_access::owning(header(), nullptr));
    retire_if([&](std::uint64_t, const registered_module& each) { return each.bundle_id == id; });
  }

  std::string_view header() const { return format::bytes_of(reader->header()); }

  format::shared_reader reader;
};

/// `make_shared()` is called only if the module has never been in any context.
template <class MakeShared>
std::shared_ptr<module_state> state_in(const std::shared_ptr<const context>& where,
                                       std::uint64_t key, std::uint64_t bundle_id,
                                       const MakeShared& make_shared) {
  system::on_unload(forget_modules);
  auto& all = immortal<registry>();
  std::unique_lock lock(all.mutex);
  auto module = all.by_key.find(key);
  if (module == all.by_key.end())
    module = all.by_key.emplace(key, registered_module{bundle_id, make_shared()}).first;
  auto& states = module->second.by_context;
  if (const auto known = states.find(where->id); known != states.end()) return known->second;

  auto made = std::make_shared<module_state>(key, where, module->second.shared);
  states.emplace(where->id, made);
  const bool is_other_context = std::exchange(all.newest_context, where->id) != where->id;
  lock.unlock();
  if (is_other_context) retire_states_of_dead_contexts();
  return made;
}

/// Tells apart vetoes of one type by the code built ahead that they rule out. It asks about the
/// first GPU, so that all GPUs get one answer.
std::uint64_t effect_of_veto(const format::bundle_reader& bundle, const system::driver& cuda,
                             const detail::settings& settings) {
  const std::vector<variant> variants = request(bundle, {}, settings).variants();
  std::uint64_t effect = 0;
  for (const candidate& each :
       plan(variants, describe_machine(cuda.version(), describe_gpu(cuda, 0)))) {
    if (each.route != route::source && settings.veto(each)) effect ^= detail::mix(1, each.variant);
  }
  return effect;
}

}  // namespace

format::shared_reader reader_of(const bundle& code) {
  if (const void* storage = detail::bundle_access::storage(code).get()) {
    return static_cast<const bundle_storage*>(storage)->reader;
  }
  return with_subject("The embedded bundle cannot be used", [&] {
    return std::make_shared<const format::bundle_reader>(detail::bundle_access::bytes(code));
  });
}

bundle bundle_owning(const format::shared_reader& reader) {
  const auto storage = std::make_shared<const bundle_storage>(reader);
  return detail::bundle_access::owning(storage->header(), storage);
}

held_module module_for(const bundle& code, const options& options) {
  const auto where = context::current(detail::options_access::device(options));
  release_ended_graphs();
  const detail::settings& settings = detail::options_access::settings_of(options);
  const std::uint64_t bundle_id = detail::bundle_access::id(code);
  held_module held{nullptr, detail::bundle_access::storage(code),
                   detail::slot_key_of(code, options)};
  std::uint64_t key = held.slot_key;
  if (settings.is_private) {
    const auto owner = std::make_shared<const lease>(held.owner);
    key = held.slot_key = owner->module_key;
    held.owner = owner;
  } else if (settings.stateful) {
    key = bundle_id ^ settings.key();
    if (settings.veto) {
      key ^= settings.stateful->veto_effects.get(
          key, [&] { return effect_of_veto(*reader_of(code), where->cuda, settings); });
    }
  }
  held.state = state_in(where, key, bundle_id, [&] {
    return std::make_shared<shared_module>(reader_of(code), std::make_shared<source_store>());
  });
  return held;
}

held_module trial_module(const held_module& model) {
  const shared_module& like = *model.state->shared;
  const auto owner = std::make_shared<const lease>(model.owner);
  const auto make = [&] { return std::make_shared<shared_module>(like.bundle, like.sources); };
  return {state_in(model.state->context, owner->module_key, 0, make), owner, owner->module_key};
}

std::shared_ptr<module_state> find_module(const detail::code_ref& code) {
  if (system::driver::is_forked()) return nullptr;
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const auto module = all.by_key.find(code.module_key);
  if (module == all.by_key.end()) return nullptr;
  const auto state = module->second.by_context.find(code.context);
  return state != module->second.by_context.end() ? state->second : nullptr;
}

held_module current_module(const detail::handle& loaded) {
  context::require_current(loaded.code.context);
  std::shared_ptr<module_state> found = find_module(loaded.code);
  if (!found) {
    fail(errc::wrong_context,
         "This code was selected by another copy of cudacompat; use it there.");
  }
  return {std::move(found), loaded.owner, loaded.code.slot_key};
}

void forget_modules() noexcept {
  if (system::driver::is_forked()) return;
  release_all_graphs();
  retire_if([](std::uint64_t, const registered_module&) { return true; });
  free_slots();
}

}  // namespace cudacompat::load
