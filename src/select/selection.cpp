#include "select/selection.hpp"

#include <cudacompat/module.hpp>
#include <cudacompat/plan.hpp>

#include "common/stopwatch.hpp"
#include "format/image/parameters.hpp"
#include "format/names/names.hpp"
#include "select/log.hpp"
#include "select/needed_parts.hpp"
#include "select/remedy.hpp"
#include "select/source_route.hpp"

namespace cudacompat::load {
namespace {

/// The same for a result of NVRTC whether it is cached or still to be made.
std::string identity_of(const candidate& candidate) {
  return cat(candidate.route == route::source ? "source" : cat(candidate.variant), ' ',
             target_name(candidate.code), ' ', candidate.code.toolkit);
}

bool is_same_attempt(const candidate& a, const candidate& b) {
  return a.variant == b.variant && a.code.kind == b.code.kind && a.code.target == b.code.target &&
         a.nvrtc == b.nvrtc;
}

class selection {
 public:
  selection(const held_module& held, const order& ordered, const options& options)
      : held_(held),
        module_(*held.in),
        order_(ordered),
        options_(options),
        wanted_(*module_.bundle, ordered.kernel, detail::options_access::settings_of(options)),
        say_(wanted_.settings, module_.bundle->label()),
        source_(module_, wanted_, ordered.watcher) {}

  detail::code_ref run() {
    if (auto loaded = find_among_loaded()) return *loaded;

    log_->machine = describe_machine(module_.context->cuda.version(), module_.context->gpu);
    log_->bundle = module_.bundle->label();
    log_->kernel = wanted_.name.value_or("");
    variants_ = wanted_.variants();
    preferences_ = wanted_.preferences();
    preferences_.pinned = module_.pinned();
    if (preferences_.pinned.sm !=
        0) {  // The target is settled, so serving all kernels counts no more.
      for (variant& each : variants_) {
        each.has_all = true;
        each.isa_for_all = {};
      }
    }

    // Each step costs more to look at, so it is taken only if nothing surely better has worked.
    if (wanted_.has_source() && preferences_.allow_source) {
      if (auto ahead = preferences_.prefer_source ? std::nullopt : try_plan(false)) return *ahead;
      source_.add_cached(variants_);
      if (auto cached = try_plan(false)) return *cached;
      log_->machine.nvrtc = module_.sources->compilers(wanted_.settings.nvrtc_paths);
    }
    if (auto any = try_plan(true)) return *any;

    log_->milliseconds = whole_.milliseconds();
    name_gpu(log_->machine.gpu);
    throw failure{no_code_error(wanted_, *log_, first_refusal_)};
  }

 private:
  /// A kernel whose part is in the module already needs no decision.
  std::optional<detail::code_ref> find_among_loaded() {
    if (!wanted_.name) return std::nullopt;
    for (variant_loader* from : module_.loaders_in_use()) {
      const std::optional<format::entry_record> entry = find_entry(*from, wanted_);
      const auto part = entry ? module_.committed(*from, entry->part) : std::nullopt;
      if (!part) continue;
      check_signature(*from, *entry);
      try {
        return module_.record(
            {part->log, std::string(*wanted_.name), from->unit_of(entry->part)},
            part->needed.loaded->function(from->reader().text(entry->symbol).data()));
      } catch (const refusal&) {  // The plan will meet it again, and record it.
      }
    }
    return std::nullopt;
  }

  void check_signature(const variant_loader& from, const format::entry_record& entry) const {
    format::check_parameters(*wanted_.name, from.reader().text(entry.parameters), order_.claimed);
  }

  std::optional<detail::code_ref> try_plan(bool knows_everything) {
    std::vector<candidate> candidates = plan(variants_, log_->machine, preferences_);
    wanted_.annotate(candidates);
    for (candidate& candidate : candidates) {
      for (const auto& earlier : log_->candidates) {
        if (earlier.outcome != outcome::not_tried && is_same_attempt(earlier, candidate))
          candidate = earlier;
      }
    }
    log_->candidates = std::move(candidates);

    for (candidate& candidate : log_->candidates) {
      if (candidate.verdict.runs == answer::no) break;
      const bool is_unbeatable = candidate.verdict.runs == answer::yes && candidate.serves_all &&
                                 (candidate.cached || !preferences_.prefer_source);
      if (!knows_everything && !is_unbeatable) break;
      if (candidate.outcome != outcome::not_tried) continue;
      if (auto loaded = try_candidate(candidate)) return loaded;
      say_([&] { return cat(candidate, " is not used: ", explain(candidate, log_->machine)); });
    }
    return std::nullopt;
  }

