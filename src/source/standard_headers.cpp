#include "source/standard_headers.hpp"

#include "common/text.hpp"
#include "system/process.hpp"

namespace cudacompat::load {
namespace {

// The 64-bit types are `long long`, as in cuda::std under NVRTC, so that both can be included.
constexpr const char* integers = R"(
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
typedef long long intmax_t;
typedef unsigned long long uintmax_t;
)";

struct macro {
  const char* name;
  const char* value;
};

std::string defining(std::initializer_list<macro> macros) {
  std::string text;
  for (const macro& each : macros) {
    const std::string_view name = each.name;
    text += cat("#ifndef ", name.substr(0, name.find('(')), "\n#define ", name, ' ', each.value,
                "\n#endif\n");
  }
  return text;
}

std::string in_std(std::string_view names) {
  std::string text = "namespace std {\n";
  for (const std::string_view name : split(names, " ")) text += cat("using ::", name, ";\n");
  return text + "}\n";
}

}  // namespace

std::vector<source_file> standard_headers() {
  std::vector<source_file> headers;
  const auto add = [&](const char* name, const std::string& text) {
    const std::string guard = cat("CUDACOMPAT_STANDARD_", name, "_H");
    headers.push_back(
        {cat(name, ".h"), cat("#ifndef ", guard, "\n#define ", guard, '\n', text, "#endif\n")});
    headers.push_back({cat('c', name), cat("#include <", name, ".h>\n")});
  };
  add("stdint",
      integers +
          in_std("int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t "
                 "uintptr_t intmax_t uintmax_t") +
          defining({{"INT8_MIN", "(-128)"},
                    {"INT8_MAX", "127"},
                    {"UINT8_MAX", "255"},
                    {"INT16_MIN", "(-32768)"},
                    {"INT16_MAX", "32767"},
                    {"UINT16_MAX", "65535"},
                    {"INT32_MIN", "(-2147483647 - 1)"},
                    {"INT32_MAX", "2147483647"},
                    {"UINT32_MAX", "4294967295U"},
                    {"INT64_MIN", "(-9223372036854775807LL - 1)"},
                    {"INT64_MAX", "9223372036854775807LL"},
                    {"UINT64_MAX", "18446744073709551615ULL"},
                    {"SIZE_MAX", "18446744073709551615ULL"},
                    {"INT32_C(x)", "x"},
                    {"UINT32_C(x)", "x##U"},
                    {"INT64_C(x)", "x##LL"},
                    {"UINT64_C(x)", "x##ULL"}}));
  add("stddef",
      in_std("size_t ptrdiff_t") + "namespace std { typedef decltype(nullptr) nullptr_t; }\n");
  add("limits", defining({{"CHAR_BIT", "8"},
                          {"SCHAR_MIN", "(-128)"},
                          {"SCHAR_MAX", "127"},
                          {"UCHAR_MAX", "255"},
                          {"SHRT_MIN", "(-32768)"},
                          {"SHRT_MAX", "32767"},
                          {"USHRT_MAX", "65535"},
                          {"INT_MIN", "(-2147483647 - 1)"},
                          {"INT_MAX", "2147483647"},
                          {"UINT_MAX", "4294967295U"},
                          {"LONG_MIN", "(-LONG_MAX - 1L)"},
                          {"LONG_MAX", system::is_windows ? "2147483647L" : "9223372036854775807L"},
                          {"ULONG_MAX", "(LONG_MAX * 2UL + 1UL)"},
                          {"LLONG_MIN", "(-LLONG_MAX - 1LL)"},
                          {"LLONG_MAX", "9223372036854775807LL"},
                          {"ULLONG_MAX", "18446744073709551615ULL"}}));
  add("float", defining({{"FLT_MIN", "1.17549435082228750797e-38F"},
                         {"FLT_MAX", "3.40282346638528859812e+38F"},
                         {"FLT_EPSILON", "1.1920928955078125e-7F"},
                         {"DBL_MIN", "2.22507385850720138309e-308"},
                         {"DBL_MAX", "1.79769313486231570815e+308"},
                         {"DBL_EPSILON", "2.22044604925031308085e-16"}}));
  add("math",
      in_std("abs fabs fmin fmax fmod fma floor ceil round trunc rint sqrt cbrt hypot pow exp exp2 "
             "expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc "
             "copysign ldexp frexp isnan isinf isfinite signbit") +
          defining({{"INFINITY", "__int_as_float(0x7f800000)"},
                    {"NAN", "__int_as_float(0x7fc00000)"},
                    {"M_PI", "3.14159265358979323846"},
                    {"M_PI_2", "1.57079632679489661923"},
                    {"M_E", "2.7182818284590452354"},
                    {"M_LN2", "0.69314718055994530942"},
                    {"M_SQRT2", "1.41421356237309504880"}}));
  add("stdio", in_std("printf"));
  add("stdlib", in_std("size_t abs malloc free"));
  add("string", in_std("size_t memcpy memset"));
  add("assert", "");
  // NVRTC declares what these would.
  headers.push_back({"cuda_runtime.h", "\n"});
  headers.push_back({"device_launch_parameters.h", "\n"});
  return headers;
}

}  // namespace cudacompat::load
