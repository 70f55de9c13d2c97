#include "select/registry.hpp"

#include <cudacompat/select.hpp>

#include "common/immortal.hpp"
#include "format/bundle/storage.hpp"
#include "select/settings.hpp"
#include "system/process.hpp"

namespace cudacompat {

std::atomic<detail::slot*> detail::slot_buckets[slot_bucket_count];

namespace load {
namespace {

struct registered {
  std::shared_ptr<module_state> in;
  std::uint64_t bundle_id;
  std::vector<detail::slot*> slots = {};
};

struct registry {
  std::mutex mutex;
  std::map<std::uint64_t, registered> by_tag;
  std::uint64_t newest_context = 0;
};

/// The modules are unloaded after the lock is released, since that can wait for running kernels.
template <class Predicate>
void retire_if(const Predicate& is_over) noexcept {
  if (system::driver::is_forked()) return;
  auto& all = immortal<registry>();
  std::map<std::uint64_t, registered> retired;
  const std::lock_guard lock(all.mutex);
  for (auto each = all.by_tag.begin(); each != all.by_tag.end();) {
    const auto judged = each++;
    if (!is_over(judged->second)) continue;
    for (detail::slot* slot : judged->second.slots) slot->tag.store(0, std::memory_order_relaxed);
    retired.insert(all.by_tag.extract(judged));
  }
}

/// Ends a private module with its last handle.
struct lease {
  lease(std::uint64_t module_key, std::shared_ptr<const void> bundle)
      : module_key(module_key), bundle(std::move(bundle)) {}
  lease(const lease&) = delete;
  lease& operator=(const lease&) = delete;
  ~lease() {
    retire_if([&](const registered& each) { return each.in->module_key == module_key; });
  }

  std::uint64_t module_key;
  std::shared_ptr<const void> bundle;
};

/// If another thread was quicker, the result is that thread's module.
std::shared_ptr<module_state> enter(const std::shared_ptr<module_state>& made,
                                    std::uint64_t bundle_id) {
  system::on_unload(forget_everything);
  auto& all = immortal<registry>();
  const std::uint64_t context = made->context->id;
  std::unique_lock lock(all.mutex);
  const bool is_other_context = std::exchange(all.newest_context, context) != context;
  std::shared_ptr<module_state> entered =
      all.by_tag
          .try_emplace(detail::slot_tag(made->module_key, context), registered{made, bundle_id})
          .first->second.in;
  lock.unlock();
  if (is_other_context) {
    retire_if(
        [&](const registered& each) { return each.in != entered && each.in->context->is_gone(); });
  }
  return entered;
}

}  // namespace

held_module module_for(const bundle& code, const options& options) {
  std::shared_ptr<const load::context> context =
      context::current(detail::options_access::device(options));
  std::uint64_t module_key = detail::module_key_of(code, options);
  std::shared_ptr<const void> owner = detail::bundle_access::storage(code);
  if (detail::options_access::settings_of(options).is_private) {
    module_key = detail::unique_identity();
    owner = std::make_shared<const lease>(module_key, owner);
  } else if (std::shared_ptr<module_state> known =
                 find_module({module_key, context->id, nullptr, {}})) {
    return {std::move(known), std::move(owner)};
  }
  auto made = std::make_shared<module_state>(std::move(context), reader_of(code), module_key,
                                             options, std::make_shared<source_store>());
  return {enter(made, detail::bundle_access::id(code)), std::move(owner)};
}

held_module trial_module(const held_module& model, const options& options) {
  const module_state& like = *model.in;
  auto owner = std::make_shared<const lease>(detail::unique_identity(), model.owner);
  return {enter(std::make_shared<module_state>(like.context, like.bundle, owner->module_key,
                                               options, like.sources),
                0),
          owner};
}

std::shared_ptr<module_state> find_module(const detail::code_ref& code) {
  if (system::driver::is_forked()) return nullptr;
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const auto found = all.by_tag.find(detail::slot_tag(code.module_key, code.context));
  return found != all.by_tag.end() ? found->second.in : nullptr;
}

std::shared_ptr<module_state> current_module(const detail::code_ref& code) {
  context::require_current(code.context);
  std::shared_ptr<module_state> found = find_module(code);
  if (!found) {
    fail(errc::wrong_context,
         "This code was selected by another copy of cudacompat; use it there.");
  }
  return found;
}

void publish(std::string_view name, std::uint64_t signature, const detail::code_ref& code) {
  const std::uint64_t tag = detail::slot_tag(code.module_key, code.context);
  std::atomic<detail::slot*>& bucket = detail::slot_bucket(code.module_key, name);
  auto& all = immortal<registry>();
  const std::lock_guard lock(all.mutex);
  const auto owner = all.by_tag.find(tag);
  if (owner == all.by_tag.end()) return;

  detail::slot* vacant = nullptr;
  for (detail::slot* each = bucket.load(); each != nullptr; each = each->next) {
    if (each->tag == tag && each->signature == signature && each->name == name) return;
    if (each->tag == 0) vacant = each;
  }
  if (vacant == nullptr) {
    vacant = new detail::slot;
    vacant->next = bucket.load();
    bucket.store(vacant, std::memory_order_release);
  }
  vacant->name = name;
  vacant->signature = signature;
  vacant->code = code;
  owner->second.slots.push_back(vacant);
  vacant->tag.store(tag, std::memory_order_release);
}

void forget_bundle(std::uint64_t bundle_id) noexcept {
  retire_if([&](const registered& each) { return each.bundle_id == bundle_id; });
}

void forget_everything() noexcept {
  if (system::driver::is_forked()) return;
  retire_if([](const registered&) { return true; });
  for (std::atomic<detail::slot*>& bucket : detail::slot_buckets) {
    for (detail::slot* each = bucket.exchange(nullptr); each != nullptr;) {
      delete std::exchange(each, each->next);
    }
  }
  context::forget_all();
  system::driver::forget();
}

}  // namespace load
}  // namespace cudacompat
