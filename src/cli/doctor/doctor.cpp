#include "cli/doctor/doctor.hpp"

#include "cli/console.hpp"
#include "cli/doctor/report_file.hpp"
#include "common/utf8.hpp"

namespace cudacompat::cli {
namespace {

using load::json;

std::string text(const json& object, const char* field) { return object[field]; }

void print_line(const char* label, const std::string& value) {
  print({{column(label, 10), colour::bold}, {value}});
}

/// From the report rather than the facts, so that the text is as safe to send as the JSON.
void print_report(const json& report) {
  const json& driver = report["driver"];
  print_line("Driver", text(driver, "library").empty() ? "none" : text(driver, "library"));
  for (const auto& [label, field] :
       {std::pair("CUDA ", "cuda"), {"release ", "release"}, {"kernel module ", "kernel_module"}}) {
    if (!text(driver, field).empty()) print_line("", label + text(driver, field));
  }
  for (const json& gpu : report["gpus"])
    print_line("GPU",
               cat(gpu["ordinal"].get<int>(), ": ", text(gpu, "name"), ", ", text(gpu, "sm")));
  for (const json& tools : report["toolkits"]) {
    const json& suits = tools["builds_for_these_gpus"];
    print_line("Toolkit", cat(text(tools, "version"), ", ", text(tools, "nvcc")));
    print_line("",
               cat("builds sm_", join(tools["architectures"].get<std::vector<std::string>>(), " "),
                   suits.is_null()     ? ""
                   : suits.get<bool>() ? ", so also for this machine"
                                       : ", so not for this machine"));
  }
  for (const json& nvrtc : report["nvrtc"])
    print_line("NVRTC", cat(text(nvrtc, "version"), ", ", text(nvrtc, "path")));
  for (const json& tool : report["profilers"])
    print_line("Profiler",
               cat(text(tool, "name"), ' ', text(tool, "version"), ", ", text(tool, "path")));
  for (const auto& [name, value] : report["settings"].items())
    print_line("Setting", cat(name, '=', value.get<std::string>()));

  print();
  for (const json& found : report["findings"]) {
    const bool is_problem = found["level"] == "problem";
    print({{is_problem                    ? "Problem: "
            : found["level"] == "warning" ? "Warning: "
                                          : "Note: ",
            is_problem ? colour::red : colour::yellow},
           {text(found, "text")}});
    if (!text(found, "remedy").empty()) print("  " + text(found, "remedy"));
  }
}

}  // namespace

int doctor(const doctor_arguments& arguments) {
  const std::filesystem::path root = utf8_path(arguments.root);
  const machine_facts facts(root);
  const std::vector<finding> findings = diagnose(facts);
  const severity worst = findings.empty() ? severity::note : findings.front().level;
  const json report = write_doctor_report(facts, findings, root);
  if (arguments.json) {
    print_raw(load::dump(report));
  } else {
    print_report(report);
    if (worst == severity::note) print({{"No problem found.", colour::green}});
  }
  return worst == severity::problem ? exit_status::no : exit_status::yes;
}

}  // namespace cudacompat::cli
