#include "system/file.hpp"

#include <algorithm>
#include <random>

#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "system/process.hpp"

namespace cudacompat::system {

namespace fs = std::filesystem;

void file::fail_to(const char* action, int system_error) const {
  fail(errc::io_error, "Cannot ", action, " ", in_quotes(utf8(path_)), ": ",
       trim(std::system_category().message(system_error)), ".");
}

std::string read_file(const fs::path& path) {
  const file opened(path, file::mode::read);
  return opened.read(0, opened.size());
}

std::string read_text_if_present(const fs::path& path) {
  constexpr std::size_t enough = 16384;  // Such files claim a size of 0.
  if (!is_present(path)) return {};
  result<std::string> text = guarded([&] { return file(path, file::mode::read).read(0, enough); });
  return text ? std::move(text.value()) : std::string();
}

namespace {

/// Windows lets an open file be moved and removed, but not replaced.
void rename_over_open_file(const fs::path& from, const fs::path& to, std::error_code& problem) {
  const fs::path aside = fs::path(from) += ".tmp";
  std::error_code ignored;
  if (!fs::is_regular_file(to, ignored)) return;
  fs::rename(to, aside, problem);
  if (problem) return;
  fs::rename(from, to, problem);
  if (problem) {
    fs::rename(aside, to, ignored);
  } else {
    fs::remove(aside, ignored);
  }
}

}  // namespace

void replace_file(const fs::path& path, std::string_view bytes, file::mode opening,
                  const std::function<void(const fs::path&)>& prepare) {
  fs::path temporary = path;
  temporary += cat('.', std::random_device()(), ".tmp");
  try {
    file(temporary, opening).write(bytes);
    if (prepare) prepare(temporary);
    std::error_code problem;
    fs::rename(temporary, path, problem);
    if (problem && is_windows) rename_over_open_file(temporary, path, problem);
    if (problem) {
      fail(errc::io_error, "Cannot write ", in_quotes(utf8(path)), ": ", problem.message(), ".");
    }
  } catch (...) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

std::vector<fs::path> list_folder(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code problem;
  for (fs::directory_iterator each(folder, problem), end; !problem && each != end;
       each.increment(problem)) {
    found.push_back(each->path());
  }
  std::ranges::sort(found);
  return found;
}

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

fs::path real_path(const fs::path& path) {
  std::error_code problem;
  fs::path resolved = fs::canonical(path, problem);
  return problem ? path : resolved;
}

}  // namespace cudacompat::system
