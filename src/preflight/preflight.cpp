#include <algorithm>
#include <cudacompat/preflight.hpp>
#include <list>

#include "common/stopwatch.hpp"
#include "common/utf8.hpp"
#include "format/host/linked_runtime.hpp"
#include "format/host/nvidia_libraries.hpp"
#include "format/host/runtime_marks.hpp"
#include "format/names/names.hpp"
#include "preflight/linked_code.hpp"
#include "preflight/registered_code.hpp"
#include "report/diagnosis.hpp"
#include "select/environment.hpp"
#include "select/log.hpp"
#include "select/probe.hpp"
#include "system/file.hpp"
#include "system/shared_library.hpp"

namespace cudacompat {
namespace {

namespace fs = std::filesystem;

/// NVIDIA's libraries look after their own kernels, and the system's have none.
bool is_not_the_apps(const std::string& name) {
  constexpr std::string_view prefixes[] = {"libcuda.",   "libnvidia",  "nvcuda",    "libc.",
                                           "libm.",      "libstdc++.", "libgcc_s.", "ld-linux",
                                           "linux-vdso", "libdl.",     "librt.",    "libpthread."};
  return !format::family_of(name).empty() ||
         std::ranges::any_of(prefixes,
                             [&](std::string_view each) { return name.starts_with(each); });
}

bool is_own_runtime(const fs::path& library) {
  std::string ignored;
  if (!format::is_runtime_library(utf8(library.filename()))) return false;
  const system::shared_library loaded = system::shared_library::open(library, ignored);
  return loaded && loaded.symbol("cudacompatWholeRuntime") != nullptr;
}

/// The GPU code of the program and of its libraries, as their files have it.
class linked_program {
 public:
  explicit linked_program(rules::fatbin_mode mode) : mode_(mode) {
    const std::vector<fs::path> paths = system::loaded_libraries();
    const auto is_served_by_ours = [&](std::string_view library) {
      return std::ranges::any_of(paths, [&](const fs::path& each) {
        return utf8(each.filename()) == library && is_own_runtime(each);
      });
    };
    for (const fs::path& path : paths) {
      const bool is_program = &path == &paths.front();
      if (!is_program && is_not_the_apps(utf8(path.filename()))) continue;
      // A library may have been deleted since it was loaded; the program can always be read.
      if (!is_program && !system::is_present(path)) continue;
      linked_file& file = files_.emplace_back(is_program ? system::executable_file() : path);
      file.name = utf8(path.filename());
      file.contents = with_subject(in_quotes(file.name), [&] {
        return format::read_contents(file.file.map(), format::depth::code_only);
      });

      file.fatbins = load::loadable_fatbins(file.contents.groups, file.contents.device_links);
      file.has_own_runtime = !file.contents.groups.empty() &&
                             (format::own_runtime(file.contents).is_present() ||
                              std::ranges::any_of(file.contents.libraries, is_served_by_ours));
      if (file.contents.groups.empty() && !is_program) files_.pop_back();
    }
  }

  struct linked_file {
    explicit linked_file(const fs::path& path) : file(path, system::file::mode::read) {}

    system::file file;
    std::string name;
    format::file_contents contents;
    std::vector<load::linked_fatbin> fatbins;
    bool has_own_runtime = false;
  };

  /// The worst finding, and where it is; no file if the program has no kernel.
  std::pair<const linked_file*, load::fatbin_finding> worst(const machine& host) const {
    std::pair<const linked_file*, load::fatbin_finding> found{};
    for (const linked_file& file : files_) {
      if (file.has_own_runtime) continue;
      const std::vector<load::fatbin_finding> findings =
          load::judge_fatbins(file.fatbins, host, mode_);
      if (!findings.empty() && (found.first == nullptr || findings.front().choice.verdict.runs >
                                                              found.second.choice.verdict.runs)) {
        found = {&file, findings.front()};
      }
    }
    return found;
  }

