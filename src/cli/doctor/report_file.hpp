#pragma once

#include "cli/doctor/diagnosis.hpp"
#include "report/json.hpp"

// The doctor's report, format 1. Later releases keep reading it.
namespace cudacompat::cli {

/// Safe to send to a vendor: no user or host name, and no GPU's serial.
load::json write_doctor_report(const machine_facts& facts, const std::vector<finding>& findings,
                               const std::filesystem::path& root);

struct reported_machines {
  std::vector<machine> machines;  ///< One for each GPU.
  std::string library;            ///< The driver's.
};

/// Fails with `errc::no_compatible_code` if no driver could start there.
reported_machines read_doctor_report(const std::string& file);

}  // namespace cudacompat::cli
