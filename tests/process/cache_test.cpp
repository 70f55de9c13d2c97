#include <future>

#include "source/disk_cache.hpp"
#include "support/own_cache.hpp"
#include "support/packing.hpp"
#include "system/nvrtc_search.hpp"

namespace test {
namespace {

struct cached_app : own_cache {
  /// The app's log.
  static std::string start() { return expect(0, TEST_APP, {"source"}).output; }
  static bool compiles() { return start().contains("compiling"); }
};

/// The real NVRTC behind one that counts and fails.
std::string wrapped_nvrtc(const sandbox& files, std::string& real) {
  const cc::nvrtc_info found = cc::system::find_nvrtc({}).at(0);
  const std::string builtins = cat("libnvrtc-builtins.so.", found.version);
  real = found.path;
  fs::create_symlink(fs::path(real).parent_path() / builtins, files / builtins);
  return files.write("libnvrtc.so", cc::system::read_file(TEST_FAULTY_NVRTC));
}

}  // namespace

TEST_CASE("32 processes that want one entry compile it once") {
  const cached_app app;
  std::string real;
  const scoped_environment wrapper("CUDACOMPAT_NVRTC", wrapped_nvrtc(app, real));
  const scoped_environment settings[] = {{"REAL_NVRTC", real}, {"FAIL_CALL", "-1"}};
  std::vector<std::future<program_run>> runs(32);
  for (auto& each : runs)
    each = std::async(std::launch::async, [] { return run(TEST_APP, {"source"}); });
  int compiles = 0;
  for (auto& each : runs) {
    const program_run done = each.get();
    CHECK_MESSAGE(done.status == 0, done.output);
    compiles += done.output.contains("nvrtcCompileProgram") ? 1 : 0;
  }
  CHECK(compiles == 1);
  CHECK(app.cache_files().size() == 1);
}

TEST_CASE("each NVRTC call fails in turn, and the next way is taken") {
  const cached_app app;
  std::string real;
  const scoped_environment wrapper("CUDACOMPAT_NVRTC",
                                   cat(wrapped_nvrtc(app, real), ':', TEST_TOOLKIT_DIR));
  const scoped_environment settings[] = {{"REAL_NVRTC", real}, {"CUDACOMPAT_CACHE", "off"}};
  int call = 0;
  for (std::string log = "fault"; log.contains("fault"); ++call) {
    const scoped_environment which("FAIL_CALL", cat(call));
    log = cached_app::start();
    CHECK_FALSE(log.contains("leaked"));
  }
  CHECK(call > 5);
}

TEST_CASE("each file-system call fails in turn, on a miss and on a hit, and select works") {
  const cached_app app;
  for (const bool is_hit : {false, true}) {
    int call = 0;
    for (std::string log = "fault"; log.contains("fault"); ++call) {
      if (!is_hit) fs::remove_all(app / "cache");
      {
        const scoped_environment faults[] = {{"LD_PRELOAD", TEST_FAULTY_FILES},
                                             {"FAIL_CALL", cat(call)}};
        log = cached_app::start();
      }
      check_contains(cached_app::start(), {"chosen"});
    }
    CHECK(call > 5);
  }
}

TEST_CASE("a writer that is killed leaves no lock held and no entry cut short") {
  const cached_app app;
  {
    const scoped_environment faults[] = {{"LD_PRELOAD", TEST_FAULTY_FILES}, {"KILL_AT_WRITE", "1"}};
    expect(-1, TEST_APP, {"source"});
  }
  CHECK(cached_app::compiles());
  CHECK_FALSE(cached_app::compiles());
}

TEST_CASE("the cache is private, and one that others can write to is not trusted") {
  const cached_app app;
  CHECK(cached_app::compiles());
  const fs::path entry = app.cache_files().at(0);
  CHECK(fs::status(app / "cache").permissions() == fs::perms::owner_all);
  for (const fs::path& path : {fs::path(app / "cache"), entry}) {
    CHECK_FALSE(cached_app::compiles());
    fs::permissions(path, fs::perms::group_write, fs::perm_options::add);
    CHECK(cached_app::compiles());
    fs::permissions(path, fs::perms::group_write, fs::perm_options::remove);
  }
}

TEST_CASE("the least recently used entries go first") {
  const cached_app app;
  cached_app::start();
  const fs::path used = app.cache_files().at(0);
  const scoped_environment small("CUDACOMPAT_CACHE_MB", "1");
  const cc::load::disk_cache cache;
  const auto age = [](const fs::path& file, int days) {
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(24 * days));
  };
  cache.store(std::string(32, '1'), std::string(600000, 'x'));
  age(used, 2);
  age(app / cat("cache/", std::string(32, '1'), ".ccjit"), 1);
  CHECK_FALSE(cached_app::compiles());
  cache.store(std::string(32, '2'), std::string(600000, 'x'));
  CHECK(app.cache_files().size() == 2);
  CHECK(fs::exists(used));
}

}  // namespace test
