#include <cudacompat/detail/hash.hpp>

#include <atomic>

#include "common/checksum.hpp"
#include "common/immortal.hpp"
#include "common/text.hpp"
#include "select/settings.hpp"
#include "select/slots.hpp"
#include "source/compiler_options.hpp"

namespace cudacompat {
namespace {

using detail::options_access;
using detail::settings;

void note_callback(settings& to, detail::callable_kind kind) {
  to.callback_kinds = detail::mix(to.callback_kinds, kind.identity);
  if (kind.has_state || to.stateful) to.stateful = std::make_shared<detail::stateful_callbacks>();
}

template <class Change>
options changed(const options& given, const Change& change) {
  settings copy = options_access::settings_of(given);
  change(copy);
  return options_access::with(given, std::move(copy));
}

}  // namespace

std::uint64_t detail::unique_identity() {
  static std::atomic<std::uint64_t> count{0};
  return mix(reinterpret_cast<std::uintptr_t>(&count), ++count);
}

detail::stateful_callbacks::~stateful_callbacks() { load::forget_callbacks(identity); }

std::uint64_t settings::key() const {
  const auto identity = [](const settings& of) {
    return cat(join(of.definitions, "\n"), '\0', join(of.nvrtc_paths, "\n"), '\0', of.is_private,
               of.forbids_jit, of.prefers_source, of.callback_kinds);
  };
  return checksum(identity(*this)) ^ checksum(identity({}));
}

const settings& options_access::settings_of(const options& given) noexcept {
  return given.settings_ ? *given.settings_ : immortal<const settings>();
}

options options_access::with(const options& given, settings changed) {
  options made = given;
  made.key_ = changed.key() ^ (changed.stateful ? changed.stateful->identity : 0);
  made.settings_ = std::make_shared<const settings>(std::move(changed));
  return made;
}

options options::device(int ordinal) const {
  options made = *this;
  made.device_ = ordinal;
  return made;
}

options options::define(std::string_view name, std::string_view value) const {
  return changed(*this, [&](settings& to) {
    to.definitions.push_back(cat(name, '=', value));
    to.definitions = load::last_of_each(to.definitions);
  });
}

options options::private_instance() const {
  return changed(*this, [](settings& to) { to.is_private = true; });
}

options options::forbid_jit() const {
  return changed(*this, [](settings& to) { to.forbids_jit = true; });
}

options options::prefer_source() const {
  return changed(*this, [](settings& to) { to.prefers_source = true; });
}

options options::nvrtc(std::string_view path) const {
  return changed(*this, [&](settings& to) { to.nvrtc_paths.emplace_back(path); });
}

options options::log(detail::callback<void, std::string_view> sink) const {
  return changed(*this, [&](settings& to) { to.log = std::move(sink); });
}

options options::with_veto(detail::callback<bool, const candidate&> forbids,
                           detail::callable_kind kind) const {
  if (!forbids) return *this;
  return changed(*this, [&](settings& to) {
    to.veto = [earlier = std::move(to.veto),
               added = std::move(forbids)](const candidate& candidate) {
      return (earlier && earlier(candidate)) || added(candidate);
    };
    note_callback(to, kind);
  });
}

options options::with_self_test(detail::callback<bool, const cudacompat::module&> passes,
                                detail::callable_kind kind) const {
  if (!passes) return *this;
  return changed(*this, [&](settings& to) {
    to.self_test = [earlier = std::move(to.self_test),
                    added = std::move(passes)](const cudacompat::module& trial) {
      return (!earlier || earlier(trial)) && added(trial);
    };
    note_callback(to, kind);
  });
}

}  // namespace cudacompat
