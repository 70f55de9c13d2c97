#include "support/support.hpp"

#include <cstdlib>
#include <random>

#include "system/file.hpp"
#include "system/process.hpp"

namespace test {
namespace {

void set_environment(const char* name, const std::string& value) {
#ifdef _WIN32
  _wputenv_s(utf8_path(name).c_str(), utf8_path(value).c_str());
#else
  value.empty() ? unsetenv(name) : setenv(name, value.c_str(), 1);
#endif
}

}  // namespace

void check_contains(std::string_view text, std::initializer_list<std::string_view> pieces) {
  for (const std::string_view piece : pieces) {
    CHECK_MESSAGE(text.contains(piece), cat('"', piece, "\" is not in:\n", text));
  }
}

std::string route_of(const cc::candidate& candidate) {
  return cat(candidate.route, ' ', target_name(candidate.code));
}

std::string route_of(const cc::report& log) {
  return log.chosen() != nullptr ? route_of(*log.chosen()) : "none";
}

fs::path source_path(std::string_view relative) {
  return utf8_path(cat(TEST_SOURCE_DIR, '/', relative));
}

fs::path image_path(std::string_view name) { return source_path(cat("images/", name)); }

std::string image_bytes(std::string_view name) { return cc::system::read_file(image_path(name)); }

cc::bundle bundle_of(const std::vector<std::string>& images) {
  std::vector<std::string> bytes;
  bytes.reserve(images.size());
  for (const std::string& name : images) bytes.push_back(image_bytes(name));
  return must(cc::bundle::from_images({bytes.begin(), bytes.end()}));
}

std::vector<recorded_answer> recorded_answers() {
  const std::string table = image_bytes("answers.tsv");
  std::vector<recorded_answer> answers;
  for (const std::string_view line : cc::split(table, "\n")) {
    std::vector<std::string_view> cells = cc::split(line, "\t");
    if (cells[0] == "image") continue;
    answers.push_back(
        {std::string(cells[0]), {13, 0}, cc::take_number(cells[1]), cc::take_number(cells[2])});
    answers.push_back(
        {std::string(cells[0]), {13, 2}, cc::take_number(cells[3]), cc::take_number(cells[4])});
  }
  REQUIRE(answers.size() == 200);
  return answers;
}

scoped_environment::scoped_environment(const char* name, const std::string& value)
    : name_(name), before_(cc::system::environment(name)) {
  set_environment(name, value);
}

scoped_environment::~scoped_environment() { set_environment(name_, before_); }

sandbox::sandbox()
    : path_(fs::temp_directory_path() /
            utf8_path(cat("cudacompat tëst ", std::random_device()()))) {
  cc::system::make_private_folder(path_);
}

sandbox::~sandbox() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string sandbox::write(std::string_view name, std::string_view bytes) const {
  const fs::path file = utf8_path(*this / name);
  fs::create_directories(file.parent_path());
  cc::system::replace_file(file, bytes);
  return utf8(file);
}

std::string sandbox::read(std::string_view name) const {
  return cc::system::read_file(utf8_path(*this / name));
}

}  // namespace test
