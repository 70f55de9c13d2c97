#include "format/host/runtime_marks.hpp"

#include <algorithm>
#include <functional>

#include "common/text.hpp"

namespace cudacompat::format {

runtime_call read_call_mark(std::string_view mark) {
  const std::string_view rest = text_after(mark, ":");
  return {rest.substr(0, rest.find(':')), text_after(rest, ":")};
}

own_runtime::own_runtime(const file_contents& file) {
  constexpr std::string_view prefix = CUDACOMPAT_RUNTIME_MARK;
  constexpr std::size_t longest_mark = 200;
  const std::boyer_moore_horspool_searcher searcher(prefix.begin(), prefix.end());

  for (std::string_view data : file.data) {
    while (!data.empty()) {
      data.remove_prefix(std::search(data.begin(), data.end(), searcher) - data.begin());
      const std::string_view head = data.substr(0, longest_mark);
      // The prefix stands alone in this very file.
      const runtime_call call = read_call_mark(head.substr(0, head.find('\0')));
      if (call.name.contains("cuda")) calls.push_back(call);
      is_whole |= call.name == "cudacompatWholeRuntime";
      data.remove_prefix(std::min(prefix.size(), data.size()));
    }
  }
}

}  // namespace cudacompat::format
