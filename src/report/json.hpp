#pragma once

#include <cudacompat/report.hpp>

#include <nlohmann/json.hpp>

// One JSON spelling of each public type, for reports and for the program's --json.
namespace cudacompat::load {

using json = nlohmann::ordered_json;

json to_json(const image& code);
json to_json(const gpu_info& gpu);
json to_json(const nvrtc_info& nvrtc);
json to_json(const machine& host);
json to_json(const report& log);

const char* name_of(answer runs);

/// Indented ASCII, so that no name can hold a terminal's escape; bytes that are not UTF-8 are
/// replaced.
std::string dump(const json& value);

}  // namespace cudacompat::load
