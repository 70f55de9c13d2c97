#pragma once

#include <doctest/doctest.h>

#include <cudacompat/cudacompat.hpp>
#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include "common/text.hpp"
#include "common/utf8.hpp"
#include "system/process.hpp"

namespace cudacompat {

inline std::ostream& operator<<(std::ostream& out, architecture target) {
  return out << to_string(target);
}

template <class Tag>
std::ostream& operator<<(std::ostream& out, basic_version<Tag> version) {
  return out << to_string(version);
}

}  // namespace cudacompat

namespace test {

namespace cc = cudacompat;
namespace fs = std::filesystem;
using cc::cat;
using cc::errc;
using cc::utf8;
using cc::utf8_path;

using saxpy = void(int, float, const float*, float*);
using state_kernel = void(int*, int);

/// Ends the test case with the error's report unless there is a value.
template <class T>
T must(cc::result<T> result) {
  REQUIRE_MESSAGE(result.has_value(), (result ? "" : result.error().report().text()));
  if constexpr (!std::is_void_v<T>) return std::move(result).value();
}

/// Checks the code, and returns the sentence.
template <class T>
std::string fails_with(errc code, const cc::result<T>& result) {
  REQUIRE(result.has_error());
  CHECK_MESSAGE(result.error().code() == code, result.error().report().text());
  return result.error().message();
}

void check_contains(std::string_view text, std::initializer_list<std::string_view> pieces);

/// Such as "cubin sm_90" or "source compute_75".
std::string route_of(const cc::candidate& candidate);
std::string route_of(const cc::report& log);

fs::path source_path(std::string_view relative);
fs::path image_path(std::string_view name);
std::string image_bytes(std::string_view name);
cc::bundle bundle_of(const std::vector<std::string>& images);

/// A row of answers.tsv, for one of its two drivers.
struct recorded_answer {
  std::string image;
  cc::cuda_version driver;
  int status;
  int y0;
};
std::vector<recorded_answer> recorded_answers();

/// Sets an environment variable for a while; an empty value unsets it.
class scoped_environment {
 public:
  scoped_environment(const char* name, const std::string& value);
  scoped_environment(const scoped_environment&) = delete;
  scoped_environment& operator=(const scoped_environment&) = delete;
  ~scoped_environment();

 private:
  const char* name_;
  std::string before_;
};

/// A folder for one test, with a space and a non-ASCII letter in its path.
class sandbox {
 public:
  sandbox();
  sandbox(const sandbox&) = delete;
  sandbox& operator=(const sandbox&) = delete;
  ~sandbox();

  std::string operator/(std::string_view name) const { return utf8(path_ / utf8_path(name)); }
  std::string write(std::string_view name, std::string_view bytes) const;
  std::string read(std::string_view name) const;

 private:
  fs::path path_;
};

}  // namespace test
