#include "source/compiler_options.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "common/failure.hpp"

namespace cudacompat::format {
namespace {

struct shared_option {
  std::string_view short_name;
  std::string_view long_name;
  bool takes_value;
  cuda_version since = {};
};

constexpr shared_option known_to_nvrtc[] = {
    {"-use_fast_math", "--use_fast_math", false},
    {"-ftz", "--ftz", true},
    {"-prec-div", "--prec-div", true},
    {"-prec-sqrt", "--prec-sqrt", true},
    {"-fmad", "--fmad", true},
    {"-maxrregcount", "--maxrregcount", true},
    {"-restrict", "--restrict", false},
    {"-lineinfo", "--generate-line-info", false},
    {"-G", "--device-debug", false},
    {"-U", "--undefine-macro", true},
    {"-extra-device-vectorization", "--extra-device-vectorization", false, {11, 2}},
};

/// The value of the option at `words[at]`, in any of nvcc's spellings; moves `at` past it.
std::optional<std::string> take_value(const std::vector<std::string>& words, std::size_t& at,
                                      std::string_view short_name, std::string_view long_name) {
  const std::string& word = words[at];
  for (const std::string_view name : {long_name, short_name}) {
    if (!starts_with(word, name)) continue;
    if (word.size() == name.size()) {
      if (at + 1 == words.size()) fail(errc::invalid_argument, "Option ", word, " needs a value.");
      return words[++at];
    }
    if (word[name.size()] == '=') return word.substr(name.size() + 1);
    if (name.size() == 2) return word.substr(2);
  }
  return std::nullopt;
}

/// Options that a user's rules for nvcc often have, though every source is CUDA and `pack` lists
/// the headers itself.
bool take_needless(const std::vector<std::string>& words, std::size_t& at) {
  const std::string& word = words[at];
  return word == "-MD" || word == "-MMD" || word == "-MP" ||
         (starts_with(word, "--generate-") && contains(word, "dependenc")) ||
         take_value(words, at, "-MF", "--dependency-output") ||
         take_value(words, at, "-MT", "--dependency-target-name") ||
         take_value(words, at, "-x", "--x");
}

std::string newest_dialect(cuda_version nvrtc) {
  return nvrtc.major >= 12 ? "c++20" : nvrtc.major == 11 ? "c++17" : "c++14";
}

}  // namespace

compiler_options::compiler_options(const std::vector<std::string>& words) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (const auto definition = take_value(words, at, "-D", "--define-macro")) {
      definitions.push_back(normal_definition(*definition));
    } else if (const auto folder = take_value(words, at, "-I", "--include-path")) {
      include_directories.push_back(*folder);
    } else if (const auto limit = take_value(words, at, "-maxrregcount", "--maxrregcount")) {
      std::string_view number = *limit;
      max_registers = std::clamp(take_number(number), 0, 255);
      others.push_back("--maxrregcount=" + *limit);
    } else if (take_needless(words, at)) {
      continue;
    } else if (starts_with(words[at], "-X") && !contains(words[at], "=") && at + 1 < words.size()) {
      others.push_back(cat(words[at], '=', words[at + 1]));  // Its value is another tool's option.
      ++at;
    } else {
      others.push_back(words[at]);
    }
  }
}

std::string normal_definition(std::string_view definition) {
  const std::string_view name = definition.substr(0, definition.find_first_of("=("));
  if (name.empty() || is_digit(name.front()) || !std::all_of(name.begin(), name.end(), is_word) ||
      definition.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos) {
    fail(errc::invalid_argument, in_quotes(definition),
         " is not a definition: write NAME or NAME=VALUE, on one line.");
  }
  return cat(definition, contains(definition, "=") ? "" : "=1");
}

std::vector<std::string> last_of_each(const std::vector<std::string>& definitions) {
  std::map<std::string, std::string> by_name;
  for (const std::string& each : definitions) {
    by_name[each.substr(0, each.find_first_of("=("))] = each;
  }
  std::vector<std::string> kept;
  kept.reserve(by_name.size());
  for (auto& named : by_name) kept.push_back(std::move(named.second));
  return kept;
}

std::vector<std::string> options_for_nvrtc(const std::vector<std::string>& nvcc_options,
                                           cuda_version nvrtc) {
  std::vector<std::string> options;
  std::string dialect = "c++17";
  for (std::size_t at = 0; at < nvcc_options.size(); ++at) {
    if (auto asked = take_value(nvcc_options, at, "-std", "--std")) dialect = std::move(*asked);
    for (const shared_option& known : known_to_nvrtc) {
      if (nvrtc < known.since) continue;
      if (!known.takes_value) {
        const bool matches =
            nvcc_options[at] == known.short_name || nvcc_options[at] == known.long_name;
        if (matches) options.emplace_back(known.long_name);
      } else if (const auto value =
                     take_value(nvcc_options, at, known.short_name, known.long_name)) {
        options.push_back(cat(known.long_name, '=', *value));
        break;
      }
    }
  }
  options.push_back("--std=" + std::min(dialect, newest_dialect(nvrtc)));
  // NVRTC has no host side, and refuses a function that could only be a host function.
  options.emplace_back("--device-as-default-execution-space");
  // Its own cache would call cuInit behind the app's back, and ours makes it needless.
  if (nvrtc >= cuda_version{12, 9}) options.emplace_back("--no-cache");
  return options;
}

}  // namespace cudacompat::format
