#include <CLI/CLI.hpp>

#include "cli/audit/audit.hpp"
#include "cli/cache.hpp"
#include "cli/console.hpp"
#include "cli/doctor/doctor.hpp"
#include "cli/inspect.hpp"
#include "cli/pack/arguments.hpp"
#include "cli/run.hpp"
#include "cli/widen/widen.hpp"
#include "common/failure.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

using action = std::function<int()>;

/// Makes `run(arguments)` the action if the command is the one given.
template <class Arguments>
std::pair<CLI::App*, Arguments*> add_command(CLI::App& app, action& chosen, const char* name,
                                             const char* purpose, int (*run)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand(name, purpose);
  command->add_flag("--json", arguments->json, "Print JSON");
  command->callback(
      [&chosen, arguments, run] { chosen = [arguments, run] { return run(*arguments); }; });
  return {command, arguments.get()};
}

/// Each use takes one value, whole, so that "k<3, float>" and a following file stay what they are.
CLI::Option* add_repeated(CLI::App* command, const char* name, std::vector<std::string>& values,
                          const char* purpose) {
  return command->add_option(name, values, purpose)->allow_extra_args(false);
}

void add_pack(CLI::App& app, action& chosen, const std::vector<std::string>& nvcc_options) {
  const auto [command, to] =
      add_command(app, chosen, "pack", "Make a bundle; options for nvcc follow --", pack);
  to->nvcc_options = nvcc_options;
  command->add_option("inputs", to->inputs, ".cu sources; ready cubins, PTX, fatbins and bundles")
      ->required();
  command->add_option("--name", to->name, "The bundle's name in C++")->required();
  command->add_option("-o,--output", to->output, "The .ccb file to write")->required();
  add_repeated(command, "--architectures", to->architectures,
               "As in CMake: \"75;90a;120-real\", or none");
  command->add_option("--min-driver", to->min_driver,
                      "Fail unless each architecture runs from this driver on");
  add_repeated(command, "--toolkit", to->toolkits, "A CUDA toolkit's folder; may be repeated");
  add_repeated(command, "--instantiate", to->instantiations,
               "A template kernel to build: \"k<3, float>\"");
  command->add_flag("--embed-source", to->embed_source, "Ship the source too, for NVRTC");
  add_repeated(command, "--run-time-definition", to->run_time_definitions,
               "NAME[=VALUE] that the app may define; what it includes is shipped too");
  add_repeated(command, "-I", to->include_directories, "An include folder");
  add_repeated(command, "-D", to->definitions, "A definition");
  command->add_option("-j,--jobs", to->jobs, "At most this many compiles at once");
  command->add_option("--embed", to->embed_folder,
                      "Write NAME.hpp, NAME.cpp and NAME_data.o to this folder");
  to->object_format = CUDACOMPAT_OBJECT_FORMAT;
  command->add_option("--object-format", to->object_format,
                      "For --embed; by default " CUDACOMPAT_OBJECT_FORMAT);
  command->add_option("--depfile", to->depfile, "Write a Makefile rule that lists the headers");
  command->add_option("--reuse", to->reuse_folder,
                      "Keep each compile in this folder, and redo only what has changed");
}

void add_inspect(CLI::App& app, action& chosen) {
  const auto [command, to] =
      add_command(app, chosen, "inspect", "List the GPU code in a file or folder", inspect);
  command
      ->add_option("file", to->file,
                   "A program, library, object, fatbin, cubin, PTX, bundle, package or folder")
      ->required();
  command->add_option("--extract", to->extract_folder, "Write each cubin and PTX to this folder");
}

