#include <set>
#include "common/spelling.hpp"
#include "format/image/elf.hpp"
#include "matrix/components.hpp"
#include "system/driver_symbols.hpp"

namespace test {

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
        CHECK_MESSAGE((exported.count(cat("cu", name)) != 0) == (row.since <= driver.cuda),
                      std::string(name));
      }
    }
    // Each entry point that the loader asks for, in the driver that it would ask.
    const std::string header = cc::system::read_file(source_path("../src/system/driver.hpp"));
    for (std::size_t at = 0; (at = header.find("\"cu", at + 1)) != std::string::npos;) {
      const std::string name = header.substr(at + 1, header.find('"', at + 1) - at - 1);
      const bool is_due = cc::system::first_driver_with(name) <= driver.cuda;
      CHECK_MESSAGE((exported.count(name) != 0) == is_due, name);
    }
  }
}

}  // namespace test
