#include "system/nvrtc_search.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "system/file.hpp"
#include "system/folders.hpp"
#include "system/nvrtc.hpp"
#include "system/process.hpp"
#include "system/shared_library.hpp"

namespace cudacompat::system {
namespace {

namespace fs = std::filesystem;

bool is_nvrtc(const fs::path& file) {
  const std::string name = utf8(file.filename());
  return is_windows
             ? name.starts_with("nvrtc64_") && name.ends_with(".dll") && !name.contains("alt")
             : name.starts_with("libnvrtc.so");
}

std::vector<fs::path> pip_folders() {
  std::vector<fs::path> prefixes = absolute_folders_in("VIRTUAL_ENV");
  append(prefixes, absolute_folders_in("CONDA_PREFIX"));
  prefixes.push_back(executable_path().parent_path().parent_path());
  for (const fs::path& home : absolute_folders_in("HOME")) prefixes.push_back(home / ".local");

  std::vector<fs::path> found;
  for (const fs::path& prefix : prefixes) {
    if (!prefix.is_absolute()) continue;
    const std::vector<fs::path> pythons =
        is_windows ? std::vector{prefix / "Lib"} : children_named(prefix / "lib", "python3");
    for (const fs::path& python : pythons) {
      append(found, children_named(python / "site-packages" / "nvidia", "cu"));
    }
  }
  return found;
}

class search {
 public:
  void add_library(const fs::path& library) {
    const fs::path real = real_path(library);
    if (knows(utf8(real))) return;
    nvrtc_info info = inspect_nvrtc(real);
    if (info.path.empty()) info.path = utf8(real);
    found.push_back(std::move(info));
  }

  void add_folders(const std::vector<fs::path>& folders) {
    for (const fs::path& folder : folders) {
      for (const fs::path& library : nvrtc_libraries_in(folder)) add_library(library);
    }
  }

  /// What someone named is reported even if it is not there.
  void add_named(const std::string& name) {
    const fs::path place = fs::absolute(utf8_path(name));
    if (nvrtc_libraries_in(place).empty()) add_library(place);
    add_folders({place});
  }

  /// The loader's own search covers its cache and the app's RUNPATH.
  void add_from_loader() {
    for (const char* version :
         {"13", "12", "11.2", "11.1", "11.0", "10.2", "10.1", "10.0", "9.2"}) {
      nvrtc_info info = inspect_nvrtc(cat("libnvrtc.so.", version));
      if (!info.path.empty() && !knows(info.path)) found.push_back(std::move(info));
    }
  }

  std::vector<nvrtc_info> found;

 private:
  bool knows(const std::string& path) const {
    return std::ranges::any_of(found, [&](const nvrtc_info& known) { return known.path == path; });
  }
};

}  // namespace

std::vector<fs::path> nvrtc_libraries_in(const fs::path& folder) {
  using names = std::vector<const char*>;
  const names inside =
      is_windows ? names{"", "bin", "bin/x64", "bin/x86_64", "Library/bin", "Library/bin/x64"}
                 : names{"", "lib64", "lib", "targets/x86_64-linux/lib", "targets/sbsa-linux/lib"};
  std::vector<fs::path> found;
  for (const char* name : inside) {
    for (const fs::path& file : children_named(folder / name, is_windows ? "nvrtc" : "libnvrtc")) {
      if (is_nvrtc(file)) found.push_back(file);
    }
  }
  return found;
}

std::vector<nvrtc_info> find_nvrtc(const std::vector<std::string>& preferred) {
  search copies;
  for (const std::string& name : preferred) copies.add_named(name);
  const std::string named = environment("CUDACOMPAT_NVRTC");
  for (const std::string_view name : split(named, is_windows ? ";" : ":")) {
    copies.add_named(std::string(name));
  }
  if (environment("CUDACOMPAT_NVRTC_SEARCH") == "off") return std::move(copies.found);

  for (const fs::path& library : loaded_libraries()) {
    if (is_nvrtc(library)) copies.add_library(library);
  }
  if (const fs::path app = executable_path().parent_path(); app.is_absolute()) {
    copies.add_folders({app, app.parent_path() / "lib"});
  }
  const char* loader_path = is_windows ? "PATH" : "LD_LIBRARY_PATH";
  const std::vector<fs::path> on_loader_path = absolute_folders_in(loader_path);
  copies.add_folders(on_loader_path);
  // An empty or relative entry would make the loader look in the working directory.
  const std::string entries = environment(loader_path);
  const auto count = static_cast<std::size_t>(std::ranges::count(entries, ':')) + 1;
  if (!is_windows && (entries.empty() || count == on_loader_path.size())) {
    copies.add_from_loader();
  } else if (!is_windows) {
    copies.add_folders({"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64"});
  }
  copies.add_folders(usual_toolkit_folders());
  copies.add_folders(pip_folders());
  return std::move(copies.found);
}

}  // namespace cudacompat::system
