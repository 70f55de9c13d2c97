#include "fatbin/fatbin_module.hpp"

#include <list>
#include <optional>

#include "common/spelling.hpp"
#include "fatbin/opened_fatbin.hpp"
#include "fatbin/relocatable_code.hpp"
#include "format/bundle/storage.hpp"
#include "format/bundle/writer.hpp"
#include "format/names/names.hpp"
#include "module/device_link.hpp"
#include "report/diagnosis.hpp"
#include "select/environment.hpp"
#include "select/log.hpp"

namespace cudacompat::load {
namespace {

namespace status = system::status;

/// Its first line, as a clause.
std::string gist_of(std::string_view log) {
  const std::vector<std::string_view> lines = split(log, "\n");
  std::string_view gist = lines.empty() ? log : trim(lines.front());
  if (gist.ends_with(".")) gist.remove_suffix(1);
  return printable(gist);
}

}  // namespace

/// What all contexts share.
struct fatbin_module::contents {
  contents(const void* code, const std::vector<const void*>& inputs) : linked(code) {
    for (const void* each : inputs) relocatable.emplace_back(each);
  }

  const fatbin_policy policy = fatbin_policy::from_environment();
  opened_fatbin linked;
  std::list<opened_fatbin> relocatable;
  memo<int, shared_code> linked_by_gpu;
  const std::shared_ptr<shared_module> shared = std::make_shared<shared_module>(nullptr, nullptr);
};

/// The way through the plan in one context.
class fatbin_module::choice {
 public:
  choice(contents& code, std::shared_ptr<const context> in, bool has_managed_variables)
      : where(std::move(in)),
        code_(code),
        has_managed_variables_(has_managed_variables),
        plan_(
            code.linked.plan_on(describe_machine(where->cuda.version(), where->gpu), code.policy)) {
    for (const candidate& each : plan_.candidates) {
      if (each.verdict.runs != answer::no) attempts_.push_back({each});
    }
    if (attempts_.empty()) why_not_ = plan_;
    plan_link();
  }

  found_kernel kernel(const char* symbol) {
    const auto part =
        with_image(symbol, [&](loaded_image& image) { return image.part_with_kernel(symbol); });
    const attempt& used = *chosen_;
    try {
      if (const auto blamed = used.left_out.find(symbol); blamed != used.left_out.end())
        throw refusal{blamed->second, status::unsupported_ptx_version};
      if (part)
        return {part->function(symbol), compiled_for(used.planned.code), part->its_library()};
    } catch (const refusal& refused) {
      if (refused.driver_status != status::not_found) fail_refused(symbol, used, refused);
    }
    fail_missing(symbol, errc::kernel_not_found);
  }

  system::device_address variable(const char* symbol) {
    const system::device_address address =
        with_image(symbol, [&](loaded_image& image) { return image.address_of(symbol); });
    if (address == 0) fail_missing(symbol, errc::variable_not_found);
    return address;
  }

  const std::shared_ptr<const context> where;

 private:
  struct link_input {
    const format::fatbin_entry* entry;
    candidate planned;
  };
  struct attempt {
    candidate planned;
    std::vector<link_input> to_link = {};
    std::unique_ptr<loaded_image> image = {};
    format::blamed_code left_out = {};
    std::optional<refusal> refused = {};  ///< Of the whole image.
  };

  /// An input with no code that can work is left out, as the device runtime must be on an old
  /// driver. Only the kernels that need it fail.
  void plan_link() {
    attempt linking;
    for (opened_fatbin& input : code_.relocatable) {
      fatbin_plan plan = input.plan_on(plan_.host, code_.policy);
      if (const candidate* best = plan.best()) {
        if (linking.to_link.empty() || best->restamped) linking.planned = *best;
        linking.to_link.push_back({&input.entries[best->variant], *best});
      } else if (!unlinked_) {
        unlinked_ = std::move(plan);
      }
    }
    if (!linking.to_link.empty()) {
      attempts_.push_back(std::move(linking));
    } else if (unlinked_) {
      why_not_ = unlinked_;
    }
  }

