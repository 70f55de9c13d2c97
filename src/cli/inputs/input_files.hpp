#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/toolkit/scratch.hpp"
#include "common/utf8.hpp"
#include "format/bundle/reader.hpp"
#include "format/host/host_file.hpp"
#include "system/file.hpp"

namespace cudacompat::cli {

/// A file with its GPU code, mapped for as long as this lives.
struct input_file {
  /// Fails, naming the file, if it cannot be read or is of no known kind.
  explicit input_file(const std::filesystem::path& from) : input_file(from, utf8(from)) {}
  input_file(const std::filesystem::path& from, std::string shown_as);

  bool has_gpu_code() const {
    return !contents.groups.empty() || !in_data.empty() || !bundles.empty();
  }

  /// The last part of `name`.
  std::string file_name() const { return utf8(utf8_path(name).filename()); }

  /// Whether the group lies in a compressed stream, and so not among `bytes`.
  bool is_in_stream(const format::code_group& group) const;

  /// Its path. An archive stands in it as a folder would: "x.whl/x/libx.so".
  std::string name;
  int archives_around = 0;                  ///< Compressed files count too.
  std::shared_ptr<scratch_folder> scratch;  ///< Where it has been unpacked to, if it has.
  std::unique_ptr<system::file> file;
  std::string_view bytes;
  format::file_contents contents;
  std::vector<std::unique_ptr<format::bundle_reader>> bundles;
  std::vector<format::code_group> in_data;
  std::vector<std::string> streams;  ///< Those among its data that hold code, unpacked.
};

/// With links resolved. A folder lies within itself.
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

using damage_handler = std::function<void(const std::string& name, const error& cause)>;

/// Each named file, and from each named folder or archive, all files within it that hold GPU code
/// or use CUDA. Fails on a damaged one, and with `errc::unsupported_format` on archives that nest
/// more than four deep, or whose programs, code and inner archives unpack to more than 32 GiB.
/// If there is an `on_damaged`, it is told of a damaged file within them instead. Of links, only
/// those to files outside the folder are followed.
std::vector<input_file> open_inputs(const std::vector<std::string>& names,
                                    const damage_handler& on_damaged = {});

}  // namespace cudacompat::cli