  std::optional<detail::code_ref> try_candidate(candidate& candidate) {
    const stopwatch attempt;
    try {
      std::vector<needed_part> parts = parts_of(candidate);
      const architecture target = compiled_for(candidate.code);
      module_.check_fit(parts, target);
      if (candidate.code.kind == code_kind::ptx) {
        say_([&] { return cat("the driver compiles ", candidate, ", unless it has it cached"); });
      }
      load_parts(parts, *module_.context, order_.watcher);
      if (order_.watcher != nullptr) order_.watcher->check();
      if (!passes_self_test(candidate)) {
        candidate.outcome = outcome::failed_self_test;
        candidate.milliseconds = attempt.milliseconds();
        return std::nullopt;
      }
      return finish(candidate, parts, attempt);
    } catch (const refusal& refused) {
      if (refused.code == errc::invalid_image && candidate.route == route::source)
        source_.discard(candidate);
      if (!first_refusal_ && !candidate.cached) first_refusal_ = refused;
      candidate.outcome = outcome::refused;
      candidate.driver_status = refused.driver_status;
      candidate.detail = refused.detail;
      candidate.milliseconds = attempt.milliseconds();
      return std::nullopt;
    }
  }

  std::vector<needed_part> parts_of(const candidate& candidate) {
    std::vector<code_location> locations;
    if (candidate.route == route::source) {
      if (!candidate.cached) say_([&] { return cat("compiling ", candidate); });
      locations = source_.locations_of(candidate);
    } else {
      locations.push_back({module_.bundle, static_cast<std::uint32_t>(candidate.variant),
                           candidate.restamped ? candidate.code.isa : ptx_version{}});
    }
    std::vector<needed_part> parts;
    for (const code_location& location : locations) {
      variant_loader& from = module_.loader_at(location);
      if (!wanted_.name) {
        need_every_part(from, parts);
      } else if (const std::optional<format::entry_record> entry = find_entry(from, wanted_)) {
        check_signature(from, *entry);
        parts.push_back({&from, entry->part, {entry->symbol}});
      } else if (wanted_.kernel) {
        throw refusal{cat("compiled so, the source has no kernel ", in_quotes(*wanted_.name)), 0,
                      errc::kernel_not_found};
      } else {
        from.reader().no_such_kernel(*wanted_.name);
      }
    }
    return parts;
  }

  bool passes_self_test(const candidate& candidate) {
    if (!wanted_.settings.self_test) return true;
    const std::string identity = identity_of(candidate);
    if (const std::optional<bool> known = module_.self_test_result(identity)) return *known;

    detail::settings only_this = wanted_.settings;
    only_this.self_test = nullptr;
    only_this.log = nullptr;
    only_this.veto = [identity](const auto& other) { return identity_of(other) != identity; };
    const options trial = detail::options_access::with(options_, std::move(only_this));
    const bool passed = wanted_.settings.self_test(
        cudacompat::module(select_in(trial_module(held_, trial), {order_.kernel}, trial)));
    // A test that broke the context says nothing about the next candidate, and a lost one is ours.
    context::require_current(module_.context->id);
    module_.note_self_test(identity, passed);
    return passed;
  }

  detail::code_ref finish(candidate& candidate, const std::vector<needed_part>& parts,
                          const stopwatch& attempt) {
    selection_record made{log_, log_->kernel, std::nullopt};
    void* function = nullptr;
    if (wanted_.name) {
      const needed_part& only = parts.front();
      function = only.loaded->function(only.from->reader().text(only.kernels.front()).data());
      made.unit = only.from->unit_of(only.part);
    }
    // The report is final before the commit lets other threads read it.
    candidate.outcome = outcome::chosen;
    candidate.milliseconds = attempt.milliseconds();
    log_->milliseconds = whole_.milliseconds();
    module_.commit(parts, compiled_for(candidate.code), log_);
    say_([&] { return cat("using ", candidate); });
    return module_.record(std::move(made), function);
  }

  const stopwatch whole_;
  const held_module& held_;
  module_state& module_;
  const order& order_;
  const options& options_;
  const request wanted_;
  const logger say_;
  source_route source_;
  std::vector<variant> variants_;
  preferences preferences_;
  const std::shared_ptr<report> log_ = std::make_shared<report>();
  std::optional<refusal> first_refusal_;
};

}  // namespace

detail::handle select_in(const held_module& module, const order& wanted, const options& options) {
  const std::string_view name = wanted.kernel.value_or("");
  const std::uint64_t signature = wanted.kernel ? wanted.claimed.hash : detail::whole_module;
  // The hot path cannot hit on a thread that had no context until now.
  if (const detail::code_ref* known = detail::find_slot(module.in->module_key, name, signature)) {
    return {*known, module.owner};
  }
  const detail::code_ref code = selection(module, wanted, options).run();
  publish(name, signature, code);
  return {code, module.owner};
}

result<detail::handle> select_now(const bundle& code, const order& wanted,
                                  const options& options) noexcept {
  result<detail::handle> selected =
      guarded([&] { return select_in(module_for(code, options), wanted, options); });
  if (!selected) log_failure(options, selected.error());
  return selected;
}

}  // namespace cudacompat::load
