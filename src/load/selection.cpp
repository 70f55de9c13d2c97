#include "load/selection.hpp"

#include <cudacompat/module.hpp>
#include <cudacompat/plan.hpp>

#include "common/stopwatch.hpp"
#include "format/names.hpp"
#include "format/parameters.hpp"
#include "load/claims.hpp"
#include "load/log.hpp"
#include "load/remedy.hpp"
#include "load/source_route.hpp"

namespace cudacompat::load {
namespace {

/// The same for a result of NVRTC whether it is cached or still to be made.
std::string identity_of(const candidate& way) {
  return cat(way.route == route::source ? "source" : cat(way.variant), ' ', target_name(way.code),
             ' ', way.code.toolkit);
}

bool is_same_attempt(const candidate& a, const candidate& b) {
  return a.variant == b.variant && a.code.kind == b.code.kind && a.code.target == b.code.target &&
         a.nvrtc == b.nvrtc;
}

class selection {
 public:
  selection(const held_instance& held, const order& ordered, const options& how)
      : held_(held),
        in_(*held.in),
        order_(ordered),
        how_(how),
        wanted_(*in_.bundle, ordered.kernel, detail::options_access::settings_of(how)),
        say_(wanted_.settings, in_.bundle->label()),
        source_(in_, wanted_, ordered.watcher) {}

