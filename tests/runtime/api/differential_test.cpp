#include "runtime/api/programs.hpp"

namespace test {
namespace {

std::string under_nvidias_runtime(std::string_view program, const std::string& chapter) {
  const scoped_environment path(
      "LD_LIBRARY_PATH",
      cat(fs::path(TEST_NVIDIA_RUNTIME).parent_path().string(), ':', TEST_COMPONENTS_DIR,
          "/cuda-12.9/lib:", cc::system::environment("LD_LIBRARY_PATH")));
  return expect(0, api_program(program), {chapter}).output;
}

/// Before driver 525, device-linked code can have its `__managed__` variables in one context only.
bool works_on_driver_470(std::string_view program, std::string_view chapter) {
  return !chapter.starts_with("recent_") &&
         !(program.contains("linked") && chapter == "own_context");
}

void compare_chapters(std::string_view program) {
  const std::string chapters = under_our_runtime(program, {});
  for (const std::string_view name : cc::split(chapters, "\n")) {
    const std::string chapter(name);
    INFO(cat(program, ' ', chapter));
    // Device-linked code is registered only after the constructors of all its sources.
    const bool launches_early = chapter == "thrust_scan" && !program.contains("linked");
    const scoped_environment early("LAUNCH_OUTSIDE_MAIN", launches_early ? "1" : "");
    const std::string expected = under_nvidias_runtime(program, chapter);
    check_same_lines(under_our_runtime(program, {chapter}), expected);
    if (program.contains("12") || !works_on_driver_470(program, chapter)) continue;
    INFO("as on driver 470");
    const scoped_environment old("CUDACOMPAT_MAX_DRIVER", "470");
    check_same_lines(under_our_runtime(program, {chapter}), expected);
  }
}

}  // namespace

TEST_CASE("every chapter prints under our runtime what it does under NVIDIA's") {
  for (const std::string_view program : cc::split(TEST_API_PROGRAMS, " ")) {
    SUBCASE(std::string(program).c_str()) { compare_chapters(program); }
  }
}

TEST_CASE("the recordings are NVIDIA's answers; UPDATE_ANSWERS=1 makes them anew") {
  for (const char* chapter : recorded_chapters) {
    const std::string answers = under_nvidias_runtime("api", chapter);
    if (cc::system::environment("UPDATE_ANSWERS") == "1")
      cc::system::replace_file(recording_of(chapter), answers);
    check_same_lines(cc::system::read_file(recording_of(chapter)), answers);
  }
}

}  // namespace test
