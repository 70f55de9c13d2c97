#include <map>

#include "support/packing.hpp"

namespace test {
namespace {

using words = std::vector<std::string>;

/// Two sources, of which only the first includes a header.
struct rebuilding : packing {
  rebuilding() { write("last/value.cuh", "#define VALUE 1\n"); }

  /// Builds with the earlier results, checks that against a build without, and returns how many
  /// results are new.
  int rebuild(words arguments = {}) {
    arguments.insert(arguments.begin(),
                     {"--architectures=75", "-I", *this / "first", "-I", *this / "last"});
    arguments.insert(arguments.begin(), sources.begin(), sources.end());
    const std::string said = pack(0, arguments).output;
    const std::string from_scratch = read("out.ccb");
    const auto before = results();
    arguments.insert(arguments.begin(), {"--reuse", *this / "steps"});
    CHECK(pack(0, arguments).output == said);
    CHECK((read("out.ccb") == from_scratch));
    int written = 0;
    for (const auto& [file, time] : results())
      written += !before.contains(file) || before.at(file) != time ? 1 : 0;
    return written;
  }

  std::map<fs::path, fs::file_time_type> results() const {
    std::map<fs::path, fs::file_time_type> times;
    for (const fs::path& file : cc::system::list_folder(utf8_path(*this / "steps/b")))
      times[file] = fs::last_write_time(file);
    return times;
  }

  words sources = {
      write("a.cu", "#include <value.cuh>\n__global__ void a(float* p) { *p = VALUE / *p; }"),
      write("b.cu", "__global__ void b(int* p) { int unused; *p = 2; }")};
};

constexpr int steps_of_a_source = 5;  // nvcc, then ptxas and zstd for the cubin and for the PTX.

}  // namespace

TEST_CASE("a rebuild redoes only what has changed, and gives the same bytes and warnings") {
  rebuilding work;
  constexpr int with_nvrtc = steps_of_a_source + 2;
  CHECK(work.rebuild({"--embed-source"}) == 2 * with_nvrtc);
  CHECK(work.rebuild({"--embed-source"}) == 0);
  work.write("last/value.cuh", "#define VALUE 3\n");
  // The other source's three parts may have been compressed against those that have changed.
  const int redone = work.rebuild({"--embed-source"});
  CHECK((redone >= with_nvrtc && redone <= with_nvrtc + 3));
  CHECK(work.results().size() == 2 * with_nvrtc);
}

TEST_CASE("a rebuild sees changes that touch no file that it has read") {
  rebuilding work;
  work.sources.pop_back();
  work.rebuild();
  work.write("first/value.cuh", "#ifndef VALUE\n#define VALUE 5\n#endif\n");
  CHECK(work.rebuild() == steps_of_a_source);
  CHECK(work.rebuild({"-DVALUE=6"}) == steps_of_a_source);
  for (const char* option : {"-DVALUE=7", "-DVALUE=7 -prec-div=false"}) {
    // In quotes, since nvcc splits the value at spaces.
    CHECK(work.rebuild({"--", "--options-file", cat('"', work.write("options", option), '"')}) ==
          steps_of_a_source);
  }
}

TEST_CASE("a damaged result is made again, and other files are left alone") {
  rebuilding work;
  work.sources.pop_back();
  work.rebuild();
  for (const auto& [file, time] : work.results()) {
    std::string bytes = cc::system::read_file(file);
    bytes[bytes.size() / 2] ^= 1;
    cc::system::replace_file(file, bytes);
  }
  work.write("steps/b/notes.txt", "mine");
  CHECK(work.rebuild() == steps_of_a_source);
  CHECK(work.read("steps/b/notes.txt") == "mine");
  check_contains(work.pack(2, {work.sources[0], "--reuse", work / "a.cu"}).output,
                 {"Cannot create"});
}

}  // namespace test
