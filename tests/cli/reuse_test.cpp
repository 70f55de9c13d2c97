#include <map>

#include "support/packing.hpp"

namespace test {
namespace {

/// Two sources, of which only the first includes a header.
struct rebuilding : packing {
  rebuilding() { write("value.cuh", "#define VALUE 1\n"); }

  /// Builds with the earlier results, checks that against a build without, and returns how many
  /// tools ran.
  int rebuild(std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {first, second, "--architectures=75", "--embed-source"});
    const std::string said = pack(0, arguments).output;
    const std::string from_scratch = read("out.ccb");
    const auto before = results();
    arguments.insert(arguments.begin(), {"--reuse", *this / "steps"});
    CHECK(pack(0, arguments).output == said);
    CHECK((read("out.ccb") == from_scratch));
    int written = 0;
    for (const auto& [file, time] : results())
      written += before.count(file) == 0 || before.at(file) != time ? 1 : 0;
    return written;
  }

  std::map<fs::path, fs::file_time_type> results() const {
    std::map<fs::path, fs::file_time_type> times;
    for (const fs::path& file : cc::system::list_folder(fs::u8path(*this / "steps")))
      times[file] = fs::last_write_time(file);
    return times;
  }

  const std::string first =
      write("a.cu", "#include \"value.cuh\"\n__global__ void a(int* p) { *p = VALUE; }");
  const std::string second = write("b.cu", "__global__ void b(int* p) { int unused; *p = 2; }");
};

constexpr int tools_for_a_source = 4;  // nvcc, ptxas for the cubin and for the PTX, and NVRTC.

}  // namespace

TEST_CASE(
    "a rebuild runs only the tools whose input has changed, and gives the same bytes and "
    "warnings") {
  rebuilding work;
  CHECK(work.rebuild() == 2 * tools_for_a_source);
  CHECK(work.rebuild() == 0);
  work.write("value.cuh", "#define VALUE 3\n");
  CHECK(work.rebuild() == tools_for_a_source);
  CHECK(work.rebuild({"--", "-maxrregcount=32"}) > tools_for_a_source);
  CHECK(work.results().size() == 2 * tools_for_a_source);
}

TEST_CASE("a damaged result is made again, and other files are left alone") {
  rebuilding work;
  work.rebuild();
  for (const auto& [file, time] : work.results()) {
    std::string bytes = cc::system::read_file(file);
    bytes[bytes.size() / 2] ^= 1;
    cc::system::replace_file(file, bytes);
  }
  work.write("steps/notes.txt", "mine");
  CHECK(work.rebuild() == 2 * tools_for_a_source);
  CHECK(work.read("steps/notes.txt") == "mine");
}

TEST_CASE("a header that is saved during a compile is not taken as compiled") {
  rebuilding work;
  fs::last_write_time(fs::u8path(work / "value.cuh"),
                      fs::file_time_type::clock::now() + std::chrono::hours(1));
  CHECK(work.rebuild() == 2 * tools_for_a_source - 1);
}

}  // namespace test
