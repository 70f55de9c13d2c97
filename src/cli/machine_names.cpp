#include "cli/machine_names.hpp"

#include <algorithm>
#include <regex>
#include <span>

#include "common/failure.hpp"
#include "common/spelling.hpp"

namespace cudacompat::cli {
namespace {

/// From this release on, up to the next one listed or the end of its major. No CUDA means no
/// release.
struct jetson_release {
  cuda_version first;
  cuda_version cuda;
};

constexpr jetson_release l4t_releases[] = {
    {{28, 1}, {8, 0}},  {{28, 2}, {9, 0}},  {{28, 6}, {}}, {{32, 1}, {10, 0}}, {{32, 4}, {10, 2}},
    {{32, 8}, {}},      {{34, 1}, {11, 4}}, {{34, 2}, {}}, {{35, 0}, {11, 4}}, {{35, 7}, {}},
    {{36, 0}, {12, 2}}, {{36, 4}, {12, 6}}, {{36, 6}, {}}, {{38, 0}, {13, 0}}, {{38, 5}, {}}};
constexpr jetson_release jetpack_releases[] = {
    {{3, 0}, {8, 0}}, {{3, 2}, {9, 0}},  {{3, 4}, {}}, {{4, 1}, {10, 0}}, {{4, 4}, {10, 2}},
    {{4, 7}, {}},     {{5, 0}, {11, 4}}, {{5, 2}, {}}, {{6, 0}, {12, 2}}, {{6, 1}, {12, 6}},
    {{6, 3}, {}},     {{7, 0}, {13, 0}}, {{7, 2}, {}}};
/// What nvidia-smi shows on a Jetson. No other driver is of that branch.
constexpr jetson_release jetson_drivers[] = {{{540, 0}, {12, 2}}, {{540, 4}, {12, 6}}};

cuda_version cuda_of(std::span<const jetson_release> releases, cuda_version release) {
  cuda_version found;
  for (const jetson_release& each : releases) {
    if (each.first.major == release.major && each.first <= release) found = each.cuda;
  }
  return found;
}

struct gpu_names {
  const char* pattern;  ///< Of whole words, in lower case. A space in it may be missing.
  int sm;
  int other_sm = 0;
};

// The first match counts.
constexpr gpu_names gpus_by_name[] = {
    {"thor", 110},
    {"orin", 87},
    {"xavier", 72},
    {"tx2i?", 62},
    {"tx1|jetson nano", 53},
    {"tk1", 32},
    {"gb10|dgx spark", 121},
    {"g?b300", 103},
    {"g?b[12]00", 100},
    {R"(rtx 50[5-9]0(ti|d)?|rtx pro \d+d?|rtx \d+ (pro|blackwell))", 120},
    {"g?h[128]00|h20", 90},
    {R"(rtx 40[5-9]0(ti|d)?|rtx \d+ (sff )?ada|l(2|4|20|40s?))", 89},
    {"a[18]00|a30", 80},
    {R"(rtx 30[5-9]0(ti)?|rtx 2050|mx 570|a(2|10g?|16|40|[45]00|[1-6][05]00))", 86},
    {R"(rtx 20[678]0(ti|s)?|gtx 16[356]0(ti|s)?|mx [45]50|titan rtx|quadro rtx \d+)", 75},
    {"t(4g?|[456][05]0|1[02]00|2000)", 75},
    {"rtx [456]000", 75, 89},
    {"g?v100s?|titan v", 70},
    {"g?p100", 60},
    {R"(gtx 10[5-8]0(ti)?|gt 10[13]0|mx (150|2[35]0|3[35]0)|titan xp|titan x pascal)", 61},
    {R"(p(40?|6|[4-6]\d0|[1-6][02]00))", 61},
    {"gtx titan x|gtx 9([5-8]0(ti)?|65m|[78]0m)|m(4|6|40|60|[2456]000)", 52},
    {"titan x", 52, 61},
    {"gtx 860m", 30, 50},
    {R"(gtx (745|750(ti)?|850m|9[56]0m)|(gtx? )?(8[34]0m|9[34][05]mx?|920mx)|mx 1[13]0)", 50},
    {"m(10|[56][02]0m?|1200|[12]000m)|k(620|1200|2200)", 50},
    {"k80", 37},
    {"k(20x?|40)[mc]?|k(5200|6000)|gtx 780(ti)?|gtx titan|(gt )?9[12]0m|gt 7[12]0", 35},
    {"gt 730", 21, 35},
    {"gt 640", 21, 30},
    {R"(gtx (6[5-9]0(ti)?|7[67]0|(7[678][05]|6[68]0|8[78]0)m)|gt (650|75[05])m)", 30},
    {"k(10|520|420|600|[2-5]000|4200|[1-5]100m)", 30},
};

constexpr std::size_t longest_name = 200;

/// In lower case, with single spaces for all that is not a letter, a digit or one of `kept`.
std::string plain_words(std::string_view text, std::string_view kept) {
  std::string lower = lower_case(text.substr(0, longest_name));
  std::ranges::replace_if(
      lower, [&](char c) { return (!is_word(c) || c == '_') && !kept.contains(c); }, ' ');
  return join(split(lower, " "), " ");
}

}  // namespace

cuda_version parse_any_driver(std::string_view text) {
  static const std::regex on_windows(R"([1-4]?\d\.\d\d?\.1(\d)\.(\d{1,4}))");
  static const std::regex labelled(R"((cuda|l4t|jetson linux|jetpack|jp)? ?r?(\d+(\.\d+)*))");
  const std::string words = plain_words(text, ".-");
  std::smatch match;
  result<cuda_version> found = cuda_version{};
  if (std::regex_match(words, match, on_windows)) {
    // Its last five digits are NVIDIA's own number.
    found = guarded(
        [&] { return parse_driver(cat(std::stoi(match[1]) * 100 + std::stoi(match[2]) / 100)); });
  } else if (std::regex_match(words, match, labelled)) {
    const std::string label = match[1];
    const std::string number = match[2];
    const auto version = version_after<cuda_version>(number, "");
    const bool is_jetpack = label == "jetpack" || label == "jp" ||
                            (label.empty() && version.major < 7 && number.contains('.'));
    if (is_jetpack) {
      found = cuda_of(jetpack_releases, version);
    } else if (label != "cuda") {
      found = cuda_of(
          version.major < 100 ? std::span<const jetson_release>(l4t_releases) : jetson_drivers,
          version);
    }
    if (!found.value().known() && (label.empty() || label == "cuda"))
      found = guarded([&] { return parse_driver(number); });
  }
  if (found && found.value().known()) return found.value();
  fail(errc::invalid_argument, in_quotes(text),
       " is no known driver from 346 (CUDA 7.0) on: write it as 470, 470.256.02, 31.0.15.3623, "
       "\"L4T 35.4.1\" or \"JetPack 5.1.2\", or give the CUDA version that nvidia-smi shows.");
}

int parse_any_gpu(std::string_view text) {
  if (const result<architecture> target = guarded([&] { return parse_architecture(text); }))
    return target.value().sm;
  static const std::regex mobile(R"((\d) (mx?)\b)");
  static const std::regex other_maker(R"(\b(amd|radeon|intel|arc|apple)\b)");
  std::string words = std::regex_replace(plain_words(text, ""), mobile, "$1$2");
  if (std::regex_search(words, other_maker)) words.clear();
  static const std::vector<std::regex> patterns = [] {
    std::vector<std::regex> made;
    for (const gpu_names& each : gpus_by_name)
      made.emplace_back(cat("\\b(", join(split(each.pattern, " "), " ?"), ")\\b"));
    return made;
  }();
  for (std::size_t i = 0; i < patterns.size(); ++i) {
    if (!std::regex_search(words, patterns[i])) continue;
    const gpu_names& each = gpus_by_name[i];
    if (each.other_sm == 0) return each.sm;
    fail(errc::invalid_argument, in_quotes(text), " was sold as sm_", each.sm, " and as sm_",
         each.other_sm, "; nvidia-smi --query-gpu=compute_cap --format=csv tells which it is.");
  }
  fail(errc::invalid_argument, in_quotes(text),
       " is no known GPU: write it as sm_86, 86, 8.6 or \"RTX 3060\".");
}

}  // namespace cudacompat::cli
