#pragma once

#include "support/program.hpp"
#include "system/file.hpp"

namespace test {

/// The chapters of basics.cu, whose answers depend on no kernel's result and on no model of GPU.
inline constexpr const char* recorded_chapters[] = {
    "error_names", "last_error", "lazy_start", "reset", "allocation", "symbols", "launch_errors"};

inline fs::path recording_of(std::string_view chapter) {
  return source_path(cat("runtime/answers/", chapter, ".txt"));
}

inline std::string api_program(std::string_view name) { return cat(TEST_API_DIR, '/', name); }

/// With no chapter, the names of all.
inline std::string under_our_runtime(std::string_view program, std::vector<std::string> chapter) {
  chapter.insert(chapter.begin(), {"run", "--", api_program(program)});
  return cudacompat_exits(0, chapter).output;
}

/// Reports each line that differs.
inline void check_same_lines(std::string_view ours, std::string_view nvidias) {
  CHECK_FALSE(nvidias.empty());
  while (!ours.empty() || !nvidias.empty())
    CHECK(std::string(cc::take_line(ours)) == std::string(cc::take_line(nvidias)));
}

}  // namespace test
