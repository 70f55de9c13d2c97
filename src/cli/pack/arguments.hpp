#pragma once

#include <string>
#include <vector>

namespace cudacompat::cli {

struct pack_arguments {
  std::vector<std::string> inputs;
  std::string name;
  std::string output;
  std::vector<std::string> architectures;
  std::string min_driver;
  std::vector<std::string> toolkits;
  std::vector<std::string> instantiations;
  std::vector<std::string> include_directories;
  std::vector<std::string> definitions;
  std::vector<std::string> run_time_definitions;
  std::vector<std::string> nvcc_options;
  bool embed_source = false;
  unsigned jobs = 0;
  std::string embed_folder;
  std::string object_format;
  std::string depfile;
  std::string reuse_folder;
  bool json = false;
};

int pack(const pack_arguments& arguments);

}  // namespace cudacompat::cli
