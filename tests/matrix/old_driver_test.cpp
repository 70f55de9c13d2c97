#include <algorithm>
#include <set>
#include "common/spelling.hpp"
#include "format/host/host_file.hpp"
#include "format/image/elf.hpp"
#include "matrix/components.hpp"
#include "system/driver_symbols.hpp"

namespace test {
namespace {

/// The loader's and the runtime's, from the strings by which our shared runtimes look them up.
std::set<std::string> entry_points_in_use() {
  std::set<std::string> names;
  for (const fs::path& runtime : cc::system::list_folder(TEST_SHARED_RUNTIMES)) {
    const std::string bytes = cc::system::read_file(runtime);
    for (const std::string_view data : cc::format::read_contents(bytes).data) {
      for (const std::string_view text : cc::split(data, {":\0", 2})) {
        const bool is_name = std::ranges::all_of(text, cc::is_word);
        if (is_name && text.size() > 5 && text.starts_with("cu") && text[2] <= 'Z')
          names.emplace(text);
      }
    }
  }
  CHECK(names.size() > 300);
  return names;
}

}  // namespace

TEST_CASE("the loader works with the real old drivers as far as they go, and knows their symbols") {
  for (const old_driver& driver : old_drivers) {
    const scoped_environment path("LD_LIBRARY_PATH", driver.library(""));
    const nlohmann::json report = cudacompat_exits(1, {"doctor", "--json"}).json();
    CHECK(report["driver"]["cuda"] == to_string(driver.cuda));
    CHECK(report["gpus"].empty());

    const std::string bytes = cc::system::read_file(driver.library("libcuda.so.1"));
    std::set<std::string_view> exported;
    for (const auto& symbol :
         cc::format::elf_file(bytes).symbols(cc::format::elf_section::dynamic_symbols))
      exported.insert(symbol.text);
    for (const cc::system::driver_symbols& row : cc::system::later_driver_symbols) {
      for (const std::string_view name : cc::split(row.names, " ")) {
        CHECK_MESSAGE((exported.contains(cat("cu", name))) == (row.since <= driver.cuda),
                      std::string(name));
      }
    }
    // Each entry point that we ask for, in the driver that it would ask.
    for (const std::string& name : entry_points_in_use()) {
      const bool is_due = cc::system::first_driver_with(name) <= driver.cuda;
      CHECK_MESSAGE((exported.contains(name)) == is_due, name);
    }
  }
}

}  // namespace test
