#include "cli/doctor/facts.hpp"

#include <algorithm>

#include "cli/toolkit/toolkit.hpp"
#include "common/failure.hpp"
#include "common/spelling.hpp"
#include "common/utf8.hpp"
#include "format/host/nvidia_libraries.hpp"
#include "format/image/elf.hpp"
#include "select/probe.hpp"
#include "system/driver.hpp"
#include "system/file.hpp"
#include "system/folders.hpp"
#include "system/nvrtc_search.hpp"
#include "system/process.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* settings_that_matter[] = {"CUDA_VISIBLE_DEVICES",
                                                "CUDA_DEVICE_ORDER",
                                                "CUDA_FORCE_PTX_JIT",
                                                "CUDA_FORCE_JIT",
                                                "CUDA_DISABLE_PTX_JIT",
                                                "CUDA_DISABLE_JIT",
                                                "CUDA_CACHE_DISABLE",
                                                "CUDA_CACHE_MAXSIZE",
                                                "CUDA_MODULE_LOADING",
                                                "CUDA_HOME",
                                                "CUDA_PATH",
                                                "CUDACOMPAT_FORCE",
                                                "CUDACOMPAT_CACHE",
                                                "CUDACOMPAT_MAX_DRIVER",
                                                "CUDACOMPAT_NVRTC",
                                                "CUDACOMPAT_NVRTC_SEARCH"};

std::string output_of(const fs::path& program, const std::vector<std::string>& arguments) {
  const result<std::string> output =
      guarded([&] { return system::run(program, arguments).output; });
  return output ? output.value() : "";
}

installed_toolkit examine_nvcc(const fs::path& nvcc) {
  installed_toolkit found{nvcc, cuda_version_after(output_of(nvcc, {"--version"}), "release ")};
  // Run as the user would run it: through a link, it misses its nvcc.profile.
  const std::string steps = output_of(nvcc, {"--dryrun", "--ptx", "any.cu"});
  if (std::string_view rest = text_after(steps, "NVVMIR_LIBRARY_DIR="); !rest.empty()) {
    const std::vector<fs::path> files = system::list_folder(utf8_path(trim(take_line(rest))));
    found.finds_profile = true;
    found.has_libdevice =
        std::ranges::any_of(files, [](const fs::path& file) { return file.extension() == ".bc"; });
  }
  return found;
}

/// Empty if the toolkit has none.
fs::path library_in(const fs::path& toolkit, std::string_view name) {
  for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64", "lib/x86_64-linux-gnu",
                             "targets/x86_64-linux/lib", "bin"}) {
    for (const fs::path& file : system::list_folder(toolkit / folder)) {
      const std::string found = utf8(file.filename());
      if ((found.starts_with(cat("lib", name)) && found.contains(".so")) ||
          (found.starts_with(name) && found.ends_with(".dll"))) {
        if (system::is_present(file)) return system::real_path(file);
      }
    }
  }
  return {};
}

fs::path toolkit_of(const fs::path& program) {
  return system::real_path(program).parent_path().parent_path();
}

std::vector<installed_profiler> find_profilers(const fs::path& root,
                                               const std::vector<installed_toolkit>& toolkits) {
  std::vector<installed_profiler> found;
  std::map<fs::path, cuda_version> folders;
  for (const fs::path& folder : system::usual_toolkit_folders(root))
    folders[system::real_path(folder)];
  for (const installed_toolkit& each : toolkits) folders[toolkit_of(each.nvcc)] = each.version;

  for (const fs::path& nvprof : find_programs("nvprof", root)) {
    installed_profiler& added = found.emplace_back(installed_profiler{
        nvprof, true, cuda_version_after(output_of(nvprof, {"--version"}), "Release version ")});
    for (const char* library : {"cupti", "cuinj64"}) {
      if (library_in(toolkit_of(nvprof), library).empty())
        added.missing_libraries.push_back(cat("lib", library));
    }
  }
  for (const auto& [folder, version] : folders) {
    const fs::path cupti = library_in(folder, "cupti");
    const auto is_same = [&](const installed_profiler& known) { return known.path == cupti; };
    if (!cupti.empty() && std::ranges::none_of(found, is_same)) {
      found.push_back(
          {cupti, false,
           version.known() ? version : format::toolkit_of_library(utf8(cupti.filename()))});
    }
  }
  return found;
}

