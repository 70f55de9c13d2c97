#include "cli/inputs/input_files.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "common/utf8.hpp"
#include "format/host/linked_runtime.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

void add_folder(const fs::path& folder, std::vector<input_file>& files) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_symlink() && entry.is_regular_file()) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  progress_line progress("reading", paths.size());
  for (const fs::path& path : paths) {
    progress.step();
    if (!format::is_known_file(system::file(path, system::file::mode::read).read(0, 4096)))
      continue;
    result<input_file> opened = guarded([&] { return input_file(path); });
    // A 32-bit program holds no code for a current driver; a damaged file may.
    if (!opened && opened.error().code() == errc::unsupported_format && path.extension() != ".ccb")
      continue;
    if (!opened) throw failure{opened.error()};
    const format::file_contents& contents = opened.value().contents;
    if (opened.value().has_gpu_code() || !contents.imports.empty() ||
        format::is_runtime_library(utf8(opened.value().path.filename())))
      files.push_back(std::move(opened.value()));
  }
}

}  // namespace

input_file::input_file(const fs::path& from)
    : path(from),
      file(std::make_unique<system::file>(from, system::file::mode::read)),
      bytes(file->map()) {
  with_subject(cat("Cannot read ", in_quotes(utf8(path))), [&] {
    contents = format::read_contents(bytes);
    for (const std::string_view bundle : format::bundles_in(contents)) {
      bundles.push_back(std::make_unique<format::bundle_reader>(bundle));
    }
  });
}

std::vector<input_file> open_inputs(const std::vector<std::string>& names) {
  std::vector<input_file> files;
  for (const std::string& name : names) {
    const fs::path path = utf8_path(name);
    if (fs::is_directory(path)) {
      add_folder(path, files);
    } else {
      files.emplace_back(path);
    }
  }
  return files;
}

}  // namespace cudacompat::cli
