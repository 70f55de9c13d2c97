#include "select/selection.hpp"

#include <cudacompat/module.hpp>

#include "common/stopwatch.hpp"
#include "format/bundle/lookup.hpp"
#include "format/image/parameters.hpp"
#include "module/join.hpp"
#include "select/candidate_queue.hpp"
#include "select/environment.hpp"
#include "select/log.hpp"
#include "select/remedy.hpp"
#include "select/slots.hpp"

namespace cudacompat::load {
namespace {

/// The same for a result of NVRTC whether it is cached or still to be made.
std::string identity_of(const candidate& candidate) {
  return cat(candidate.route == route::source ? "source" : cat(candidate.variant), ' ',
             target_name(candidate.code), ' ', candidate.code.toolkit);
}

class selection {
 public:
  selection(const held_module& held, const kernel_query& query, const options& options,
            progress* watcher)
      : held_(held),
        module_(*held.state),
        options_(options),
        watcher_(watcher),
        wanted_(*module_.shared->bundle, query, detail::options_access::settings_of(options)) {}

  detail::code_ref run() {
    if (auto loaded = find_among_loaded()) return *loaded;

    const auto log = std::make_shared<report>();
    log->machine = describe_machine(module_.context->cuda.version(), module_.context->gpu);
    log->bundle = wanted_.bundle.label();
    log->kernel = wanted_.name.value_or("");
    const logger say(wanted_.settings, log->bundle);
    candidate_queue queue(module_, wanted_, source_, *log);
    while (candidate* next = queue.next()) {
      if (auto loaded = try_candidate(*next, log, say)) return *loaded;
      say([&] { return cat(*next, " is not used: ", explain(*next, log->machine)); });
    }
    log->milliseconds = whole_.milliseconds();
    name_gpu(log->machine.gpu);
    throw failure{no_code_error(wanted_, *log, first_refusal_)};
  }

 private:
  /// A kernel whose part is in the module already needs no plan.
  std::optional<detail::code_ref> find_among_loaded() {
    if (!wanted_.name) return std::nullopt;
    for (variant_loader* loader : module_.loaders_in_use()) {
      const std::optional<format::entry_record> entry = wanted_.entry_in(*loader);
      const auto part = entry ? module_.committed(*loader, entry->part) : std::nullopt;
      if (!part) continue;
      check_signature(*loader, *entry);
      try {
        if (wanted_.settings.stateful && !callbacks_accept(*part->log->chosen())) continue;
        return record({loader, entry->part, {entry->symbol}, {}, part->loaded}, part->log);
      } catch (const refusal&) {  // The plan will meet it again, and record it.
      }
    }
    return std::nullopt;
  }

  /// For code that other callbacks of the same kind have let in.
  bool callbacks_accept(const candidate& loaded) {
    return !(wanted_.settings.veto && wanted_.settings.veto(loaded)) && passes_self_test(loaded);
  }

  void check_signature(const variant_loader& loader, const format::entry_record& entry) const {
    format::check_parameters(*wanted_.name, loader.reader().text(entry.parameters),
                             wanted_.claimed);
  }

  std::optional<detail::code_ref> try_candidate(candidate& tried,
                                                const std::shared_ptr<report>& log,
                                                const logger& say) {
    const stopwatch attempt;
    // The report is final before the commit lets other threads read it.
    const auto approve = [&] {
      tried.outcome = passes_self_test(tried) ? outcome::chosen : outcome::failed_self_test;
      tried.milliseconds = attempt.milliseconds();
      log->milliseconds = whole_.milliseconds();
      return tried.outcome == outcome::chosen ? log : nullptr;
    };
    try {
      if (tried.route == route::source && !tried.cached)
        say([&] { return cat("compiling ", tried); });
      std::vector<needed_part> parts = parts_of(tried);
      if (tried.code.kind == code_kind::ptx)
        say([&] { return cat("the driver compiles ", tried, ", unless it has it cached"); });
      if (!join_module(module_, parts, compiled_for(tried.code), watcher_, approve))
        return std::nullopt;
      say([&] { return cat("using ", tried); });
      return record(parts.front(), log);
    } catch (const refusal& refused) {
      if (refused.code == errc::invalid_image && tried.route == route::source)
        source_.discard(tried);
      if (!first_refusal_ && !tried.cached) first_refusal_ = refused;
      tried.outcome = outcome::refused;
      tried.driver_status = refused.driver_status;
      tried.detail = refused.detail;
      tried.milliseconds = attempt.milliseconds();
      return std::nullopt;
    }
  }