  /// The first use that succeeds settles the image.
  template <class Use>
  std::invoke_result_t<Use, loaded_image&> with_image(const char* symbol, const Use& use) {
    std::unique_lock lock(mutex_);
    if (chosen_ != nullptr) {
      lock.unlock();
      try {
        return use(*chosen_->image);
      } catch (const refusal& refused) {
        fail_refused(symbol, *chosen_, refused);
      }
    }
    const logger say(detail::options_access::settings_of({}), "");
    const auto subject = [&] { return cat(format::readable_name(symbol), ": "); };
    std::optional<refusal> last;
    for (attempt& each : attempts_) {
      try {
        auto found = use(image_of(each));
        chosen_ = &each;
        say([&] {
          return cat(subject(), each.to_link.empty() ? "using " : "linked ", each.planned);
        });
        return found;
      } catch (const refusal& refused) {
        last = refused;
        say([&] { return cat(subject(), each.planned, " is not used: ", refused.detail); });
      }
    }
    if (last) fail_refused(symbol, attempts_.back(), *last);
    fail_unplanned(*why_not_);
  }

  loaded_image& image_of(attempt& tried) {
    if (tried.refused) throw refusal(*tried.refused);
    try {
      if (!tried.image) tried.image = open(tried);
      return *tried.image;
    } catch (const refusal& refused) {
      tried.refused = refused;
    } catch (const failure& cause) {
      if (cause.error.code() != errc::invalid_image) throw;
      tried.refused = {cause.error.message(), status::invalid_image, errc::invalid_image};
    }
    throw refusal(*tried.refused);
  }

  std::unique_ptr<loaded_image> open(attempt& tried) {
    const candidate& planned = tried.planned;
    if (!tried.to_link.empty()) {
      const shared_code linked =
          code_.linked_by_gpu.get(where->gpu.sm, [&] { return link(tried); });
      tried.left_out = linked->left_out;
      return open_cubin(*linked, cat("linked ", where->gpu.sm));
    }
    if (planned.route == route::cubin) {
      // The plan has read only the cubin that it picked.
      if (compiled_for(code_.linked.describe(planned.variant)) != compiled_for(planned.code))
        throw refusal{"it was compiled for another target", status::no_binary_for_gpu};
      return open_cubin(*code_.linked.cubin(planned.variant), cat(planned.variant));
    }
    split_entry& parts = code_.linked.parts(planned.variant);
    return load_by_parts(where, code_.shared,
                         {parts.reader(), 0, planned.restamped ? planned.code.isa : ptx_version{}},
                         &parts);
  }

  shared_code link(const attempt& tried) const {
    std::vector<part_code> inputs;
    inputs.reserve(tried.to_link.size());
    for (const link_input& each : tried.to_link)
      inputs.push_back(relocatable_code(*each.entry, each.planned));
    const auto linked = std::make_shared<part_code>(link_device_code(*where, std::move(inputs)));
    linked->in_place = linked->bytes;
    return linked;
  }

  std::unique_ptr<loaded_image> open_cubin(const part_code& cubin, const std::string& key) {
    // A module's table of variables is what keeps one copy of these for all contexts.
    if (has_managed_variables_) {
      const std::string bundle = format::write_bundle_of_symbols(
          format::build_from_cubin(std::string(cubin.in_place), format::artefacts::kept), "");
      return load_by_parts(where, code_.shared, {format::reader_owning(bundle)}, nullptr);
    }
    const system::driver& cuda = where->cuda;
    return load_whole(
        where, cubin,
        library::is_lazy_in(cuda) ? code_.shared->managed.library_of(cuda, key, cubin) : nullptr);
  }

  machine named_host() const {
    machine host = plan_.host;
    name_gpu(host.gpu);
    return host;
  }

  [[noreturn]] void fail_unplanned(fatbin_plan plan) const {
    plan.host = named_host();
    throw failure{error(errc::no_compatible_code, plan.why_nothing_runs().sentence(),
                        plan.driver_status(), {plan.host, {}, {}, plan.candidates, {}})};
  }