  /// Fails as a launch would if our runtime has nothing to try for some kernel. Otherwise `log`
  /// gets the plan that is least sure.
  void check_own_runtime(report& log) const {
    for (const linked_file& file : files_) {
      if (!file.has_own_runtime) continue;
      for (const auto& [fatbin, plan] : load::plan_registered(
               file.fatbins, log.machine, load::fatbin_policy::from_environment())) {
        if (const candidate* best = plan.best(); best != nullptr && !best->restamped) {
          if (const auto* need = fatbin->unmet_need(best->variant, log.machine.driver)) {
            const int branch = first_release_with(need->isa).branch;
            const load::explanation found{
                cat(in_quotes(file.name), " needs driver ", branch, " for ", need->feature),
                cat("update the NVIDIA driver to ", branch, " or later")};
            throw failure{error(errc::no_compatible_code, found.sentence(), 0, log)};
          }
        }
        if (plan.best() != nullptr && !log.candidates.empty() &&
            plan.best()->verdict.runs <= log.candidates.front().verdict.runs)
          continue;
        log.bundle = file.name;
        log.candidates = plan.candidates;
        if (plan.best() != nullptr) {
          log.candidates.front().outcome = outcome::chosen;
          continue;
        }
        load::explanation found = plan.why_nothing_runs();
        if (!fatbin->symbols().empty()) {
          log.kernel = format::readable_name(*fatbin->symbols().begin());
          found.cause += cat(", so kernel ", in_quotes(log.kernel), " would fail");
        }
        throw failure{error(errc::no_compatible_code, found.sentence(), 0, log)};
      }
    }
  }

  /// The oldest driver on which every linked runtime starts; not known if any driver that we know
  /// does.
  cuda_version runtime_floor(cuda_version driver) const {
    cuda_version floor;
    // Finding a static runtime means searching the program's data, which a current driver is
    // spared.
    if (driver.major >= newest_release.cuda.major) return floor;
    for (const linked_file& file : files_) {
      if (!file.has_own_runtime) floor = std::max(floor, format::linked_runtime(file.contents));
    }
    return rules::first_driver_for(floor);
  }

 private:
  rules::fatbin_mode mode_;
  std::list<linked_file> files_;
};

report check(const options& options) {
  report log;
  log.machine = load::probe_gpus(options);
  if (const auto dropped = load::dropped_by_driver(log.machine))
    throw failure{error(errc::forward_compatibility_unsupported, dropped->sentence(), 0, log)};
  const stopwatch checking;
  const rules::fatbin_mode mode = load::driver_fatbin_mode();
  const bool forces_jit = mode == rules::fatbin_mode::ptx_only;
  const linked_program program(mode);
  const cuda_version runtime = program.runtime_floor(log.machine.driver);
  const auto [file, finding] = program.worst(log.machine);
  if (file != nullptr) {
    log.bundle = file->name;
    log.candidates = finding.candidates(log.machine);
  }
  const bool code_fails = file != nullptr && finding.choice.verdict.runs == answer::no;
  if (!code_fails) program.check_own_runtime(log);
  log.milliseconds = checking.milliseconds();
  if (!code_fails && log.machine.driver >= runtime) return log;

  load::explanation found = load::no_code_runs(log.machine, [&](const machine& host) {
    const auto other = program.worst(host);
    return host.driver >= runtime &&
           (other.first == nullptr || other.second.choice.verdict.runs == answer::yes);
  });
  if (code_fails) {
    if (const auto& symbols = finding.fatbin->symbols(); !symbols.empty())
      log.kernel = format::readable_name(*symbols.begin());
    if (forces_jit)
      found = {cat(load::variable_forcing_jit(), "=1 rules out the cubins, and no PTX fits"),
               "unset it"};
    if (finding.choice.verdict.why == reason::jit_disabled)
      found = load::jit_is_disabled(log.machine.gpu);
  }
  const std::string victim = !code_fails          ? cat("its CUDA ", runtime.major, " runtime")
                             : log.kernel.empty() ? "linking its device code"
                                                  : cat("kernel ", in_quotes(log.kernel));
  found.cause += cat(", so ", victim, " would fail");
  throw failure{error(code_fails ? errc::no_compatible_code : errc::driver_too_old,
                      found.sentence(), 0, log)};
}

}  // namespace

result<report> preflight(const options& options) noexcept {
  result<report> checked = guarded([&] { return check(options); });
  if (!checked) load::log_failure(options, checked.error());
  return checked;
}

}  // namespace cudacompat
