#include <cudacompat/detail/hash.hpp>

#include <atomic>

#include "common/checksum.hpp"
#include "common/immortal.hpp"
#include "common/text.hpp"
#include "select/settings.hpp"
#include "source/compiler_options.hpp"

namespace cudacompat {
namespace {

using detail::options_access;
using detail::settings;

/// 0 for the defaults. The device is not part of it, since the context already tells devices apart.
std::uint64_t key_of(const settings& given) {
  const auto identity = [](const settings& of) {
    return cat(join(of.definitions, "\n"), '\0', join(of.nvrtc_paths, "\n"), '\0', of.is_private,
               of.forbids_jit, of.prefers_source, of.veto_identity, ' ', of.self_test_identity);
  };
  return checksum(identity(given)) ^ checksum(identity({}));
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

const settings& options_access::settings_of(const options& given) noexcept {
  return given.settings_ ? *given.settings_ : immortal<const settings>();
}

options options_access::with(const options& given, settings changed) {
  options made = given;
  made.key_ = key_of(changed);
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
    to.definitions = format::last_of_each(to.definitions);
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
                           std::uintptr_t identity) const {
  return changed(*this, [&](settings& to) {
    to.veto = [earlier = std::move(to.veto),
               added = std::move(forbids)](const candidate& candidate) {
      return (earlier && earlier(candidate)) || added(candidate);
    };
    to.veto_identity =
        detail::mix(to.veto_identity, identity != 0 ? identity : detail::unique_identity());
  });
}

options options::with_self_test(detail::callback<bool, const cudacompat::module&> passes,
                                std::uintptr_t identity) const {
  return changed(*this, [&](settings& to) {
    to.self_test = [earlier = std::move(to.self_test),
                    added = std::move(passes)](const cudacompat::module& trial) {
      return (!earlier || earlier(trial)) && added(trial);
    };
    to.self_test_identity =
        detail::mix(to.self_test_identity, identity != 0 ? identity : detail::unique_identity());
  });
}

}  // namespace cudacompat
