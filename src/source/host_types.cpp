#include "source/host_types.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <unordered_set>

#include "common/text.hpp"

namespace cudacompat::load {
namespace {

struct integer_type {
  std::string_view name;  ///< Its macros have it in capitals, and without the "_t".
  const char* spelling;
  const char* suffix;
  bool is_signed;
  unsigned long long largest;
};

template <class T>
constexpr integer_type describe(const char* name) {
  using plain = std::make_signed_t<T>;
  constexpr bool is_signed = std::is_signed_v<T>;
  const char* const spellings[][2] = {{"unsigned char", "signed char"},
                                      {"unsigned short", "short"},
                                      {"unsigned", "int"},
                                      {"unsigned long", "long"},
                                      {"unsigned long long", "long long"}};
  const char* const suffixes[][2] = {{"", ""}, {"", ""}, {"U", ""}, {"UL", "L"}, {"ULL", "LL"}};
  const int rank = std::is_same_v<plain, long long> ? 4
                   : std::is_same_v<plain, long>    ? 3
                   : std::is_same_v<plain, int>     ? 2
                                                    : sizeof(T) - 1;
  return {name, spellings[rank][is_signed], suffixes[rank][is_signed], is_signed,
          static_cast<unsigned long long>(std::numeric_limits<T>::max())};
}

#define CUDACOMPAT_BOTH(type) describe<std::type>(#type), describe<std::u##type>("u" #type)
constexpr integer_type named_integers[] = {
    CUDACOMPAT_BOTH(int8_t),        CUDACOMPAT_BOTH(int16_t),       CUDACOMPAT_BOTH(int32_t),
    CUDACOMPAT_BOTH(int64_t),       CUDACOMPAT_BOTH(int_least8_t),  CUDACOMPAT_BOTH(int_least16_t),
    CUDACOMPAT_BOTH(int_least32_t), CUDACOMPAT_BOTH(int_least64_t), CUDACOMPAT_BOTH(int_fast8_t),
    CUDACOMPAT_BOTH(int_fast16_t),  CUDACOMPAT_BOTH(int_fast32_t),  CUDACOMPAT_BOTH(int_fast64_t),
    CUDACOMPAT_BOTH(intptr_t),      CUDACOMPAT_BOTH(intmax_t)};
#undef CUDACOMPAT_BOTH

std::string macro_stem(std::string_view name) {
  std::string stem(name.substr(0, name.rfind("_t")));
  for (char& letter : stem) {
    if (letter >= 'a') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return stem;
}

void add_range(std::vector<std::string>& macros, const integer_type& type) {
  const std::string stem = macro_stem(type.name);
  macros.push_back(cat(stem, "_MAX=", type.largest, type.suffix));
  if (type.is_signed) macros.push_back(cat(stem, "_MIN=(-", type.largest, type.suffix, " - 1)"));
}

/// The name that a line gives to a type or a macro, or the macro that is all of its statement.
std::string_view declared_by(std::string_view line) {
  const std::vector<std::string_view> words = split(line, " \t#();\r\n");
  if (words.size() < 2 || line.contains("\\") || line.contains("##")) return {};
  if (words[0] == "typedef") return words.back();
  if (words[0] == "define" || (words[0] == "using" && line.contains("="))) return words[1];
  return words[0].starts_with("_") ? words[0] : "";
}

}  // namespace

std::string integer_typedefs() {
  std::string text;
  for (const integer_type& each : named_integers) {
    text += cat("typedef ", each.spelling, ' ', each.name, ";\nnamespace std { using ::", each.name,
                "; }\n");
  }
  return text;
}

std::vector<std::string> integer_macros() {
  std::vector<std::string> macros;
  for (const integer_type& each : named_integers) {
    add_range(macros, each);
    if (each.name.contains("least") || each.name.contains("fast") || each.name.contains("ptr"))
      continue;
    macros.push_back(
        cat(macro_stem(each.name), "_C(x)=x", *each.suffix != 0 ? "##" : "", each.suffix));
  }
  add_range(macros, describe<std::size_t>("size"));
  add_range(macros, describe<std::ptrdiff_t>("ptrdiff"));
  macros.push_back(cat("WCHAR_MIN=(", std::int64_t{WCHAR_MIN}, ')'));
  macros.push_back(cat("WCHAR_MAX=", std::int64_t{WCHAR_MAX}));

  return macros;
}

std::vector<std::string> limit_macros() {
  std::vector<std::string> macros = {"CHAR_BIT=8"};
  if (!std::is_signed_v<char>) macros.emplace_back("CHAR_MIN=0");
  for (const integer_type& each :
       {describe<char>("char"), describe<signed char>("schar"), describe<unsigned char>("uchar"),
        describe<short>("shrt"), describe<unsigned short>("ushrt"), describe<int>("int"),
        describe<unsigned>("uint"), describe<long>("long"), describe<unsigned long>("ulong"),
        describe<long long>("llong"), describe<unsigned long long>("ullong")}) {
    add_range(macros, each);
  }
  return macros;
}

std::vector<std::string> predefined_macros() {
// One that this compiler lacks expands to its own name.
#define CUDACOMPAT_TEXT(value) #value
#define CUDACOMPAT_MACRO(name) #name "=" CUDACOMPAT_TEXT(name) " "
  constexpr std::string_view all = "__NVCC__=1 "  //
      CUDACOMPAT_MACRO(__BYTE_ORDER__)            //
      CUDACOMPAT_MACRO(__ORDER_LITTLE_ENDIAN__)   //
      CUDACOMPAT_MACRO(__ORDER_BIG_ENDIAN__)      //
      CUDACOMPAT_MACRO(__CHAR_BIT__)              //
      CUDACOMPAT_MACRO(__CHAR_UNSIGNED__)         //
      CUDACOMPAT_MACRO(__SIZEOF_INT__)            //
      CUDACOMPAT_MACRO(__SIZEOF_LONG__)           //
      CUDACOMPAT_MACRO(__SIZEOF_LONG_LONG__)      //
      CUDACOMPAT_MACRO(__SIZEOF_POINTER__)        //
      CUDACOMPAT_MACRO(__SIZEOF_SIZE_T__)         //
      CUDACOMPAT_MACRO(__SIZEOF_INT128__)         //
      CUDACOMPAT_MACRO(_LP64)                     //
      CUDACOMPAT_MACRO(__GNUC__)                  //
      CUDACOMPAT_MACRO(__GNUC_MINOR__)            //
      CUDACOMPAT_MACRO(__clang__)                 //
      CUDACOMPAT_MACRO(_MSC_VER)                  //
      CUDACOMPAT_MACRO(__linux__)                 //
      CUDACOMPAT_MACRO(__unix__)                  //
      CUDACOMPAT_MACRO(_WIN32)                    //
      CUDACOMPAT_MACRO(_WIN64)                    //
      CUDACOMPAT_MACRO(__x86_64__)                //
      CUDACOMPAT_MACRO(__aarch64__)               //
      CUDACOMPAT_MACRO(_M_X64)                    //
      ;
#undef CUDACOMPAT_MACRO
#undef CUDACOMPAT_TEXT
  std::vector<std::string> macros;
  for (const std::string_view each : split(all, " ")) {
    if (!each.contains("=_")) macros.emplace_back(each);
  }
  return macros;
}

std::string with_host_integers(std::string_view header) {
  std::map<std::string, std::string> replacements;  // By what a line declares.
  for (const integer_type& each : named_integers)
    replacements[std::string(each.name)] = cat("typedef ", each.spelling, ' ', each.name, ";\n");
  for (const std::string& each : integer_macros()) {
    replacements[each.substr(0, each.find_first_of("(="))] =
        cat("#define ", each.substr(0, each.find('=')), ' ', text_after(each, "="), '\n');
  }
  replacements["_LIBCUDACXX_ADDITIONAL_INTS"] = "#include <stdint.h>\n";

  std::string text;
  while (!header.empty()) {
    const std::string_view line = take_line(header);
    const auto found = replacements.find(std::string(declared_by(line)));
    text += found != replacements.end() ? found->second : line;
  }
  return text;
}

std::vector<std::string> macros_named_by(const format::source_package& source,
                                         const std::vector<std::string>& macros) {
  std::unordered_set<std::string_view> names;
  const auto note_names = [&](std::string_view text) {
    for (std::size_t at = 0, begin = 0; at <= text.size(); ++at) {
      if (at < text.size() && is_word(text[at])) continue;
      names.insert(text.substr(begin, at - begin));
      begin = at + 1;
    }
  };
  for (const source_file& file : source.files) note_names(file.text);
  for (const std::string& definition : source.definitions) note_names(text_after(definition, "="));
  std::vector<std::string> named;
  std::ranges::copy_if(macros, std::back_inserter(named), [&](std::string_view each) {
    return names.contains(each.substr(0, each.find('=')));
  });
  return named;
}

}  // namespace cudacompat::load
