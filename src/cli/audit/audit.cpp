#include "cli/audit/audit.hpp"

#include <algorithm>

#include "cli/audit/findings.hpp"
#include "cli/console.hpp"
#include "cli/doctor/report_file.hpp"
#include "cli/machine_names.hpp"
#include "cli/toolkit/targets.hpp"
#include "common/spelling.hpp"
#include "report/diagnosis.hpp"

namespace cudacompat::cli {
namespace {

std::vector<machine> every_driver_from(cuda_version oldest, const std::set<int>& gpus) {
  std::vector<machine> machines;
  for (const int sm : gpus) {
    for (const driver_release& release : driver_table) {
      // A GPU beyond the table can only come with a driver beyond it.
      const bool exists = model_of(sm) != nullptr ? driver_supports(release.cuda, sm)
                                                  : release.cuda == newest_release.cuda;
      if (release.cuda >= oldest && exists) machines.push_back({release.cuda, {sm}});
    }
  }
  return machines;
}

std::vector<machine> machines_to_judge(const audit_arguments& arguments, const subject& audited) {
  if (!arguments.driver.empty()) {
    machine host{parse_any_driver(arguments.driver), {parse_any_gpu(arguments.gpu)}};
    for (const std::string& version : arguments.nvrtc)
      host.nvrtc.push_back({parse_cuda_version(version)});
    return {host};
  }

  std::set<int> gpus;
  if (arguments.min_driver.empty()) {
    for (const gpu_model& model : gpu_table) gpus.insert(model.sm);
    return every_driver_from({}, gpus);
  }
  // For a bundle's promise, `pack` has given the keywords their meaning.
  if (!arguments.settings.skips_bundles) refuse_keywords(arguments.architectures);
  for (const architecture target : listed_architectures(arguments.architectures))
    gpus.insert(target.sm);
  // A bundle's promise is only about the drivers that there are.
  const std::set<int> demanded = arguments.settings.skips_bundles ? std::set<int>() : gpus;
  if (gpus.empty()) gpus = audited.targets();
  if (gpus.empty())
    gpus = {75};  // Only host code is left to judge, and most drivers know this GPU.
  const cuda_version oldest = parse_any_driver(arguments.min_driver);
  for (const int sm : demanded) {
    if (every_driver_from(oldest, {sm}).empty())
      fail(errc::invalid_argument, "No driver from ", arguments.min_driver, " on supports sm_", sm,
           ".");
  }
  std::vector<machine> machines = every_driver_from(oldest, gpus);
  if (machines.empty()) {
    fail(errc::invalid_argument, "No driver from ", arguments.min_driver,
         " on supports the GPUs to check; name them with --architectures.");
  }
  return machines;
}

/// `library` is the driver's file, on a machine that exists.
judgement judge(const subject& audited, const machine& host,
                const std::optional<std::string>& library) {
  judgement verdict;
  const gpu_model* model = model_of(host.gpu.sm);
  if (library) {
    if (const auto dropped = load::dropped_by_driver(host, *library))
      verdict.add({answer::no, dropped->cause, dropped->remedy, {}});
  } else if (!is_tegra(host.gpu.sm) && !driver_supports(host.driver, host.gpu.sm)) {
    verdict.add(
        {answer::no,
         cat("the drivers for sm_", host.gpu.sm, " are ", release_of(model->first_toolkit).branch,
             model->last_driver.known() ? cat(" to ", release_of(model->last_driver).branch)
                                        : " and later"),
         {},
         {}});
  }
  verdict.add(audited.on(host));
  return verdict;
}

void print_outcome(const std::vector<judged_machine>& shown, std::size_t asked,
                   const audit_arguments& arguments) {
  const bool lists_machines = arguments.driver.empty() && arguments.machine_file.empty();
  finding_list problems(
      lists_machines ? finding_list::scope::gate : finding_list::scope::named_machines,
      arguments.details);
  std::size_t troubled = 0;
  for (const judged_machine& each : shown) troubled += problems.add(each) != ' ' ? 1 : 0;

  const bool any_fails = std::ranges::any_of(
      shown, [](const judged_machine& each) { return each.verdict.runs == answer::no; });
  const styled file{join(arguments.files, ", ") + ": ", colour::bold};
  if (!arguments.since.empty()) {
    print({file,
           {cat(troubled == 0 ? "no machine" : count_of(troubled, "machine"), " lost since ",
                arguments.since)}});
  } else if (lists_machines) {
    print({file,
           {troubled == 0
                ? cat("nothing needs a driver newer than ", arguments.min_driver,
                      arguments.settings.optional.empty() ? "" : ", but for what is optional")
                : cat(troubled, " of ", count_of(asked, "pair"), " of GPU and driver from ",
                      arguments.min_driver, any_fails ? " on are not served" : " on are uncertain"),
            troubled == 0 ? colour::green
            : any_fails   ? colour::red
                          : colour::yellow}});
  } else {
    for (const auto& [host, verdict] : shown) {
      print(
          {{machine_name(host) + ": "},
           {verdict.runs == answer::yes ? cat("runs (", verdict.summary(), ")") : verdict.summary(),
            verdict.runs == answer::yes  ? colour::green
            : verdict.runs == answer::no ? colour::red
                                         : colour::yellow},
           {verdict.runs == answer::no || verdict.code.empty()
                ? ""
                : " with " + join(verdict.code, ", ")}});
    }
  }
  problems.print();
}

}  // namespace

int audit(const audit_arguments& arguments) {
  const subject audited(arguments.files, arguments.settings);
  if (arguments.driver.empty() && arguments.machine_file.empty() && arguments.min_driver.empty() &&
      arguments.since.empty()) {
    print_grid(audited, arguments.details, arguments.json);
    return exit_status::yes;
  }
  std::optional<subject> older;
  if (!arguments.since.empty()) older.emplace(std::vector{arguments.since}, arguments.settings);

  std::optional<std::string> library;
  std::vector<machine> machines;
  if (arguments.machine_file.empty()) {
    machines = machines_to_judge(arguments, audited);
  } else {
    reported_machines reported = read_doctor_report(arguments.machine_file);
    library = std::move(reported.library);
    machines = std::move(reported.machines);
  }
  std::vector<judged_machine> shown;
  answer worst = answer::yes;
  {
    progress_line progress("judging", machines.size());
    for (const machine& host : machines) {
      progress.step();
      judgement verdict = judge(audited, host, library);
      if (older && verdict.runs <= judge(*older, host, library).runs) continue;
      worst = std::max(worst, verdict.runs);
      shown.push_back({host, std::move(verdict)});
    }
  }
  if (arguments.json) {
    load::json list = load::json::array();
    for (const judged_machine& each : shown) list.push_back(to_json(each));
    print_raw(load::dump(
        {{"runs", load::name_of(worst)}, {older ? "lost" : "machines", std::move(list)}}));
  } else {
    print_outcome(shown, machines.size(), arguments);
  }
  return worst == answer::yes  ? exit_status::yes
         : worst == answer::no ? exit_status::no
                               : exit_status::uncertain;
}

}  // namespace cudacompat::cli
