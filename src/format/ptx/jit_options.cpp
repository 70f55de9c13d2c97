#include "format/ptx/jit_options.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace cudacompat::format {
namespace {

// Every JIT knows those of both lists. Each name has a space on both sides, and no dash.
constexpr std::string_view leave_code_alone =
    " v verbose w disable-warnings Werror warning-as-error m m64 machine arch gpu-name g "
    "device-debug lineinfo generate-line-info dont-merge-basicblocks no-bb-merge return-at-end "
    "ret-end c compile-only warn-spills warn-on-spills warn-lmem-usage warn-on-local-memory-usage "
    "warn-double-usage warn-on-double-precision-use suppress-stack-size-warning ";
constexpr std::string_view change_code =
    " O0 O1 O2 O3 O4 O opt-level dlcm def-load-cache dscm def-store-cache flcm force-load-cache "
    "fscm force-store-cache fmad maxrregcount allow-expensive-optimizations ";

std::string_view name_of(std::string_view option) {
  option.remove_prefix(std::min(option.find_first_not_of('-'), option.size()));
  return option.substr(0, option.find('='));
}

}  // namespace

jit_options jit_options_in(const std::vector<std::string_view>& ptxas_words) {
  jit_options found;
  std::vector<std::string> others;
  for (std::size_t i = 0; i < ptxas_words.size(); ++i) {
    std::string option(ptxas_words[i]);
    if (i + 1 < ptxas_words.size() && !ptxas_words[i + 1].starts_with("-"))
      option += cat('=', ptxas_words[++i]);
    const std::string_view name = name_of(option);
    if (name == "maxrregcount") {
      std::string_view limit = text_after(option, "=");
      found.max_registers = std::clamp(take_number(limit), 0, 255);
    } else if (!leave_code_alone.contains(cat(' ', name, ' ')) && !name.starts_with("warn") &&
               !name.starts_with("suppress") && name != "split-compile") {
      others.push_back(std::move(option));
    }
  }
  found.others = join(others, " ");
  return found;
}

jit_options jit_options_in(std::string_view ptxas_options) {
  return jit_options_in(split(ptxas_options, " "));
}

std::string_view recent_option_in(std::string_view options) {
  for (const std::string_view word : split(options, " ")) {
    if (word.starts_with("-") &&
        !cat(leave_code_alone, change_code).contains(cat(' ', name_of(word), ' ')))
      return word;
  }
  return {};
}

}  // namespace cudacompat::format
