#pragma once

#include <string>
#include <vector>

namespace cudacompat::cli {

struct audit_settings {
  bool skips_bundles = false;
  std::vector<std::string> optional;      ///< Patterns of what the program can do without.
  std::vector<std::string> alternatives;  ///< Patterns of files or folders of which one is enough.
  std::vector<std::string> toolkits;
};

struct audit_arguments {
  std::vector<std::string> files;
  std::string driver;
  std::string gpu;
  std::vector<std::string> nvrtc;
  std::string machine_file;
  std::string min_driver;
  std::vector<std::string> architectures;
  std::string since;
  audit_settings settings;
  bool details = false;
  bool json = false;
};

int audit(const audit_arguments& arguments);

}  // namespace cudacompat::cli
