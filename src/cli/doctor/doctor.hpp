#pragma once

#include <string>

namespace cudacompat::cli {

struct doctor_arguments {
  std::string root = "/";
  bool json = false;
};

int doctor(const doctor_arguments& arguments);

}  // namespace cudacompat::cli
