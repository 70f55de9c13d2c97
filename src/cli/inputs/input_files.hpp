#pragma once

#include <memory>
#include <string>
#include <vector>

#include "format/bundle/reader.hpp"
#include "format/host/host_file.hpp"
#include "system/file.hpp"

namespace cudacompat::cli {

/// A file with its GPU code, mapped for as long as this lives.
struct input_file {
  explicit input_file(const std::filesystem::path& from);

  std::filesystem::path path;
  std::unique_ptr<system::file> file;
  std::string_view bytes;
  format::file_contents contents;
  std::vector<std::unique_ptr<format::bundle_reader>> bundles;

  bool has_gpu_code() const { return !contents.groups.empty() || !bundles.empty(); }
};

/// Each named file, and from each named folder, all files below it that are of a known kind.
std::vector<input_file> open_inputs(const std::vector<std::string>& names);

}  // namespace cudacompat::cli
