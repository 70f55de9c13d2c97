#pragma once

#include <nlohmann/json.hpp>

#include "support/support.hpp"
#include "system/subprocess.hpp"

namespace test {

struct program_run {
  int status;
  std::string output;

  nlohmann::json json() const { return nlohmann::json::parse(output); }
};

inline program_run run(const std::string& program, const std::vector<std::string>& arguments) {
  cc::system::finished_process done = cc::system::run(utf8_path(program), arguments);
  return {done.status, std::move(done.output)};
}

/// Runs a program, checks its exit status, and returns what it printed.
inline program_run expect(int status, const std::string& program,
                          const std::vector<std::string>& arguments) {
  program_run done = run(program, arguments);
  REQUIRE_MESSAGE(done.status == status, cat(cc::join(arguments, " "), '\n', done.output));
  return done;
}

inline program_run cudacompat_exits(int status, const std::vector<std::string>& arguments) {
  return expect(status, TEST_PROGRAM, arguments);
}

inline std::string toolkit_program(std::string_view name) {
  return cat(TEST_TOOLKIT_DIR, "/bin/", name);
}

/// "sm_75 compute_75 source": what `inspect --json` lists.
inline std::string targets_in(const std::string& file) {
  std::vector<std::string> targets;
  const nlohmann::json listing = cudacompat_exits(0, {"inspect", file, "--json"}).json();
  for (const auto& image : listing["images"])
    targets.push_back(image[image["kind"] == "source" ? "kind" : "target"]);
  return cc::join(targets, " ");
}

}  // namespace test
