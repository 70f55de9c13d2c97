#pragma once

#include <cudacompat/version.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "format/ptx/jit_options.hpp"

namespace cudacompat::load {

enum class device_linking : unsigned char { none, plain, optimising };

/// nvcc's options, read as nvcc reads them, and sorted by who has to see them.
struct compiler_options {
  /// Gives the text of an options file.
  using file_reader = std::function<std::string(const std::string& path)>;

  compiler_options() = default;
  /// Fails with `errc::invalid_argument` on a missing value or a bad definition, and on an options
  /// file unless there is a reader.
  explicit compiler_options(const std::vector<std::string>& given, const file_reader& read = {});

  /// What is left once each -D and -U has had its turn: NAME=VALUE, sorted; and bare names.
  std::vector<std::string> definitions;
  std::vector<std::string> undefinitions;
  std::vector<std::string> include_directories;
  std::vector<std::string> system_include_directories;
  std::vector<std::string> pre_includes;
  /// In their order, each as "--name" or "--name=value". One that we do not know stays as it was.
  std::vector<std::string> others;
  /// By -rdc, -dc and -dlto. For all but `none`, `others` ends with the long form of -rdc=true.
  device_linking linking = device_linking::none;
};

/// Splits an options file, or a variable such as NVCC_APPEND_FLAGS, at spaces outside quotes.
std::vector<std::string> split_options(std::string_view text);

/// Escapes the commas and quotes in the value of an option that takes a list.
std::string as_one_item(std::string_view value);

/// Fails, naming the option, if one makes something that a bundle cannot hold.
void check_for_bundle(const compiler_options& given);
/// Those that NVRTC must be told, besides definitions and includes. Fails, naming it, on one that
/// may change the code and that NVRTC does not have.
std::vector<std::string> keep_for_source(const compiler_options& given);

/// From what `keep_for_source` has kept, in this NVRTC's spelling.
std::vector<std::string> options_for_nvrtc(const std::vector<std::string>& kept, cuda_version nvrtc,
                                           bool makes_cubin);
format::jit_options options_for_jit(const std::vector<std::string>& kept);

/// "NAME=1" for "NAME". Fails unless it is a definition on one line.
std::string normal_definition(std::string_view definition);

/// Sorted by name, with the last definition of each.
std::vector<std::string> last_of_each(const std::vector<std::string>& definitions);

/// "A" for "A(x)=x".
inline std::string_view macro_in(std::string_view definition) {
  return definition.substr(0, definition.find_first_of("=("));
}

}  // namespace cudacompat::load
