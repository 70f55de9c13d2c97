#include "cli/doctor/report_file.hpp"

#include <cudacompat/rules.hpp>
#include <regex>

#include "cli/toolkit/toolkit.hpp"
#include "common/failure.hpp"
#include "common/spelling.hpp"
#include "common/utf8.hpp"
#include "system/file.hpp"
#include "system/process.hpp"

namespace cudacompat::cli {
namespace {

using load::json;

constexpr int report_format = 1;

class redactor {
 public:
  explicit redactor(const std::filesystem::path& root) {
    const auto literal = [](std::string_view text) {
      return std::regex_replace(std::string(trim(text)), std::regex(R"([.^$|()[\]{}*+?\\])"),
                                R"(\$&)");
    };
    for (const char* variable : {"HOME", "USERPROFILE"}) {
      if (const std::string home = system::environment(variable); home.size() > 1)
        rules_.emplace_back(literal(home) + R"((?![\w.-]))", "~");
    }
    rules_.emplace_back(R"(([/\\](home|Users)[/\\])[^/\\"]+)", "$1<user>");
    rules_.emplace_back(R"((GPU|MIG)-[0-9a-fA-F]{4}[-\w]*)", "$1-<id>");
    for (const std::string& name :
         {system::environment("USER"), system::environment("LOGNAME"),
          system::environment("USERNAME"), system::environment("COMPUTERNAME"),
          system::environment("HOSTNAME"),
          system::read_text_if_present(root / "proc/sys/kernel/hostname")}) {
      // Only within paths: a user may be called "driver".
      if (!trim(name).empty())
        rules_.emplace_back(R"(([/\\](?:[^/\\ ]*[-_.])?))" + literal(name) + "(?![A-Za-z0-9])",
                            "$1<name>");
    }
  }

  void apply(json& report) const {
    json flat = report.flatten();
    for (auto& [place, value] : flat.items()) {
      if (!value.is_string()) continue;
      std::string text = value;
      for (const auto& [pattern, replacement] : rules_)
        text = std::regex_replace(text, pattern, replacement);
      report[json::json_pointer(place)] = text;
    }
  }

 private:
  std::vector<std::pair<std::regex, const char*>> rules_;
};

json to_json(const installed_toolkit& tools, const machine& host) {
  std::vector<std::string> targets;
  for (const architecture target : targets_of(tools.version, true))
    targets.push_back(cat(target.sm));
  const bool suits = std::ranges::all_of(
      host.gpus, [&](const gpu_info& gpu) { return toolkit_builds(tools.version, {gpu.sm}); });
  return {{"nvcc", utf8(tools.nvcc)},
          {"version", to_string(tools.version)},
          {"architectures", targets},
          {"builds_for_these_gpus", host.gpus.empty() ? json() : json(suits)}};
}

reported_machines machines_in(const json& report) {
  if (report.at("format").get<int>() > report_format) {
    fail(errc::unsupported_format, "it has format ", report.at("format").get<int>(),
         "; use a newer release of cudacompat.");
  }
  if (report.at("gpus").empty()) {
    fail(errc::no_compatible_code,
         "nothing can run there: ", report.at("findings").at(0).at("text").get<std::string>());
  }
  machine host{parse_cuda_version(report.at("driver").at("cuda").get<std::string>()),
               {},
               {},
               report.at("ptx_jit")};
  for (const json& nvrtc : report.at("nvrtc")) {
    if (!nvrtc.contains("problem"))
      host.nvrtc.push_back(
          {parse_cuda_version(nvrtc.at("version").get<std::string>()), nvrtc.at("path")});
  }
  std::vector<machine> machines;
  for (const json& gpu : report.at("gpus")) {
    host.gpu = {parse_architecture(gpu.at("sm").get<std::string>()).sm, gpu.at("ordinal"),
                gpu.at("name")};
    machines.push_back(host);
  }
  return {machines, report.at("driver").at("library")};
}

}  // namespace

json write_doctor_report(const machine_facts& facts, const std::vector<finding>& findings,
                         const std::filesystem::path& root) {
  const machine& host = facts.host;
  json report = {{"format", report_format},
                 {"driver",
                  {{"library", facts.library},
                   {"release", facts.library_release},
                   {"kernel_module", facts.module_release},
                   {"cuda", host.driver.known() ? to_string(host.driver) : ""}}},
                 {"ptx_jit", host.ptx_jit && facts.has_jit_library},
                 {"settings", facts.settings}};
  for (const char* list : {"gpus", "toolkits", "nvrtc", "profilers", "findings"})
    report[list] = json::array();
  for (const gpu_info& gpu : host.gpus) report["gpus"].push_back(load::to_json(gpu));
  for (const installed_toolkit& tools : facts.toolkits)
    report["toolkits"].push_back(to_json(tools, host));
  for (const nvrtc_info& nvrtc : host.nvrtc) report["nvrtc"].push_back(load::to_json(nvrtc));
  for (const installed_profiler& each : facts.profilers) {
    report["profilers"].push_back({{"name", each.is_nvprof ? "nvprof" : "CUPTI"},
                                   {"version", each.version.known() ? to_string(each.version) : ""},
                                   {"path", utf8(each.path)}});
  }
  for (const finding& each : findings) {
    report["findings"].push_back({{"id", each.id},
                                  {"level", name_of(each.level)},
                                  {"text", each.text},
                                  {"remedy", each.remedy}});
  }
  redactor(root).apply(report);
  return report;
}

reported_machines read_doctor_report(const std::string& file) {
  std::string text = system::read_file(utf8_path(file));
  // Windows PowerShell saves a program's output as UTF-16, and the report is all ASCII.
  if (text.starts_with("\xFF\xFE")) {
    text.erase(0, 2);
    std::erase(text, '\0');
  }
  return with_subject(cat("The report ", in_quotes(file)), [&] {
    try {
      return machines_in(json::parse(text));
    } catch (const json::exception& cause) {
      fail(errc::invalid_argument, "it is not what `cudacompat doctor --json` writes (",
           cause.what(), ").");
    }
  });
}

}  // namespace cudacompat::cli
