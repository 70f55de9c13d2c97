#include "system/folders.hpp"

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "system/file.hpp"
#include "system/process.hpp"

namespace cudacompat::system {

namespace fs = std::filesystem;

std::vector<fs::path> children_named(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> found;
  for (const fs::path& child : list_folder(folder)) {
    if (utf8(child.filename()).starts_with(prefix)) found.insert(found.begin(), child);
  }
  return found;
}

std::vector<fs::path> absolute_folders_in(const char* variable) {
  const std::string list = environment(variable);
  std::vector<fs::path> folders;
  for (const std::string_view entry : split(list, is_windows ? ";" : ":")) {
    if (fs::path folder = utf8_path(entry); folder.is_absolute()) folders.push_back(folder);
  }
  return folders;
}

std::vector<fs::path> usual_toolkit_folders(const fs::path& root) {
  std::vector<fs::path> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    append(folders, absolute_folders_in(variable));
  }
  if (is_windows) {
    for (const fs::path& programs : absolute_folders_in("ProgramFiles")) {
      append(folders, children_named(programs / "NVIDIA GPU Computing Toolkit" / "CUDA", "v"));
    }
  } else {
    append(folders, children_named(root / "usr" / "local", "cuda"));
    append(folders, children_named(root / "opt", "cuda"));
  }
  return folders;
}

}  // namespace cudacompat::system
