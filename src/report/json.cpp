#include "report/json.hpp"

#include <cudacompat/driver_table.hpp>

namespace cudacompat {
namespace load {
namespace {

const char* name_of(outcome became) {
  switch (became) {
    case outcome::chosen: return "chosen";
    case outcome::refused: return "refused";
    case outcome::failed_self_test: return "failed_self_test";
    default: return "not_tried";
  }
}

json to_json(const candidate& candidate, const machine& host) {
  json object = {{"route", to_string(candidate.route)}};
  object.update(load::to_json(candidate.code));
  object["runs"] = load::name_of(candidate.verdict.runs);
  object["outcome"] = name_of(candidate.outcome);
  object["why"] = explain(candidate, host);
  object["serves_all"] = candidate.serves_all;
  if (candidate.restamped) object["restamped"] = true;
  if (candidate.cached) object["cached"] = true;
  if (!candidate.nvrtc.empty()) object["nvrtc"] = candidate.nvrtc;
  if (candidate.driver_status != 0) object["driver_status"] = candidate.driver_status;
  if (candidate.outcome != outcome::not_tried) object["milliseconds"] = candidate.milliseconds;
  return object;
}

}  // namespace

const char* name_of(answer runs) {
  return runs == answer::yes ? "yes" : runs == answer::no ? "no" : "uncertain";
}

json to_json(const image& code) {
  json object = {{"kind", to_string(code.kind)}, {"target", target_name(code)}};
  if (compiled_for(code) != code.target) {
    object["compiled_for"] = to_string(compiled_for(code), "compute_");
  }
  if (code.toolkit.known()) object["toolkit"] = to_string(code.toolkit);
  if (code.isa.known()) object["isa"] = to_string(code.isa);
  if (code.codec != compression::none) {
    object["compression"] = code.codec == compression::zstd ? "zstd" : "lz4";
  }
  return object;
}

json to_json(const gpu_info& gpu) {
  return {{"ordinal", gpu.ordinal}, {"name", gpu.name}, {"sm", to_string(architecture{gpu.sm})}};
}

json to_json(const nvrtc_info& nvrtc) {
  json object = {{"version", to_string(nvrtc.version)}, {"path", nvrtc.path}};
  if (!nvrtc.problem.empty()) object["problem"] = nvrtc.problem;
  return object;
}

json to_json(const machine& host) {
  if (!host.driver.known()) return nullptr;
  json copies = json::array();
  for (const nvrtc_info& nvrtc : host.nvrtc) copies.push_back(to_json(nvrtc));
  return {{"cuda", to_string(host.driver)},
          {"branch", release_of(host.driver).branch},
          {"gpu", to_json(host.gpu)},
          {"nvrtc", std::move(copies)},
          {"ptx_jit", host.ptx_jit}};
}

json to_json(const report& log) {
  json candidates = json::array();
  for (const candidate& candidate : log.candidates)
    candidates.push_back(to_json(candidate, log.machine));
  json object = {{"machine", to_json(log.machine)},
                 {"bundle", log.bundle},
                 {"kernel", log.kernel},
                 {"candidates", std::move(candidates)},
                 {"milliseconds", log.milliseconds}};
  if (!log.error.empty()) object["error"] = log.error;
  return object;
}

std::string dump(const json& value) {
  return value.dump(2, ' ', true, json::error_handler_t::replace);
}

}  // namespace load

std::string report::json() const { return load::dump(load::to_json(*this)); }

}  // namespace cudacompat
