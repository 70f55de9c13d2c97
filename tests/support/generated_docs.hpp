#pragma once

#include "support/support.hpp"
#include "system/file.hpp"

namespace test {

/// From the first line of `tables` on, the page must be just that. UPDATE_DOCS=1 makes it so.
inline void check_page_ends_with(std::string_view name, const std::string& tables) {
  const fs::path page = source_path(cat("../docs/", name));
  const std::string text = cc::system::read_file(page);
  const std::string expected =
      text.substr(0, text.find(tables.substr(0, tables.find('\n')))) + tables;
  if (cc::system::environment("UPDATE_DOCS") == "1") cc::system::replace_file(page, expected);
  CHECK(cc::system::read_file(page) == expected);
}

}  // namespace test
