#include <cudacompat/rules.hpp>

#include "support/generated_docs.hpp"

namespace test {
namespace {

std::string tables() {
  std::string text =
      "| CUDA | Branch | First on Linux | First on Windows | Newest PTX ISA "
      "|\n|---|---|---|---|---|\n";
  for (const cc::driver_release& row : cc::driver_table) {
    text += cat("| ", row.cuda, " | ", row.branch, " | ", row.first_on_linux, " | ",
                row.first_on_windows, " | ", row.ptx, " |\n");
  }
  text +=
      "\n| GPU | Generation | Toolkits | Last driver | First PTX ISA |\n|---|---|---|---|---|\n";
  for (const cc::gpu_model& row : cc::gpu_table) {
    text += cat("| sm_", row.sm, " | ", row.generation, row.tegra ? " (Tegra)" : "", " | ",
                row.first_toolkit, row.last_toolkit.known() ? cat(" to ", row.last_toolkit) : " on",
                " | ", row.last_driver.known() ? cat("CUDA ", row.last_driver) : "current", " | ",
                row.first_ptx, " |\n");
  }
  return text;
}

}  // namespace

TEST_CASE("the tables in the docs are those of the rules; UPDATE_DOCS=1 rewrites them") {
  check_page_ends_with("compatibility.md", tables());
}

}  // namespace test
