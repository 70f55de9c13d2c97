#include "source/prelude.hpp"

#include <algorithm>

#include "common/refusal.hpp"
#include "common/text.hpp"
#include "source/directives.hpp"

namespace cudacompat::load {
namespace {

// NVRTC has a pow(float, int) of its own, where C++ computes in double. Nothing hides an overload,
// so the name must change.
constexpr const char* standard_pow = R"(
inline __device__ float cudacompat_pow(float x, float y) { return powf(x, y); }
inline __device__ double cudacompat_pow(double x, double y) { return pow(x, y); }
template <bool> struct cudacompat_if_numbers {};
template <> struct cudacompat_if_numbers<true> { typedef double type; };
template <class X, class Y>
__device__ typename cudacompat_if_numbers<!__is_class(X) && !__is_class(Y)>::type
cudacompat_pow(X x, Y y) { return pow((double)x, (double)y); }
#define pow cudacompat_pow
)";

/// How a source uses the word `pow`.
struct uses_of_pow {
  bool calls = false;
  bool mentions = false;   ///< In another way, as a macro may that stands for it.
  bool names_own = false;  ///< Something that may show in a symbol, which must keep its name.

  void note_all_in(std::string_view text) {
    const std::vector<std::string_view> tokens = tokens_of(text);
    const auto at = [&](std::size_t i) { return i < tokens.size() ? tokens[i] : ""; };
    std::string_view qualifier;  // Of the declaration so far.
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const std::string_view token = tokens[i];
      if (token.starts_with('#')) note_directive(std::string(token));
      depth += token == "(" ? 1 : token == ")" ? -1 : 0;
      if (token == ";" || token == "{" || token == "=") qualifier = {};
      if (token == "__global__" || token == "__device__" || token == "__constant__" ||
          token == "__managed__")
        qualifier = token;
      if (token != "pow") continue;
      const std::string_view before = at(i - 1);
      const bool is_function =
          at(i + 1) == "(" || at(i + 1) == "<" || (at(i + 1) == ")" && at(i + 2) == "(");
      const bool is_scope_or_type = before == "struct" || before == "class" || before == "enum" ||
                                    before == "namespace" || before == "union";
      const bool is_kernel_or_variable =
          depth == 0 &&
          (is_function ? qualifier == "__global__" || (qualifier.empty() && before == "void")
                       : !qualifier.empty());
      (is_scope_or_type || is_kernel_or_variable ? names_own
       : is_function                             ? calls
                                                 : mentions) = true;
    }
  }

  void note_directive(std::string text) {
    if (!text.contains("define")) return;
    std::ranges::replace(text, '#', ' ');
    note_all_in(text);
  }
};

}  // namespace

std::string prelude_for(const format::source_package& source,
                        const std::vector<std::string>& late_definitions) {
  std::string text =
      cat("#undef NULL\n#define NULL 0", sizeof(long) == sizeof(void*) ? "L" : "", '\n');
  for (const char* own :
       {"__USE_FAST_MATH__", "__CUDA_FTZ", "__CUDA_PREC_DIV", "__CUDA_PREC_SQRT"}) {
    const auto defines_it = [&](const std::string& each) { return each.starts_with(own); };
    if (std::ranges::none_of(source.definitions, defines_it)) text += cat("#undef ", own, '\n');
  }
  uses_of_pow pow;
  for (const source_file& file : source.files) pow.note_all_in(file.text);
  for (const auto* definitions : {&source.definitions, &late_definitions}) {
    for (const std::string& each : *definitions) pow.note_all_in(each);
  }
  if (pow.calls && pow.names_own) {
    throw refusal{
        "it calls pow, and has a kernel, variable or type of that name too, so NVRTC would not "
        "compute pow(float, int) as nvcc does; rename that, or call powf",
        0, errc::compile_failed};
  }
  if (!pow.names_own && (pow.calls || pow.mentions)) text += standard_pow;
  return text;
}

}  // namespace cudacompat::load
