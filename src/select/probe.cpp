#include "select/probe.hpp"

#include <cudacompat/probe.hpp>

#include "device/context.hpp"
#include "select/environment.hpp"
#include "select/registry.hpp"
#include "select/remedy.hpp"
#include "system/driver_errors.hpp"
#include "system/nvrtc_search.hpp"

namespace cudacompat {
namespace {

using detail::options_access;

answer best_answer(const report& planned) {
  return planned.candidates.empty() ? answer::no : planned.candidates.front().verdict.runs;
}

}  // namespace

machine load::probe_gpus(const options& options) {
  const system::driver& cuda = system::driver::ready();
  int count = 0;
  cuda.check(cuda.device_count(&count), "count the GPUs");
  if (count == 0) throw failure{system::start_error(cuda, system::status::no_device)};

  int device = options_access::device(options);
  if (device < 0) {
    // Asked in two steps, since compute-sanitizer reports every call that fails.
    void* current = nullptr;
    cuda.context_current(&current);
    if (current == nullptr || cuda.context_device(&device) != system::status::success) device = 0;
  }
  if (device >= count) {
    fail(errc::wrong_device, "There is no GPU with ordinal ", device, "; this machine has ", count,
         ".");
  }
  std::vector<gpu_info> gpus;
  gpus.reserve(static_cast<std::size_t>(count));
  for (int ordinal = 0; ordinal < count; ++ordinal)
    name_gpu(gpus.emplace_back(describe_gpu(cuda, ordinal)));
  machine host = describe_machine(cuda.version(), gpus[static_cast<std::size_t>(device)]);
  host.gpus = std::move(gpus);
  return host;
}

report load::plan_report(const format::bundle_reader& bundle,
                         std::optional<std::string_view> kernel, const machine& host,
                         const options& options) {
  const request wanted(bundle, {kernel}, options_access::settings_of(options));
  report planned{host,
                 std::string(bundle.label()),
                 std::string(kernel.value_or("")),
                 wanted.plan_on(host),
                 {}};

  if (best_answer(planned) == answer::no) planned.error = no_code_error(wanted, planned).message();
  return planned;
}

result<machine> probe(const options& options) noexcept {
  return guarded([&] {
    machine host = load::probe_gpus(options);
    host.nvrtc = system::find_nvrtc(options_access::settings_of(options).nvrtc_paths);
    return host;
  });
}

result<report> plan(const bundle& code, const machine& host, const options& options) noexcept {
  return guarded(
      [&] { return load::plan_report(*load::reader_of(code), std::nullopt, host, options); });
}

result<report> plan(const bundle& code, std::string_view name, const machine& host,
                    const options& options) noexcept {
  return guarded([&] { return load::plan_report(*load::reader_of(code), name, host, options); });
}

result<int> choose_device(const bundle& code, const options& options) noexcept {
  return guarded([&] {
    const format::shared_reader bundle = load::reader_of(code);
    const load::request wanted(*bundle, {}, options_access::settings_of(options));
    machine host = load::probe_gpus(options);
    const auto best_of_all = [&] {
      std::optional<report> best;
      for (const gpu_info& gpu : host.gpus) {
        host.gpu = gpu;
        report planned = load::plan_report(*bundle, std::nullopt, host, options);
        if (!best || best_answer(planned) < best_answer(*best)) best = std::move(planned);
      }
      return *best;
    };
    report best = best_of_all();
    if (best_answer(best) != answer::yes && wanted.has_source()) {
      host.nvrtc = system::find_nvrtc(wanted.settings.nvrtc_paths);
      best = best_of_all();
    }
    if (best_answer(best) == answer::no) throw failure{load::no_code_error(wanted, best)};
    return best.machine.gpu.ordinal;
  });
}

}  // namespace cudacompat
