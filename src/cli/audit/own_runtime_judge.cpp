#include "cli/audit/own_runtime_judge.hpp"

#include <cudacompat/report.hpp>

#include <algorithm>

#include "cli/audit/alternatives.hpp"
#include "cli/audit/code_problems.hpp"
#include "common/text.hpp"
#include "common/utf8.hpp"
#include "format/host/linked_runtime.hpp"
#include "format/host/nvidia_libraries.hpp"
#include "format/names/names.hpp"
#include "system/driver.hpp"
#include "system/driver_symbols.hpp"

namespace cudacompat::cli {
namespace {

namespace status = system::status;

std::string without_spaces(std::string_view name) { return join(split(name, " "), ""); }

/// As the source spells it: "cudaGraphAddNode" for "cudaGraphAddNode_v2".
std::string_view as_written(std::string_view call) { return call.substr(0, call.find('_', 2)); }

/// Stands for the name of our static library, which serves whatever names no shared one.
constexpr const char* static_library = "";

std::string raise_to(int branch) { return cat("MIN_DRIVER ", branch, ", or "); }

problem no_image(const load::fatbin_plan& plan, const load::linked_fatbin& fatbin) {
  if (plan.target.sm == 0) return nothing_fits(fatbin.images(), plan.host, true);
  const std::string target = to_string(plan.target, "");
  if (first_ptx(plan.target) > release_of(plan.host.driver).ptx) {
    const int branch = first_release_with(first_ptx(plan.target)).branch;
    return {answer::no,
            cat("its code for this GPU is for sm_", target, ", which needs driver ", branch),
            raise_to(branch) + "name its kernels as OPTIONAL",
            {},
            {},
            plan.driver_status()};
  }
  return {
      answer::no,
      cat("its cubin for sm_", target, " needs a newer driver, and it has no PTX for that target"),
      cat("nvcc -gencode arch=compute_", target, ",code=compute_", target,
          " (CMake: CUDA_ARCHITECTURES ", target, ", without -real)"),
      {},
      {},
      plan.driver_status()};
}

}  // namespace

own_runtime_judge::own_runtime_judge(const std::vector<input_file>& inputs, audit_settings settings)
    : settings_(std::move(settings)) {
  for (const input_file& input : inputs) {
    format::own_runtime runtime(input.contents);
    if (!runtime.is_present()) continue;
    const std::string name = input.file_name();
    const bool is_shared = format::is_runtime_library(name);
    const bool is_library = runtime.is_whole && (is_shared || name.contains("cudacompat_runtime"));
    if (is_library) libraries_[is_shared ? name : static_library] = runtime.calls;
    if (is_library) runtime.calls.clear();
    served_.emplace(&input, served_file{std::move(runtime.calls), runtime.is_whole && !is_library});
  }
  for (const input_file& input : inputs) {
    const format::file_contents& file = input.contents;
    const auto shared = std::ranges::find_if(file.libraries, format::is_runtime_library);
    const auto library = libraries_.find(shared != file.libraries.end() ? *shared : static_library);
    if (library == libraries_.end() || serves(input) ||
        (library->first == static_library && format::linked_runtime(file).known()))
      continue;
    served_file& added = served_.emplace(&input, served_file{}).first->second;
    for (const std::string_view name : file.imports) {
      const auto call = std::ranges::find_if(library->second,
                                             [&](const auto& each) { return each.name == name; });
      if (call != library->second.end()) {
        added.calls.push_back(*call);
      } else if (library->first != static_library && !name.starts_with("__") &&
                 format::is_named_like_runtime_call(name)) {
        added.missing_calls.push_back(name);
      }
    }
  }
}

bool own_runtime_judge::needs_nvidias(const input_file& input) const {
  const std::vector<std::string_view>& needed = input.contents.libraries;
  return !serves(input) || std::ranges::any_of(needed, [&](std::string_view each) {
    return format::is_runtime_library(each) && !libraries_.contains(each);
  });
}

bool own_runtime_judge::loads_code(const input_file& input) const {
  const served_file& file = served_.at(&input);
  const auto is_loader = [](std::string_view name) {
    return name.contains("LibraryLoad") || name.contains("ModuleLoad");
  };
  return std::ranges::any_of(input.contents.imports, is_loader) ||
         (!file.hides_its_calls &&
          std::ranges::any_of(file.calls, is_loader, &format::runtime_call::name));
}

bool own_runtime_judge::is_optional(std::string_view name) const {
  const std::string_view spellings[] = {name, format::without_parameters(name),
                                        format::base_name(name)};
  return std::ranges::any_of(settings_.optional, [&](const std::string& pattern) {
    return std::ranges::any_of(spellings, [&](std::string_view each) {
      return matches(without_spaces(pattern), without_spaces(each));
    });
  });
}

void own_runtime_judge::add_unless_optional(problem found, const std::set<std::string>& kernels,
                                            judgement& verdict) {
  std::set<std::string> needed;
  std::ranges::copy_if(kernels, std::inserter(needed, needed.end()), [&](const std::string& each) {
    return settings_.optional.empty() || !is_optional(format::readable_name(each));
  });
  if (needed.empty() && !kernels.empty()) return;
  if (!needed.empty()) found.kernel_lists = {&*kernel_lists_.insert(std::move(needed)).first};
  verdict.add(std::move(found));
}

void own_runtime_judge::judge_calls(const served_file& file, const std::string& name,
                                    const machine& host, judgement& verdict) const {
  for (const std::string_view call : file.missing_calls)
    verdict.add({answer::no, cat("our runtime lacks ", call),
                 "do without it, or keep NVIDIA's runtime", name});
  for (const format::runtime_call& call : file.calls) {
    const cuda_version since = system::first_driver_with(call.entry_point);
    if (host.driver >= since || is_optional(as_written(call.name))) continue;
    if (file.hides_its_calls) {
      return verdict.add(
          {answer::uncertain,
           "it holds every call of the runtime, so which of them it makes cannot be told",
           "link with -Wl,--gc-sections, and without a sanitizer", name});
    }
    verdict.add(
        {answer::no,
         cat(as_written(call.name), " needs driver ", release_of(since).branch),
         raise_to(release_of(since).branch) + "check the call's result and name it as OPTIONAL",
         name,
         {},
         status::needs_newer_driver});
  }
}

void own_runtime_judge::judge_lowered(const entry_list& entries, bool is_complete,
                                      const std::string& name, const machine& host,
                                      judgement& verdict) {
  if (!toolkits_) toolkits_ = open_assemblers(settings_.toolkits);
  lowered_ptx& code = lowered_.try_emplace(entries, entries, is_complete, *toolkits_).first->second;
  const lowered_ptx::lost_kernels* lost = code.lost_under(release_of(host.driver).ptx);
  if (lost == nullptr) {
    return verdict.add({answer::uncertain,
                        "its PTX is newer than the driver, and no ptxas here can tell what it uses",
                        "--toolkit, with the toolkit that built it", name});
  }
  for (const auto& [cause, kernels] : *lost) {
    const auto isa = version_after<ptx_version>(cause, "PTX ISA .version ");
    const int branch = first_release_with(isa.known() ? isa : code.floor_of_all()).branch;
    add_unless_optional({answer::no,
                         cause,
                         raise_to(branch) + "handle the kernel's failure and name it as OPTIONAL",
                         name,
                         {},
                         status::unsupported_ptx_version},
                        kernels, verdict);
  }
}

void own_runtime_judge::judge(const input_file& input,
                              const std::vector<load::linked_fatbin>& fatbins, const machine& host,
                              judgement& verdict) {
  const served_file& file = served_.at(&input);
  const std::string name = input.file_name();
  judge_calls(file, name, host, verdict);
  entry_list to_link;
  bool is_link_lowered = false;
  for (const auto& [fatbin, plan] : load::plan_registered(fatbins, host)) {
    const candidate* best = plan.best();
    if (best == nullptr) {
      problem found = no_image(plan, *fatbin);
      found.file = name;
      add_unless_optional(std::move(found), fatbin->symbols(), verdict);
      continue;
    }
    // What is in doubt does no harm if the next is sure to work.
    const auto end = plan.candidates.end();
    const auto sure = std::find_if(plan.candidates.begin(), end, [](const candidate& each) {
      return each.verdict.runs == answer::yes || each.verdict.why == reason::restamped;
    });
    const candidate& used = sure != end ? *sure : *best;
    if (sure == end)
      add_unless_optional({answer::uncertain, explain(used, host), {}, name}, fatbin->symbols(),
                          verdict);
    verdict.add_running(used.code);
    const format::fatbin_entry* entry = &fatbin->group->images.entries[used.variant];
    if (const auto* need =
            used.restamped ? nullptr : fatbin->unmet_need(used.variant, host.driver)) {
      const int branch = first_release_with(need->isa).branch;
      add_unless_optional({answer::no, cat("it needs driver ", branch, " for ", need->feature),
                           raise_to(branch) + "name its kernels as OPTIONAL", name},
                          fatbin->symbols(), verdict);
    }
    if (fatbin->group->is_relocatable && used.route == route::ptx) {
      to_link.push_back(entry);
      is_link_lowered |= used.restamped;
    } else if (used.restamped) {
      judge_lowered({entry}, true, name, host, verdict);
    }
  }
  // An archive's calls may be resolved by whatever it is linked with.
  if (is_link_lowered)
    judge_lowered(to_link, input.contents.device_links != 0, name, host, verdict);
}

}  // namespace cudacompat::cli