  [[noreturn]] void fail_missing(const char* symbol, errc code) const {
    if (unlinked_ && !chosen_->to_link.empty()) fail_unplanned(*unlinked_);
    throw failure{
        error(code,
              cat("The ", chosen_->planned, " has no ", in_quotes(format::readable_name(symbol)),
                  "; build every source for the same architectures."),
              status::not_found)};
  }

  [[noreturn]] void fail_refused(const char* symbol, const attempt& tried,
                                 const refusal& refused) const {
    const machine host = named_host();
    const std::string name = in_quotes(format::readable_name(symbol));
    const std::string words = gist_of(refused.detail);
    detail::explanation why{cat(name, " cannot be loaded on ", gpu_name(host.gpu), " with driver ",
                                driver_name(host.driver), ": ", words),
                            "send this message to the program's vendor"};
    int result = refused.driver_status != 0 ? refused.driver_status : status::invalid_image;
    if (result == status::jit_compiler_not_found) {
      why.remedy = "install the driver's libnvidia-ptxjitcompiler library";
    } else if (refused.code == errc::duplicate_variable) {
      why.remedy = "use one GPU, or update the NVIDIA driver and build the program with PTX";
    } else if (tried.planned.restamped && refused.code != errc::invalid_image) {
      // An old JIT does not know since when a feature exists. The program's own ISA surely has it.
      ptx_version needed = version_after<ptx_version>(refused.detail, "PTX ISA .version ");
      if (!needed.known()) needed = isa_as_built(tried);
      why = {cat(name, " needs a newer driver than ", driver_name(host.driver), ": ", words),
             cat("update the NVIDIA driver to ", first_release_with(needed).branch, " or later")};
      result = status::unsupported_ptx_version;
    }
    throw failure{
        error(refused.code, why.sentence(), result, {host, {}, name, plan_.candidates, {}})};
  }

  ptx_version isa_as_built(const attempt& tried) const {
    ptx_version isa;
    for (const link_input& each : tried.to_link) isa = std::max(isa, each.entry->code.isa);
    return isa.known() ? isa : code_.linked.entries[tried.planned.variant].code.isa;
  }

  contents& code_;
  const bool has_managed_variables_;
  const fatbin_plan plan_;
  std::optional<fatbin_plan> why_not_;   ///< What explains that there is nothing to attempt.
  std::optional<fatbin_plan> unlinked_;  ///< Of the first input that a link must do without.
  std::mutex mutex_;
  std::vector<attempt> attempts_;
  attempt* chosen_ = nullptr;
};

fatbin_module::fatbin_module(const void* code, std::vector<const void*> relocatable)
    : code_(code), relocatable_(std::move(relocatable)) {}

fatbin_module::~fatbin_module() = default;

auto fatbin_module::kernel(const std::shared_ptr<const context>& where, const char* symbol)
    -> found_kernel {
  return choice_in(where)->kernel(symbol);
}

system::device_address fatbin_module::variable(const std::shared_ptr<const context>& where,
                                               const char* symbol) {
  return choice_in(where)->variable(symbol);
}

auto fatbin_module::choice_in(const std::shared_ptr<const context>& where)
    -> std::shared_ptr<choice> {
  const std::lock_guard lock(mutex_);
  if (const auto known = by_context_.find(where->id); known != by_context_.end())
    return known->second;
  return with_subject("The program's GPU code cannot be used", [&] {
    if (!contents_) contents_ = std::make_unique<contents>(code_, relocatable_);
    return by_context_
        .emplace(where->id, std::make_shared<choice>(*contents_, where, has_managed_variables_))
        .first->second;
  });
}

void fatbin_module::forget_dead_contexts() {
  const std::lock_guard lock(mutex_);
  for (auto each = by_context_.begin(); each != by_context_.end();)
    each = each->second->where->is_gone() ? by_context_.erase(each) : std::next(each);
}

}  // namespace cudacompat::load