/// The first word that looks like "580.65.06".
std::string release_in(std::string_view text) {
  for (const std::string_view word : split(text, " \t\n")) {
    if (word.find('.') == 3 && word.find_first_not_of("0123456789.") == std::string_view::npos)
      return std::string(word);
  }
  return {};
}

std::string first_driver_if_32_bit() {
  for (const fs::path& folder : system::absolute_folders_in("LD_LIBRARY_PATH")) {
    const std::string start = system::read_text_if_present(folder / "libcuda.so.1");
    if (start.empty()) continue;
    return start.starts_with(cat(format::elf_magic, '\1')) ? utf8(folder / "libcuda.so.1") : "";
  }
  return {};
}

/// The first JIT library on the loader's path, if its name gives another release than `own`.
std::string jit_library_unless_of(const std::string& own, const fs::path& root) {
  std::vector<fs::path> folders = system::absolute_folders_in("LD_LIBRARY_PATH");
  for (const char* usual : {"usr/lib/x86_64-linux-gnu", "usr/lib64", "usr/lib"})
    folders.push_back(root / usual);
  for (const fs::path& folder : folders) {
    const fs::path file = system::real_path(folder / "libnvidia-ptxjitcompiler.so.1");
    if (!system::is_present(file)) continue;
    const std::string release = release_in(text_after(utf8(file.filename()), ".so."));
    return release.empty() || release == own ? "" : utf8(file);
  }
  return {};
}

int count_gpus_on_bus(const fs::path& root) {
  const std::vector<fs::path> devices = system::list_folder(root / "sys/bus/pci/devices");
  return static_cast<int>(std::ranges::count_if(devices, [](const fs::path& device) {
    return system::read_text_if_present(device / "vendor").starts_with("0x10de") &&
           system::read_text_if_present(device / "class").starts_with("0x03");
  }));
}

}  // namespace

machine_facts::machine_facts(const fs::path& root) {
  std::string problem;
  if (const system::shared_library driver = system::shared_library::open_driver(problem)) {
    const fs::path path = system::real_path(driver.path());
    const std::string name = utf8(path.filename());
    library = utf8(path);
    library_release = release_in(name.substr(std::min(name.size(), sizeof "libcuda.so")));
    // Windows and WSL keep it in the driver store.
    has_jit_library = system::is_windows || library.contains("/wsl/") ||
                      system::is_present(path.parent_path() / "libnvidia-ptxjitcompiler.so.1") ||
                      system::shared_library::open("libnvidia-ptxjitcompiler.so.1", problem);
  }
  ignoring_failure([&] { host.driver = system::driver::opened().version(); });
  if (result<machine> probed = guarded([] { return load::probe_gpus({}); })) {
    host = std::move(probed.value());
  } else {
    start_error = probed.error();
  }
  host.nvrtc = system::find_nvrtc({});
  module_release = release_in(system::read_text_if_present(root / "proc/driver/nvidia/version"));
  is_wsl = library.contains("/wsl/") || !system::environment("WSL_DISTRO_NAME").empty() ||
           lower_case(system::read_text_if_present(root / "proc/sys/kernel/osrelease"))
               .contains("microsoft");
  // WSL's own libraries have no release in their names.
  if (is_wsl || !library_release.empty())
    foreign_jit_library = jit_library_unless_of(library_release, root);
  shadowing_32_bit_library = first_driver_if_32_bit();
  has_uvm_device = module_release.empty() || system::is_present(root / "dev/nvidia-uvm");
  gpus_on_bus = count_gpus_on_bus(root);
  for (const fs::path& nvcc : find_programs("nvcc", root)) toolkits.push_back(examine_nvcc(nvcc));
  profilers = find_profilers(root, toolkits);
  for (const char* name : settings_that_matter) {
    if (std::string value = system::environment(name); !value.empty())
      settings[name] = std::move(value);
  }
}

}  // namespace cudacompat::cli