  detail::code_ref run() {
    if (auto loaded = find_among_loaded()) return *loaded;

    log_->machine = describe_machine(in_.home->cuda.version(), in_.home->gpu);
    log_->bundle = in_.bundle->label();
    log_->kernel = wanted_.name.value_or("");
    variants_ = wanted_.variants();
    wishes_ = wanted_.wishes();
    wishes_.pinned = in_.pinned();
    if (wishes_.pinned.sm != 0) {  // The target is settled, so serving all kernels counts no more.
      for (variant& each : variants_) {
        each.has_all = true;
        each.isa_for_all = {};
      }
    }

    // Each step costs more to look at, so it is taken only if nothing surely better has worked.
    if (wanted_.has_source() && wishes_.allow_source) {
      if (auto ahead = wishes_.prefer_source ? std::nullopt : try_plan(false)) return *ahead;
      source_.add_cached(variants_);
      if (auto cached = try_plan(false)) return *cached;
      log_->machine.nvrtc = in_.sources->compilers(wanted_.settings.nvrtc_paths);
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
    for (program* from : in_.programs_in_use()) {
      const std::optional<format::entry_record> entry = find_entry(*from, wanted_);
      const auto part = entry ? in_.committed(*from, entry->part) : std::nullopt;
      if (!part) continue;
      check_signature(*from, *entry);
      try {
        return in_.record({part->log, std::string(*wanted_.name), from->unit_of(entry->part)},
                          part->claim.loaded->function(from->reader().text(entry->symbol).data()));
      } catch (const refusal&) {  // The plan will meet it again, and record it.
      }
    }
    return std::nullopt;
  }

  void check_signature(const program& from, const format::entry_record& entry) const {
    format::check_parameters(*wanted_.name, from.reader().text(entry.parameters), order_.claimed);
  }

  std::optional<detail::code_ref> try_plan(bool knows_everything) {
    std::vector<candidate> ways = plan(variants_, log_->machine, wishes_);
    wanted_.annotate(ways);
    for (candidate& way : ways) {
      for (const candidate& earlier : log_->candidates) {
        if (earlier.outcome != outcome::not_tried && is_same_attempt(earlier, way)) way = earlier;
      }
    }
    log_->candidates = std::move(ways);

    for (candidate& way : log_->candidates) {
      if (way.verdict.runs == answer::no) break;
      const bool is_unbeatable = way.verdict.runs == answer::yes && way.serves_all &&
                                 (way.cached || !wishes_.prefer_source);
      if (!knows_everything && !is_unbeatable) break;
      if (way.outcome != outcome::not_tried) continue;
      if (auto loaded = try_candidate(way)) return loaded;
      say_([&] { return cat(way, " is not used: ", explain(way, log_->machine)); });
    }
    return std::nullopt;
  }

  std::optional<detail::code_ref> try_candidate(candidate& way) {
    const stopwatch attempt;
    try {
      std::vector<part_claim> claims = claims_of(way);
      const architecture target = compiled_for(way.code);
      in_.check_fit(claims, target);
      if (way.code.kind == code_kind::ptx) {
        say_([&] { return cat("the driver compiles ", way, ", unless it has it cached"); });
      }
      load_claims(claims, *in_.home, order_.watcher);
      if (order_.watcher != nullptr) order_.watcher->check();
      if (!passes_self_test(way)) {
        way.outcome = outcome::failed_self_test;
        way.milliseconds = attempt.milliseconds();
        return std::nullopt;
      }
      return finish(way, claims, attempt);
    } catch (const refusal& refused) {
      if (refused.code == errc::invalid_image && way.route == route::source) source_.discard(way);
      if (!first_refusal_ && !way.cached) first_refusal_ = refused;
      way.outcome = outcome::refused;
      way.driver_status = refused.driver_status;
      way.detail = refused.detail;
      way.milliseconds = attempt.milliseconds();
      return std::nullopt;
    }
  }

  std::vector<part_claim> claims_of(const candidate& way) {
    std::vector<code_location> locations;
    if (way.route == route::source) {
      if (!way.cached) say_([&] { return cat("compiling ", way); });
      locations = source_.locations_of(way);
    } else {
      locations.push_back({in_.bundle, static_cast<std::uint32_t>(way.variant),
                           way.restamped ? way.code.isa : ptx_version{}});
    }
    std::vector<part_claim> claims;
    for (const code_location& location : locations) {
      program& from = in_.program_at(location);
      if (!wanted_.name) {
        claim_everything(from, claims);
      } else if (const std::optional<format::entry_record> entry = find_entry(from, wanted_)) {
        check_signature(from, *entry);
        claims.push_back({&from, entry->part, {entry->symbol}});
      } else if (wanted_.kernel) {
        throw refusal{cat("compiled so, the source has no kernel ", in_quotes(*wanted_.name)), 0,
                      errc::kernel_not_found};
      } else {
        from.reader().no_such_kernel(*wanted_.name);
      }
    }
    return claims;
  }

  bool passes_self_test(const candidate& way) {
    if (!wanted_.settings.self_test) return true;
    const std::string identity = identity_of(way);
    if (const std::optional<bool> known = in_.self_test_result(identity)) return *known;

    detail::settings only_this = wanted_.settings;
    only_this.self_test = nullptr;
    only_this.log = nullptr;
    only_this.veto = [identity](const candidate& other) { return identity_of(other) != identity; };
    const options trial = detail::options_access::with(how_, std::move(only_this));
    const bool passed = wanted_.settings.self_test(
        cudacompat::module(select_in(trial_instance(held_, trial), {order_.kernel}, trial)));
    // A test that broke the context says nothing about the next candidate, and a lost one is ours.
    context::require_current(in_.home->id);
    in_.note_self_test(identity, passed);
    return passed;
  }

  detail::code_ref finish(candidate& way, const std::vector<part_claim>& claims,
                          const stopwatch& attempt) {
    selection_record made{log_, log_->kernel, std::nullopt};
    void* function = nullptr;
    if (wanted_.name) {
      const part_claim& only = claims.front();
      function = only.loaded->function(only.from->reader().text(only.kernels.front()).data());
      made.unit = only.from->unit_of(only.part);
    }
    // The report is final before the commit lets other threads read it.
    way.outcome = outcome::chosen;
    way.milliseconds = attempt.milliseconds();
    log_->milliseconds = whole_.milliseconds();
    in_.commit(claims, compiled_for(way.code), log_);
    say_([&] { return cat("using ", way); });
    return in_.record(std::move(made), function);
  }

  const stopwatch whole_;
  const held_instance& held_;
  instance& in_;
  const order& order_;
  const options& how_;
  const request wanted_;
  const logger say_;
  source_route source_;
  std::vector<variant> variants_;
  preferences wishes_;
  const std::shared_ptr<report> log_ = std::make_shared<report>();
  std::optional<refusal> first_refusal_;
};

}  // namespace

detail::handle select_in(const held_instance& module, const order& wanted, const options& how) {
  const std::string_view name = wanted.kernel.value_or("");
  const std::uint64_t signature = wanted.kernel ? wanted.claimed.hash : detail::whole_module;
  // The hot path cannot hit on a thread that had no context until now.
  if (const detail::code_ref* known = detail::find_slot(module.in->family, name, signature)) {
    return {*known, module.owner};
  }
  const detail::code_ref code = selection(module, wanted, how).run();
  publish(name, signature, code);
  return {code, module.owner};
}

result<detail::handle> select_now(const bundle& code, const order& wanted,
                                  const options& how) noexcept {
  result<detail::handle> selected =
      guarded([&] { return select_in(instance_for(code, how), wanted, how); });
  if (!selected) log_failure(how, selected.error());
  return selected;
}

}  // namespace cudacompat::load
