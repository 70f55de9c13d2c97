#include "source/disk_cache.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "common/utf8.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view extension = ".ccjit";
constexpr std::size_t key_size = 32;
constexpr int default_megabytes = 1024;

/// A process that holds a lock for longer is likely stopped, and is no longer waited for.
constexpr auto longest_wait = 10min;

fs::path default_folder() {
  const auto absolute = [](const char* variable) {
    const fs::path folder = utf8_path(system::environment(variable));
    return folder.is_absolute() ? folder : fs::path();
  };
  fs::path base = absolute(system::is_windows ? "LOCALAPPDATA" : "XDG_CACHE_HOME");
  if (base.empty() && !system::is_windows && !absolute("HOME").empty()) {
    base = absolute("HOME") / ".cache";
  }
  return base.empty() ? base : base / "cudacompat";
}

bool is_ours(const std::string& name) {
  return name.find_first_not_of("0123456789abcdef") == key_size &&
         name.substr(key_size).starts_with(extension) &&
         (name.size() == key_size + extension.size() || name.ends_with(".lock") ||
          name.ends_with(".tmp"));
}

void remove_quietly(const fs::path& file) {
  std::error_code ignored;
  fs::remove(file, ignored);
}

}  // namespace

disk_cache::disk_cache() {
  const std::string size = system::environment("CUDACOMPAT_CACHE_MB");
  std::string_view digits = size;
  const int megabytes = take_number(digits);
  capacity_ = static_cast<std::uint64_t>(megabytes >= 0 ? megabytes : default_megabytes) << 20;

  if (system::environment("CUDACOMPAT_CACHE") == "off") return;
  ignoring_failure([&] {
    const std::string named = system::environment("CUDACOMPAT_CACHE_DIR");
    folder_ = named.empty() ? default_folder() : fs::absolute(utf8_path(named));
  });
}

fs::path disk_cache::path_of(const std::string& key) const { return folder_ / cat(key, extension); }

bool disk_cache::prepare_folder() const {
  if (folder_.empty()) return false;
  system::make_private_folder(folder_);
  return system::is_private_folder(folder_);
}

std::shared_ptr<const system::file> disk_cache::open(const std::string& key) const {
  std::shared_ptr<const system::file> file;
  if (folder_.empty() || !system::is_private_folder(folder_) || !system::is_present(path_of(key)))
    return file;
  ignoring_failure([&] {
    auto opened = std::make_shared<const system::file>(path_of(key), system::file::mode::read);
    if (opened->is_private()) file = std::move(opened);
  });
  return file;
}

format::shared_reader disk_cache::find(const std::string& key) const {
  format::shared_reader found;
  const std::shared_ptr<const system::file> file = open(key);
  if (!file) return found;
  ignoring_failure([&] {
    format::shared_reader entry = format::reader_owning(file);
    if (entry->label() != key || entry->variant_count() != 1) return;
    if (entry->describe(0).kind == code_kind::source) return;
    file->touch();
    found = std::move(entry);
  });
  return found;
}

void disk_cache::store(const std::string& key, std::string_view bundle) const {
  ignoring_failure([&] {
    if (bundle.size() > capacity_ || !prepare_folder()) return;
    system::replace_file(path_of(key), bundle, system::file::mode::create_private);
    trim();
  });
}

void disk_cache::remove(const std::string& key) const {
  if (!folder_.empty() && system::is_private_folder(folder_)) remove_quietly(path_of(key));
}

std::shared_ptr<const void> disk_cache::lock(const std::string& key,
                                             const progress* watcher) const {
  std::shared_ptr<const void> held;
  const fs::path path = path_of(key) += ".lock";
  ignoring_failure([&] {
    if (!prepare_folder()) return;
    auto file = std::make_shared<system::file>(path, system::file::mode::lock);
    const auto deadline = std::chrono::steady_clock::now() + longest_wait;
    while (!file->try_lock()) {
      if (std::chrono::steady_clock::now() > deadline) return;
      if (watcher != nullptr) watcher->check();
      std::this_thread::sleep_for(5ms);
    }
    // Whoever still waits on the removed file finds the entry when its turn comes.
    held = std::shared_ptr<const void>(file.get(),
                                       [file, path](const void*) { remove_quietly(path); });
  });
  if (watcher != nullptr) watcher->check();
  return held;
}

std::vector<disk_cache::stored_file> disk_cache::files() const {
  std::vector<stored_file> found;
  for (const fs::path& path : system::list_folder(folder_)) {
    const std::string name = utf8(path.filename());
    std::error_code gone;
    if (!is_ours(name) || !fs::is_regular_file(fs::symlink_status(path, gone))) continue;
    const std::uint64_t size = fs::file_size(path, gone);
    if (!gone)
      found.push_back({path, size, fs::last_write_time(path, gone), name.ends_with(extension)});
  }
  std::ranges::sort(found,
                    [](const stored_file& a, const stored_file& b) { return a.used < b.used; });
  return found;
}

void disk_cache::trim() const {
  const std::vector<stored_file> all = files();
  std::uint64_t total = 0;
  for (const stored_file& each : all) total += each.is_entry ? each.size : 0;
  const auto abandoned_before = fs::file_time_type::clock::now() - 1h;
  for (const stored_file& each : all) {
    if (each.is_entry ? total <= capacity_ : each.used > abandoned_before) continue;
    remove_quietly(each.path);
    if (each.is_entry) total -= each.size;
  }
}

}  // namespace cudacompat::load
