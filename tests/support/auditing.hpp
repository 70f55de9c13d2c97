#pragma once

#include "support/made_up_fatbin.hpp"
#include "support/packing.hpp"

namespace test {

inline constexpr int uncertain = -1;

/// 0, `uncertain`, or the error that the driver would give; 1 if there is no such number.
inline int audited(const std::string& file, const std::string& driver, const std::string& gpu,
                   std::vector<std::string> options = {}) {
  options.insert(options.begin(), {"audit", file, "--driver", driver, "--gpu", gpu, "--json"});
  const program_run done = run(TEST_PROGRAM, options);
  INFO(done.output);
  if (done.status == 0 || done.status == 3) return done.status == 0 ? 0 : uncertain;
  REQUIRE(done.status == 1);
  return done.json()["machines"][0]["problems"][0].value("driver_status", 1);
}

/// What audit prints for one machine, on one line.
inline std::string audit_says(int status, const std::string& file, const char* driver,
                              const char* gpu) {
  return unwrapped(
      cudacompat_exits(status, {"audit", file, "--driver", driver, "--gpu", gpu}).output);
}

inline void check_fits_a_terminal(const std::string& output) {
  constexpr std::size_t most_lines = 32;
  const std::vector<std::string_view> lines = cc::split(output, "\n");
  CHECK_MESSAGE(lines.size() <= most_lines, output);
  for (const std::string_view line : lines) CHECK_MESSAGE(line.size() <= 100, std::string(line));
  CHECK_FALSE(output.contains("\033"));
}

/// Runs a command of the shell in the folder.
inline std::string shell(const sandbox& folder, const std::string& command) {
  const auto done = cc::system::run("/bin/bash", {"-ec", command}, utf8_path(folder / ""));
  REQUIRE_MESSAGE(done.status == 0, command, "\n", done.output);
  return done.output;
}

/// A shared library of plain C that has these bytes among its data, with nothing after them.
inline std::string library_holding(const sandbox& folder, const std::string& name,
                                   std::string_view bytes, const char* section = ".rodata") {
  folder.write("held", bytes);
  folder.write("holder.s",
               cat(".section ", section, "\n.ascii \"text before\"\n.incbin \"held\"\n"));
  folder.write(name, "");
  shell(folder, cat("cc -shared -s -nostdlib -z noexecstack holder.s -o '", name, "'"));
  return folder / name;
}

}  // namespace test
