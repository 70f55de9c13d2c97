#include <cudacompat/global.hpp>

#include <set>

#include "format/names/names.hpp"
#include "format/names/normal_form.hpp"
#include "module/join.hpp"
#include "select/registry.hpp"

// From a variable's name to its address.
namespace cudacompat::detail {
namespace {

using load::module_state;
using load::variable_key;
using load::variant_loader;

/// The one variable that `name` means. An exact name beats one without its scope, and the source
/// that asks beats the others.
variable_key look_up(const std::vector<variant_loader*>& loaders, std::string_view name,
                     std::optional<std::uint32_t> own_unit) {
  const std::string wanted = format::normal_form(format::readable_name(name));
  std::vector<std::string_view> known;
  std::set<variable_key> best;
  int best_score = 1;
  for (variant_loader* loader : loaders) {
    for (const auto& [key, definition] : loader->definitions()) {
      if (definition.record.space == format::memory_space::literal) continue;
      const std::string_view own =
          known.emplace_back(loader->reader().text(definition.record.name));
      const int likeness = format::key_form(own) == format::key_form(wanted) ? 2
                           : format::base_name(own) == wanted                ? 1
                                                                             : 0;
      const int score = likeness == 0 ? 0 : likeness * 2 + (own_unit == key.first ? 1 : 0);
      if (score > best_score) best.clear();
      if (score >= best_score) best.insert(key);
      best_score = std::max(best_score, score);
    }
  }
  if (best.empty()) {
    fail(errc::variable_not_found, "The code has no variable ", in_quotes(name),
         format::suggest(name, known), ".");
  }
  std::set<std::string> names;
  for (const variable_key& each : best) names.insert(in_quotes(each.second));
  if (names.size() > 1) {
    fail(errc::ambiguous_name, in_quotes(name), " names several variables: ", join(names, ", "),
         ".");
  }
  if (best.size() > 1) {
    fail(errc::ambiguous_name, "Several sources have a variable ", in_quotes(name),
         "; ask a kernel of the source that you mean for it.");
  }
  return *best.begin();
}

/// Loads the part that defines it. Where format 1 has copies it loads them all, so that every write
/// reaches each. A part that is refused here is refused to its kernels too.
void load_variable(module_state& module, const variable_key& key, const code_ref& asker) {
  const auto origin = [&] {
    return module.with_variables([&](const auto& table) { return table.origin_of(key); });
  };
  for (variant_loader* loader : module.loaders_in_use()) {
    const auto approve = [&] { return module.report_of(*loader); };

    const auto defined = loader->definitions().find(key);
    if (defined == loader->definitions().end() || (origin() != nullptr && origin() != loader))
      continue;
    for (const std::uint32_t part : defined->second.parts) {
      try {
        std::vector<load::needed_part> parts = {{loader, part}};
        load::join_module(module, parts, asker.target, nullptr, approve);
      } catch (const load::refusal&) {
      }
    }
  }
  if (origin() == nullptr) {
    fail(errc::no_compatible_code, "The code that holds variable ", in_quotes(key.second),
         " cannot be loaded here; select a kernel that uses it to learn why.");
  }
}

}  // namespace

result<variable_ref> find_variable(const handle& in, std::string_view name,
                                   std::size_t element_size) noexcept {
  return guarded([&] {
    const std::shared_ptr<module_state> module = load::current_module(in).state;
    const std::optional<std::uint32_t> own_unit = module->selection(in.code.selection).unit;
    const std::vector<variant_loader*> loaders = module->loaders_in_use();
    variable_ref found{in, nullptr};
    found.place = module->found_variables.get({std::string(name), own_unit, loaders.size()}, [&] {
      const variable_key key = look_up(loaders, name, own_unit);
      load_variable(*module, key, in.code);
      return std::make_shared<const variable_place>(
          module->with_variables([&](const auto& table) { return table.place_of(key); }));
    });
    if (found.place->bytes % element_size != 0) {
      fail(errc::signature_mismatch, "Variable ", in_quotes(name), " has ", found.place->bytes,
           " bytes, which is no whole number of the ", element_size,
           "-byte type given to global().");
    }
    found.in.code.managed_context =
        module->with_variables([](const auto& table) { return table.managed_context(); });
    return found;
  });
}

}  // namespace cudacompat::detail
