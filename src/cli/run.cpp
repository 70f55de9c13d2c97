#include "cli/run.hpp"

#include <filesystem>

#include "cli/console.hpp"
#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "format/host/linked_runtime.hpp"
#include "format/host/nvidia_libraries.hpp"
#include "system/file.hpp"
#include "system/process.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

/// As the shell would find it; empty if it would not.
fs::path find_command(const std::string& name) {
  if (name.contains("/")) return name;
  const std::string folders = system::environment("PATH");
  for (const std::string_view folder : split(folders, ":")) {
    std::error_code ignored;
    if (fs::path path = fs::path(folder) / name; fs::is_regular_file(path, ignored)) return path;
  }
  return {};
}

void say_if_out_of_reach(const std::string& name, const fs::path& runtimes) {
  // A script or an unreadable program may still load libraries that we can serve.
  ignoring_failure([&] {
    system::file file(find_command(name), system::file::mode::read);
    const format::file_contents program = format::read_contents(file.map());
    for (const std::string_view library : program.libraries) {
      if (!format::is_runtime_library(library)) continue;
      if (!system::is_present(runtimes / library))
        complain(cat("cudacompat: ", in_quotes(name), " needs ", library,
                     ", which this build of cudacompat lacks, so it keeps NVIDIA's."));
      return;
    }
    if (format::linked_runtime(program).known()) {
      complain(cat("cudacompat: ", in_quotes(name),
                   " holds NVIDIA's static runtime, which cannot be replaced; "
                   "build it with cudacompat_use_runtime, or with nvcc --cudart shared."));
    }
  });
}

void prepend_to(const char* variable, const std::string& first) {
  const std::string rest = system::environment(variable);
  system::set_environment(variable, cat(first, rest.empty() ? "" : ":", rest));
}

}  // namespace

int run_with_runtime(const std::vector<std::string>& command) {
  const fs::path folder =
      (system::executable_path().parent_path() / CUDACOMPAT_SHARED_RUNTIMES).lexically_normal();
  const std::vector<fs::path> runtimes = system::list_folder(folder);
  if (runtimes.empty()) {
    fail(errc::io_error, "There is no runtime in ", in_quotes(utf8(folder)),
         "; build cudacompat with a CUDA toolkit at hand.");
  }
  if (utf8(folder).find_first_of(":;") != std::string::npos) {
    fail(errc::invalid_argument, "The dynamic linker cannot be given ", in_quotes(utf8(folder)),
         "; move cudacompat to a folder without a colon or semicolon in its path.");
  }
  say_if_out_of_reach(command.front(), folder);
  prepend_to("LD_LIBRARY_PATH", utf8(folder));
  // Only a preload comes before a program's own RPATH. Its list is split at spaces too.
  for (const fs::path& each : runtimes) {
    if (format::is_runtime_library(utf8(each.filename())))
      prepend_to("LD_PRELOAD", utf8(utf8(each).contains(" ") ? each.filename() : each));
  }
  system::become(command);
}

}  // namespace cudacompat::cli
