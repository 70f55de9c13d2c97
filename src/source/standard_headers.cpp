#include "source/standard_headers.hpp"

#include "common/text.hpp"
#include "source/host_types.hpp"

namespace cudacompat::load {
namespace {

using macro_list = std::vector<std::string>;

macro_list listed(std::string_view macros) {
  const std::vector<std::string_view> each = split(macros, " ");
  return {each.begin(), each.end()};
}

macro_list float_macros() {
  return listed(
      "FLT_EVAL_METHOD=0 FLT_ROUNDS=1 FLT_HAS_SUBNORM=1 DBL_HAS_SUBNORM=1 FLT_DECIMAL_DIG=9 "
      "DBL_DECIMAL_DIG=17 FLT_RADIX=2 FLT_MANT_DIG=24 FLT_DIG=6 FLT_MIN_EXP=(-125) FLT_MAX_EXP=128 "
      "FLT_MIN_10_EXP=(-37) FLT_MAX_10_EXP=38 FLT_MIN=1.17549435082228750797e-38F "
      "FLT_MAX=3.40282346638528859812e+38F FLT_EPSILON=1.1920928955078125e-7F "
      "FLT_TRUE_MIN=1.40129846432481707092e-45F DBL_MANT_DIG=53 DBL_DIG=15 DBL_MIN_EXP=(-1021) "
      "DBL_MAX_EXP=1024 DBL_MIN_10_EXP=(-307) DBL_MAX_10_EXP=308 "
      "DBL_MIN=2.22507385850720138309e-308 DBL_MAX=1.79769313486231570815e+308 "
      "DBL_EPSILON=2.22044604925031308085e-16 DBL_TRUE_MIN=4.94065645841246544177e-324");
}

macro_list math_macros() {
  return listed(
      "HUGE_VALF=__int_as_float(0x7f800000) HUGE_VAL=((double)HUGE_VALF) "
      "INFINITY=__int_as_float(0x7f800000) NAN=__int_as_float(0x7fc00000) "
      "M_E=2.7182818284590452354 M_LOG2E=1.4426950408889634074 M_LOG10E=0.43429448190325182765 "
      "M_LN2=0.69314718055994530942 M_LN10=2.30258509299404568402 M_PI=3.14159265358979323846 "
      "M_PI_2=1.57079632679489661923 M_PI_4=0.78539816339744830962 M_1_PI=0.31830988618379067154 "
      "M_2_PI=0.63661977236758134308 M_2_SQRTPI=1.12837916709551257390 "
      "M_SQRT2=1.41421356237309504880 M_SQRT1_2=0.70710678118654752440");
}

/// NVRTC's own `assert` looks at NDEBUG once. The standard's does so at each #include.
constexpr const char* assert_header = R"(#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__, 1))
#endif
)";

std::string defining(const macro_list& macros) {
  std::string text;
  for (const std::string_view each : macros) {
    text += cat("#ifndef ", each.substr(0, each.find_first_of("(=")), "\n#define ",
                each.substr(0, each.find('=')), ' ', text_after(each, "="), "\n#endif\n");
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
  // The macros have no guard, since those of the host compiler come and go.
  const auto add = [&](const char* name, const std::string& code, const macro_list& macros = {}) {
    const std::string guard = cat("CUDACOMPAT_STANDARD_", name, "_H");
    headers.push_back({cat(name, ".h"), cat("#ifndef ", guard, "\n#define ", guard, '\n', code,
                                            "#endif\n", defining(macros))});
    headers.push_back({cat('c', name), cat("#include <", name, ".h>\n")});
  };
  add("stdint", integer_typedefs(), integer_macros());
  add("stddef",
      in_std("size_t ptrdiff_t") + "namespace std { typedef decltype(nullptr) nullptr_t; }\n",
      {"offsetof(type,member)=((size_t)__INTADDR__(&((type*)0)->member))"});
  add("limits", "", limit_macros());
  add("float", "", float_macros());
  add("math",
      in_std("abs fabs fmin fmax fmod fma floor ceil round trunc rint sqrt cbrt hypot pow exp exp2 "
             "expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc "
             "copysign ldexp frexp isnan isinf isfinite signbit"),
      math_macros());
  add("stdio", in_std("printf"));
  add("stdlib", in_std("size_t abs malloc free"));
  add("string", in_std("size_t memcpy memset"));
  for (const char* name : {"assert.h", "cassert"}) headers.push_back({name, assert_header});

  // NVRTC declares what these would.
  headers.push_back({"cuda_runtime.h", "\n"});
  headers.push_back({"device_launch_parameters.h", "\n"});
  return headers;
}

std::vector<std::string> default_host_macros() {
  macro_list macros = predefined_macros();
  for (const macro_list& more : {limit_macros(), math_macros()})
    macros.insert(macros.end(), more.begin(), more.end());
  return macros;
}

}  // namespace cudacompat::load