  /// Never empty. The part of a wanted kernel is the first.
  std::vector<needed_part> parts_of(const candidate& tried) {
    std::vector<code_location> locations;
    if (tried.route == route::source) {
      locations = source_.locations_of(tried);
    } else {
      locations.push_back({module_.shared->bundle, static_cast<std::uint32_t>(tried.variant),
                           tried.restamped ? tried.code.isa : ptx_version{}});
    }
    std::vector<needed_part> parts;
    for (const code_location& location : locations) {
      variant_loader& loader = module_.loader_at(location);
      if (!wanted_.name) {
        need_every_part(loader, parts);
      } else if (const std::optional<format::entry_record> entry = wanted_.entry_in(loader)) {
        check_signature(loader, *entry);
        parts.push_back({&loader, entry->part, {entry->symbol}});
      } else if (wanted_.kernel) {
        throw refusal{cat("compiled so, the source has no kernel ", in_quotes(*wanted_.name)), 0,
                      errc::kernel_not_found};
      } else {
        format::no_such_kernel(loader.reader(), *wanted_.name);
      }
    }
    if (parts.empty()) throw refusal{"it has no code", 0, errc::invalid_image};
    return parts;
  }

  bool passes_self_test(const candidate& tried) {
    const detail::settings& settings = wanted_.settings;
    if (!settings.self_test) return true;
    const std::string identity = identity_of(tried);
    const auto run_test = [&] {
      detail::settings only_this = settings;
      only_this.self_test = nullptr;
      only_this.log = nullptr;
      only_this.stateful = nullptr;
      only_this.veto = [identity](const candidate& other) {
        return identity_of(other) != identity;
      };
      const options trial = detail::options_access::with(options_, std::move(only_this));
      const kernel_query query{wanted_.name, wanted_.claimed};
      const bool passed = settings.self_test(
          cudacompat::module(select_in(trial_module(held_), query, trial), trial));
      // A test that broke the context says nothing about the next candidate, and a lost one is
      // ours.
      context::require_current(module_.context->id);
      return passed;
    };
    if (!settings.stateful) return module_.self_tests.get(identity, run_test);
    return settings.stateful->self_tests.get(
        cat(identity, ' ', settings.key(), ' ', wanted_.bundle.header().index_checksum, ' ',
            module_.context->gpu.ordinal),
        run_test);
  }

  detail::code_ref record(const needed_part& first, const std::shared_ptr<const report>& log) {
    const variant_loader& loader = *first.loader;
    if (!wanted_.name) return module_.record({log, {}, std::nullopt}, loader, nullptr);
    void* function = first.loaded->function(loader.reader().text(first.kernels.front()).data());
    return module_.record({log, std::string(*wanted_.name), loader.unit_of(first.part)}, loader,
                          function);
  }

  const stopwatch whole_;
  const held_module& held_;
  module_state& module_;
  const options& options_;
  progress* const watcher_;
  const request wanted_;
  source_route source_{module_, wanted_, watcher_};
  std::optional<refusal> first_refusal_;
};

}  // namespace

detail::handle select_in(const held_module& module, const kernel_query& query,
                         const options& options, progress* watcher) {
  const std::string_view name = query.name.value_or("");
  const std::uint64_t signature = query.name ? query.claimed.hash : detail::whole_module;
  // The hot path misses on a thread that had no context until now, and in a green context.
  const std::uint64_t tag = detail::slot_tag(module.slot_key, module.state->context->id);
  const detail::slot* chain = detail::slot_bucket(module.slot_key, name).load();
  if (const detail::code_ref* known = detail::find_in_chain(chain, tag, name, signature)) {
    return {*known, module.owner};
  }
  detail::code_ref code = selection(module, query, options, watcher).run();
  code.slot_key = module.slot_key;
  const detail::settings& settings = detail::options_access::settings_of(options);
  publish(name, signature, code, settings.stateful ? settings.stateful->identity : 0);
  return {code, module.owner};
}

result<detail::handle> select_now(const bundle& code, const kernel_query& query,
                                  const options& options, progress* watcher) noexcept {
  result<detail::handle> selected =
      guarded([&] { return select_in(module_for(code, options), query, options, watcher); });
  if (!selected) log_failure(options, selected.error());
  return selected;
}

}  // namespace cudacompat::load
