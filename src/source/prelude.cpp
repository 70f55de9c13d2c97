#include "source/prelude.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace cudacompat::load {
namespace {

// NVRTC has a pow(float, int) of its own, where C++ computes in double. Nothing hides an overload,
// so the name must change.
constexpr const char* standard_pow = R"(
inline __device__ float cudacompat_pow(float x, float y) { return powf(x, y); }
inline __device__ double cudacompat_pow(double x, double y) { return pow(x, y); }
template <class X, class Y>
__device__ double cudacompat_pow(X x, Y y) { return pow((double)x, (double)y); }
#define pow cudacompat_pow
)";

/// Whether the text uses the word `pow` for something of its own, whose symbol must keep its name.
bool declares_pow(std::string_view text) {
  for (const std::string_view line : split(text, "\n")) {
    const std::vector<std::string_view> words = split(line.substr(0, line.find("//")), " \t\r");
    for (std::size_t i = 1; i < words.size(); ++i) {
      std::string_view rest = words[i];
      if (!take_prefix(rest, "pow") || (!rest.empty() && is_word(rest.front()))) continue;
      const std::string_view before = words[i - 1];
      if (is_word(before.back()) && before != "return" && before != "else") return true;
      if (!rest.empty() && rest.front() != '(') return true;
    }
  }
  return false;
}

}  // namespace

std::string prelude_for(const format::source_package& source) {
  std::string text =
      cat("#undef NULL\n#define NULL 0", sizeof(long) == sizeof(void*) ? "L" : "", '\n');
  for (const char* own :
       {"__USE_FAST_MATH__", "__CUDA_FTZ", "__CUDA_PREC_DIV", "__CUDA_PREC_SQRT"}) {
    const auto defines_it = [&](const std::string& each) { return each.starts_with(own); };
    if (std::ranges::none_of(source.definitions, defines_it)) text += cat("#undef ", own, '\n');
  }
  const auto has_own_pow = [](const source_file& file) { return declares_pow(file.text); };
  if (format::mentions(source, "pow") && std::ranges::none_of(source.files, has_own_pow))
    text += standard_pow;
  return text;
}

}  // namespace cudacompat::load
