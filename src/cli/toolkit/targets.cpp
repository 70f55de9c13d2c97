#include "cli/toolkit/targets.hpp"

#include <cudacompat/rules.hpp>

#include <algorithm>
#include <set>

#include "common/failure.hpp"
#include "common/spelling.hpp"
#include "select/probe.hpp"

namespace cudacompat::cli {
namespace {

std::vector<std::string> words_in(const std::vector<std::string>& lists) {
  std::vector<std::string> words;
  for (const std::string& list : lists) {
    for (const std::string_view word : split(list, ",; \t\r\n")) words.emplace_back(word);
  }
  return words;
}

bool is_keyword(std::string_view word) {
  return word == "none" || word == "all" || word == "all-major" || word == "native";
}

architecture architecture_in(std::string_view word) {
  const bool has_suffix = word.ends_with("-real") || word.ends_with("-virtual");
  return parse_architecture(has_suffix ? word.substr(0, word.rfind('-')) : word);
}

[[noreturn]] void no_toolkit_builds(architecture target, const std::vector<toolkit>& toolkits) {
  std::vector<cuda_version> given;
  given.reserve(toolkits.size());
  for (const toolkit& each : toolkits) given.push_back(each.version);
  std::vector<cuda_version> able;
  for (const driver_release& release : driver_table) {
    if (toolkit_builds(release.cuda, target)) able.push_back(release.cuda);
  }
  const std::string start = cat("CUDA ", join(given, " or "), " cannot build ", target);
  if (able.empty())
    fail(errc::invalid_argument, start, ", and no toolkit that we know of can; check the number.");
  fail(errc::invalid_argument, start, ": add a toolkit from ", able.front(),
       able.back() == newest_release.cuda ? " on" : cat(" to ", able.back()),
       " with --toolkit (TOOLKITS in CMake).");
}

class target_list {
 public:
  explicit target_list(const std::vector<toolkit>& toolkits) : toolkits_(toolkits) {}

  void add(architecture target, bool cubin, bool ptx) {
    for (build_target& known : targets) {
      if (known.target != target) continue;
      known.cubin |= cubin;
      known.ptx |= ptx;
      return;
    }
    const auto tools =
        std::ranges::find_if(toolkits_, [&](const toolkit& each) { return each.builds(target); });
    if (tools == toolkits_.end()) no_toolkit_builds(target, toolkits_);
    targets.push_back({&*tools, target, cubin, ptx});
  }

  /// Returns the highest.
  architecture add_cubins(bool majors_only) {
    std::set<int> all;
    for (const toolkit& tools : toolkits_) {
      for (const architecture target : tools.targets(!majors_only)) all.insert(target.sm);
    }
    int last = 0;
    for (const int sm : all) {
      if (majors_only && sm / 10 == last / 10) continue;
      add({last = sm}, true, false);
    }
    return {last};
  }

  std::vector<build_target> targets;

 private:
  const std::vector<toolkit>& toolkits_;
};

}  // namespace

std::vector<build_target> plan_targets(const std::vector<std::string>& architectures,
                                       const std::vector<toolkit>& toolkits) {
  target_list list(toolkits);
  const std::vector<std::string> words = words_in(architectures);
  if (words.empty()) {
    list.add_cubins(true);
    for (const toolkit& tools : toolkits) list.add(tools.targets().at(0), false, true);
  }
  for (const std::string& word : words) {
    if (word == "all" || word == "all-major") {
      list.add(list.add_cubins(word == "all-major"), false, true);
    } else if (word == "native") {
      const machine host =
          with_subject("Architecture \"native\" needs a GPU", [] { return load::probe_gpus({}); });
      for (const gpu_info& gpu : host.gpus) list.add({gpu.sm}, true, false);
    } else if (word != "none") {
      list.add(architecture_in(word), !word.ends_with("-virtual"), !word.ends_with("-real"));
    }
  }
  std::ranges::sort(list.targets, [](const build_target& a, const build_target& b) {
    return std::pair(a.target.sm, a.target.features) < std::pair(b.target.sm, b.target.features);
  });
  return std::move(list.targets);
}

std::vector<architecture> listed_architectures(const std::vector<std::string>& architectures) {
  std::vector<architecture> listed;
  for (const std::string& word : words_in(architectures)) {
    if (!is_keyword(word)) listed.push_back(architecture_in(word));
  }
  return listed;
}

void refuse_keywords(const std::vector<std::string>& architectures) {
  for (const std::string& word : words_in(architectures)) {
    if (is_keyword(word))
      fail(errc::invalid_argument, in_quotes(word), " names no GPU; list them, as in \"75;86\".");
  }
}

}  // namespace cudacompat::cli
