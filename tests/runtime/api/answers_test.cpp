#include <cudacompat/driver_table.hpp>

#include <map>
#include <set>

#include "format/host/runtime_marks.hpp"
#include "format/image/elf.hpp"
#include "runtime/api/programs.hpp"
#include "system/driver_symbols.hpp"

namespace test {
namespace {

using names = std::set<std::string>;

names cuda_symbols(const std::string& file, bool defined) {
  const std::string bytes = cc::system::read_file(file);
  names found;
  for (const auto& symbol :
       cc::format::elf_file(bytes).symbols(cc::format::elf_section::dynamic_symbols)) {
    const bool is_call = symbol.text.starts_with("cuda") || symbol.text.starts_with("__cuda");
    if (is_call && (symbol.section != 0) == defined && !symbol.text.starts_with("cudacompat"))
      found.emplace(symbol.text);
  }
  return found;
}

struct major_version {
  std::string ours, nvidias;
  std::vector<std::string> programs;
};

std::vector<major_version> majors() {
  std::vector<major_version> all = {
      {TEST_OUR_RUNTIME, TEST_NVIDIA_RUNTIME, {"api", "api_linked_per_thread"}}};
  if (std::string_view(TEST_API_PROGRAMS).contains("12")) {
    all.push_back({fs::path(TEST_OUR_RUNTIME).replace_extension("12"),
                   cat(TEST_COMPONENTS_DIR, "/cuda-12.9/lib/libcudart.so.12"),
                   {"api_12", "api_12_linked_per_thread"}});
  }
  return all;
}

/// The rows of the calls that need a driver later than CUDA 7.0's, by its branch.
std::string table_of_floors() {
  const std::string bytes = cc::system::read_file(TEST_OUR_RUNTIME);
  std::map<int, names> by_branch;
  for (const auto& call : cc::format::own_runtime(cc::format::read_contents(bytes)).calls) {
    if (const cc::cuda_version since = cc::system::first_driver_with(call.entry_point);
        since.known())
      by_branch[cc::release_of(since).branch].insert(
          cat('`', call.name.substr(0, call.name.find('_')), '`'));
  }
  std::string table = "| Driver | Calls |\n|---|---|\n";
  for (const auto& [branch, calls] : by_branch)
    table += cat("| ", branch, " | ", cc::join(calls, ", "), " |\n");
  return table;
}

}  // namespace

TEST_CASE("on the simulated driver, old and new, we give NVIDIA's recorded answers") {
  for (const char* driver : {"cuda=13000 gpus=90", "cuda=11040 gpus=86", "cuda=10020 gpus=75"}) {
    const scoped_environment machine("SIMULATED_DRIVER", driver);
    for (const char* chapter : recorded_chapters) {
      INFO(cat(driver, ' ', chapter));
      check_same_lines(under_our_runtime("api", {chapter}),
                       cc::system::read_file(recording_of(chapter)));
    }
  }
}

TEST_CASE("we export what NVIDIA's runtime does, but for what the manual leaves out") {
  const std::string page = cc::system::read_file(source_path("../docs/runtime.md"));
  const std::string_view rest = cc::text_after(page, "is left out.");
  const std::string_view manual = rest.substr(0, rest.find("\n-"));
  for (const major_version& major : majors()) {
    const names ours = cuda_symbols(major.ours, true);
    const names nvidias = cuda_symbols(major.nvidias, true);
    for (const std::string& name : ours) CHECK_MESSAGE(nvidias.count(name) == 1, name);
    for (const std::string& name : nvidias) {
      const bool is_left_out = name.contains("EGL") || name.contains("Egl") ||
                               name.contains("VDPAU") ||
                               manual.contains(cat('`', name.substr(0, name.find("_ptsz")), '`'));
      CHECK_MESSAGE((ours.count(name) == 1 || is_left_out), name);
    }
  }
}

TEST_CASE("the differential programs call everything that we export") {
  for (const major_version& major : majors()) {
    names unused = cuda_symbols(major.ours, true);
    CHECK(unused.size() > 400);
    for (const std::string& program : major.programs) {
      for (const std::string& name : cuda_symbols(api_program(program), false)) unused.erase(name);
    }
    CHECK(cc::join(unused, " ") == "");
  }
}

TEST_CASE("the manual has each call's oldest driver; UPDATE_DOCS=1 rewrites that") {
  const fs::path page = source_path("../docs/runtime-calls.md");
  const std::string text = cc::system::read_file(page);
  const std::string expected = text.substr(0, text.find("| Driver | Calls |")) + table_of_floors();
  if (cc::system::environment("UPDATE_DOCS") == "1") cc::system::replace_file(page, expected);
  CHECK(cc::system::read_file(page) == expected);
}

}  // namespace test
