#include <cudacompat/plan.hpp>

#include "common/spelling.hpp"
#include "format/bundle/ingest.hpp"
#include "format/host/nvidia_libraries.hpp"
#include "support/support.hpp"

namespace test {
namespace {

using cc::answer;
using cc::code_kind;

cc::image cubin(const char* target, cc::cuda_version toolkit = {13, 0}) {
  return {code_kind::cubin, cc::parse_architecture(target), toolkit};
}

cc::image ptx(const char* target, cc::ptx_version isa) {
  return {code_kind::ptx, cc::parse_architecture(target), {}, isa, 0, true};
}

answer runs(const cc::image& code, cc::cuda_version driver, int sm) {
  return cc::rules::image_on(code, {driver, {sm}}).runs;
}

std::string ranking(const std::vector<cc::variant>& variants, const cc::machine& host,
                    const cc::preferences& preferences = {}) {
  std::vector<std::string> names;
  for (const cc::candidate& candidate : cc::plan(variants, host, preferences)) {
    if (candidate.verdict.runs == answer::no) continue;
    names.push_back(
        cat(candidate.route == cc::route::source ? cat(candidate.code.toolkit, ':') : "",
            target_name(candidate.code), candidate.verdict.runs == answer::uncertain ? "?" : ""));
  }
  return cc::join(names, " ");
}

cc::variant source(cc::cuda_version headers = {}) { return {{code_kind::source, {}, headers}}; }

}  // namespace

TEST_CASE("the rules agree with what real drivers did with each bare cubin and PTX") {
  int checked = 0;
  for (const recorded_answer& row : recorded_answers()) {
    if (row.image.ends_with(".fatbin")) continue;
    INFO(row.image, " on ", row.driver);
    const cc::image code = cc::format::builds_in(image_bytes(row.image)).at(0).code;
    CHECK(runs(code, row.driver, 90) == (row.status == 0 ? answer::yes : answer::no));
    ++checked;
  }
  CHECK(checked == 168);
}

TEST_CASE("a cubin runs within its major, and 'a' and 'f' narrow that") {
  CHECK(runs(cubin("80"), {13, 0}, 89) == answer::yes);
  CHECK(runs(cubin("86"), {13, 0}, 80) == answer::no);
  CHECK(runs(cubin("80"), {13, 0}, 90) == answer::no);
  CHECK(runs(cubin("100a"), {13, 0}, 103) == answer::no);
  CHECK(runs(cubin("100f"), {13, 0}, 103) == answer::yes);
  CHECK(runs(cubin("100f", {12, 9}), {12, 9}, 101) == answer::no);
  CHECK(runs(cubin("120f", {12, 9}), {12, 8}, 120) == answer::uncertain);
  CHECK(runs(cubin("120"), {13, 0}, 129) == answer::uncertain);
}

TEST_CASE("Tegra takes its own cubins and anyone's PTX, under either name") {
  CHECK(runs(cubin("87"), {13, 0}, 87) == answer::yes);
  CHECK(runs(cubin("80"), {13, 0}, 87) == answer::uncertain);
  CHECK(runs(cubin("87"), {13, 0}, 89) == answer::no);
  CHECK(runs(cubin("50", {10, 2}), {10, 2}, 53) == answer::no);
  CHECK(runs(ptx("80", {7, 0}), {11, 4}, 87) == answer::yes);
  CHECK(runs(cubin("101", {12, 9}), {13, 0}, 110) == answer::uncertain);
  CHECK(runs(ptx("101a", {8, 6}), {13, 0}, 110) == answer::yes);
  CHECK(runs(ptx("101f", {8, 8}), {13, 0}, 110) == answer::yes);
  CHECK(runs(ptx("110", {9, 0}), {13, 0}, 101) == answer::no);
  CHECK(ranking({{ptx("53", {4, 2})}, {ptx("50", {4, 0})}}, {{13, 0}, {61}}) ==
        "compute_50 compute_53");
}

TEST_CASE("a cubin needs a driver of its toolkit's major, and before 11 of its toolkit") {
  CHECK(runs(cubin("80", {11, 8}), {11, 4}, 80) == answer::yes);
  CHECK(runs(cubin("80", {12, 3}), {11, 4}, 80) == answer::no);
  CHECK(runs(cubin("80", {12, 3}), {12, 2}, 80) == answer::yes);
  CHECK(runs(cubin("80"), {12, 9}, 80) == answer::uncertain);
  CHECK(runs(cubin("50", {10, 2}), {10, 1}, 50) == answer::no);
  CHECK(runs(cubin("20", {7, 0}), {7, 0}, 21) == answer::yes);
}

TEST_CASE("PTX needs a driver of its ISA, and a newer driver than the tables is tried") {
  CHECK(runs(ptx("52", {7, 2}), {11, 1}, 75) == answer::no);
  CHECK(runs(ptx("52", {8, 6}), {12, 6}, 75) == answer::no);
  CHECK(runs(ptx("52", {4, 1}), {7, 0}, 52) == answer::yes);
  CHECK(runs(ptx("52", {4, 1}), {13, 0}, 50) == answer::no);
  CHECK(runs(ptx("75", {6, 3}), {15, 0}, 150) == answer::yes);
  CHECK(runs(ptx("75", {11, 0}), {15, 0}, 150) == answer::uncertain);
}

TEST_CASE("plan ranks cubins, then PTX, then source, then what is in doubt") {
  const std::vector<cc::variant> all = {{ptx("75", {6, 3})},  source(),
                                        {cubin("100")},       {cubin("100f")},
                                        {cubin("103")},       {cubin("103a")},
                                        {ptx("100", {8, 6})}, {{code_kind::ptx, {103}, {}, {9, 2}}},
                                        {cubin("90")}};
  CHECK(ranking(all, {{13, 0}, {103}, {{{13, 0}}}}) ==
        "sm_103a sm_103 sm_100 sm_100f compute_100 compute_75 13.0:sm_103a 13.0:compute_103a "
        "compute_103?");
}

TEST_CASE("a variant that serves every kernel ranks before a faster one that does not") {
  cc::variant partial{cubin("90")};
  partial.has_all = false;
  CHECK(ranking({partial, {ptx("75", {6, 3})}}, {{13, 0}, {90}}) == "compute_75 sm_90");

  cc::variant held_back{ptx("86", {7, 1}), {7, 6}};
  CHECK(ranking({held_back, {ptx("75", {6, 3})}}, {{11, 4}, {86}}) == "compute_75 compute_86");
}

TEST_CASE("NVRTC, its target and its output are chosen together") {
  CHECK(ranking({source()}, {{11, 2}, {52}, {{{11, 3}}}}) == "11.3:sm_52 11.3:compute_52?");
  CHECK(ranking({source()}, {{11, 1}, {86}, {{{10, 2}}}}) == "10.2:compute_75");
  CHECK(ranking({source()}, {{11, 8}, {89}, {{{11, 7}}}}) == "11.7:sm_86 11.7:compute_86");
  CHECK(ranking({source()}, {{11, 4}, {30}, {{{11, 4}}, {{10, 2}}}}) == "10.2:compute_30");
  CHECK(ranking({source()}, {{13, 0}, {61}, {{{13, 0}}, {{12, 9}}}}) ==
        "12.9:sm_61 12.9:compute_61");
  CHECK(ranking({source()}, {{11, 4}, {86}, {{{13, 0}}}}) == "13.0:compute_86?");
  CHECK(ranking({source({13, 0})}, {{13, 0}, {86}, {{{12, 9}}}}) == "12.9:sm_86? 12.9:compute_86?");

  cc::preferences pinned;
  pinned.pinned = {80};
  CHECK(ranking({source(), {cubin("86")}}, {{13, 0}, {86}, {{{13, 0}}}}, pinned) ==
        "13.0:sm_80 13.0:compute_80");
}

TEST_CASE("a library's name tells its toolkit") {
  const std::pair<const char*, cc::cuda_version> libraries[] = {{"libcublas.so.12", {12, 0}},
                                                                {"cublas64_12.dll", {12, 0}},
                                                                {"cudart64_110.dll", {11, 0}},
                                                                {"cudart64_102.dll", {10, 2}},
                                                                {"libcufft.so.11", {12, 0}},
                                                                {"cupti64_2025.1.1.dll", {12, 8}},
                                                                {"libcupti.so.2022.3.0", {11, 8}},
                                                                {"libcupti.so.12", {12, 0}},
                                                                {"libcurl.so.4", {}}};
  for (const auto& [name, toolkit] : libraries)
    CHECK(cc::format::toolkit_of_library(name) == toolkit);
  CHECK(cc::format::family_of("libnppicc.so.13") == "npp");
  CHECK(cc::format::family_of("libnpp_filters.so").empty());
}

TEST_CASE("drivers and GPUs are read as people write them") {
  for (const char* text : {"470", "470.256.02", "472.12", "11.4", " R470 "}) {
    CHECK(cc::parse_driver(text) == cc::cuda_version{11, 4});
  }
  CHECK(cc::parse_driver("551.61") == cc::cuda_version{12, 4});
  CHECK(cc::parse_driver("430.50") == cc::cuda_version{10, 1});
  CHECK(cc::parse_driver("700") > cc::newest_release.cuda);
  for (const char* text : {"sm_86", "SM_86", "86", "8.6", "compute_86"}) {
    CHECK(cc::parse_architecture(text) == cc::architecture{86});
  }
  CHECK(cc::parse_architecture("12.0f") == cc::architecture{120, cc::feature_set::family});
  for (const char* text : {"", "sm_", "8.66", "86x", "4x0", "99999999999"}) {
    fails_with(errc::invalid_argument, cc::guarded([&] { cc::parse_architecture(text); }));
  }
  for (const char* text : {"", "86", "470.x", "-1", "31.0.15.3623", "11.9"}) {
    fails_with(errc::invalid_argument, cc::guarded([&] { cc::parse_driver(text); }));
  }
}

}  // namespace test