void add_audit(CLI::App& app, action& chosen) {
  const auto [command, to] =
      add_command(app, chosen, "audit", "Tell on which machines a file's GPU code runs", audit);
  command->add_option("files", to->files, "Whatever inspect reads")->required();
  auto* driver = command->add_option(
      "--driver", to->driver,
      "One machine: its driver, as 470, 551.61, 11.4, 31.0.15.3623 or \"JetPack 5.1\"");
  auto* gpu = command->add_option("--gpu", to->gpu, "Its GPU, as sm_86, 86, 8.6 or \"RTX 3060\"");
  add_repeated(command, "--nvrtc", to->nvrtc, "A version of NVRTC that it has")->needs(driver);
  auto* machine =
      command->add_option("--machine", to->machine_file, "The machine of a doctor --json report");
  auto* gate = command->add_option("--min-driver", to->min_driver,
                                   "A release gate: every driver from this one on");
  add_repeated(command, "--architectures", to->architectures,
               "Its GPUs; by default, those that the code targets")
      ->needs(gate);
  command->add_option("--since", to->since, "List the machines lost since this older build");
  add_repeated(
      command, "--optional", to->settings.optional,
      "A file, a library, or a kernel or call under our runtime, that may fail; * is any text");
  add_repeated(command, "--alternatives", to->settings.alternatives,
               "The name, with *, of files or folders of which one is enough");
  command->add_flag("--details", to->details, "List every finding, with its files and kernels");
  add_repeated(command, "--toolkit", to->settings.toolkits,
               "With our runtime: a toolkit whose ptxas checks the PTX");
  command->add_flag("--skip-bundles", to->settings.skips_bundles,
                    "Leave out bundles, whose promise pack has checked");
  driver->needs(gpu)->excludes(machine)->excludes(gate);
  gpu->needs(driver);
  machine->excludes(gate);
}

void add_widen(CLI::App& app, action& chosen) {
  const auto [command, to] = add_command(
      app, chosen, "widen", "Lower the PTX in a built file to the version that it needs", widen);
  command->add_option("file", to->file, "A program, library, object, fatbin, PTX, wheel or folder")
      ->required();
  command->add_option("-o,--output", to->output, "The file or folder to write; it may be the input")
      ->required();
  command->add_option(
      "--min-driver", to->min_driver,
      cat("The oldest driver that the PTX must reach; by default ", usual_min_driver));
  command->add_flag("--best-effort", to->is_best_effort, "Succeed even if some PTX stays too new");
  add_repeated(command, "--toolkit", to->toolkits, "A CUDA toolkit whose ptxas checks the result");
}

void add_doctor(CLI::App& app, action& chosen) {
  const auto [command, to] = add_command(
      app, chosen, "doctor", "Describe this machine, and what is wrong with it", doctor);
  command->add_option("--root", to->root,
                      "Where /proc, /sys, /dev and /usr/local are, if not under /");
}

void add_cache(CLI::App& app, action& chosen) {
  const auto [command, to] = add_command(
      app, chosen, "cache", "Show or empty the cache of compiled and split code", cache);
  command->add_option("action", to->action)->required()->check(CLI::IsMember({"info", "clear"}));
}

void add_run(CLI::App& app, action& chosen, const std::vector<std::string>& command) {
  app.add_subcommand("run", "Run the program that follows -- with our runtime for libcudart.so")
      ->callback([&] {
        if (command.empty() || app.remaining_size(true) != 0)
          fail(errc::invalid_argument,
               "Name the program after --, as in: cudacompat run -- ./app.");
#ifdef _WIN32
        static_cast<void>(chosen);
        fail(errc::invalid_argument,
             "run needs Linux; on Windows, link with cudacompat_use_runtime.");
#else
        chosen = [&] { return run_with_runtime(command); };
#endif
      })
      ->allow_extras();
}

int run(std::vector<std::string> words) {
  const auto dashes = std::ranges::find(words, "--");
  std::vector<std::string> after_dashes;
  if (dashes != words.end() && (words.front() == "pack" || words.front() == "run")) {
    after_dashes.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  CLI::App app("Builds, examines and repairs GPU code for old drivers and new GPUs.", "cudacompat");
  app.footer("Exit status: 0 yes, 1 no, 2 bad usage or unreadable input, 3 uncertain.");
  app.set_version_flag("--version", CUDACOMPAT_VERSION);
  app.require_subcommand(1);
  app.allow_windows_style_options(false);  // A path may start with a slash.
  action chosen;
  add_pack(app, chosen, after_dashes);
  add_inspect(app, chosen);
  add_audit(app, chosen);
  add_widen(app, chosen);
  add_run(app, chosen, after_dashes);
  add_doctor(app, chosen);
  add_cache(app, chosen);
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& answered) {
    return app.exit(answered);
  } catch (const CLI::ParseError& problem) {
    fail(errc::invalid_argument, problem.what(), "; see --help.");
  }
  return chosen();
}

}  // namespace
}  // namespace cudacompat::cli

int main(int count, char** words) {
  using namespace cudacompat;  // NOLINT(google-build-using-namespace)
  const result<int> status = guarded([&] { return cli::run(system::command_line(count, words)); });
  if (status) return status.value();
  cli::complain("cudacompat: " + status.error().message());
  return status.error().code() == errc::no_compatible_code ? cli::exit_status::no
                                                           : cli::exit_status::bad_input;
}
