#include "generated/generator.hpp"

#include <algorithm>
#include <random>

#include "common/text.hpp"

namespace test {
namespace {

using cudacompat::cat;

constexpr const char* parameters = "(unsigned* out, unsigned long long* mail, unsigned x)";

/// Each `@` stands for 0, 1 or 2: there are three of every kind.
constexpr const char* declarations = R"(
__device__ unsigned data@[4] = {@, 11, 12, 13};
__constant__ unsigned constant@[4] = {@, 21, 22, 23};
__managed__ unsigned managed@[4] = {@, 31, 32, 33};
static const __device__ unsigned table@[4] = {@, 41, 42, 43};
__device__ unsigned pointee@[4] = {@, 51, 52, 53};
__device__ unsigned* pointer@ = pointee@ + 1;
__device__ const char* tag@() { return "tag @"; }
__device__ __noinline__ unsigned operation@(unsigned x) { return x * 7 + @; }
__device__ __noinline__ unsigned remembered@(unsigned x) { static unsigned last = @; return last += x; }
__device__ __noinline__ unsigned ticket@() {
  unsigned n;
  asm volatile("{ .global .u32 tickets@; atom.global.add.u32 %0, [tickets@], 1; }" : "=r"(n));
  return n;
}
)";

/// A module has each line with an even chance, and then uses its statements at random.
constexpr const char* features[] = {
    "x += data@[x % 4];|data@[x % 4] += x;|x += atomicAdd(data@ + 2, 3);",
    "mail[0 + @] = (size_t)(data@ + 1);|if (mail[0 + @]) x += ++*(unsigned*)mail[0 + @];|"
    "x += mail[0 + @] == (size_t)(data@ + 1);",
    "x += constant@[x % 4];|x ^= constant@[1];",
    "mail[3 + @] = (size_t)(constant@ + 2);|if (mail[3 + @]) x += *(unsigned*)mail[3 + @];|"
    "x += mail[3 + @] == (size_t)(constant@ + 2);",
    "mail[6 + @] = 1 + __cvta_generic_to_constant(constant@ + 3);|"
    "if (mail[6 + @]) x += *(unsigned*)__cvta_constant_to_generic(mail[6 + @] - 1);",
    "x += managed@[x % 4]++;",
    "x += table@[x % 4];|mail[9 + @] = (size_t)table@;|x += mail[9 + @] == (size_t)table@;",
    "x += ++*pointer@;|x += pointee@[1];|pointer@ = pointee@ + x % 4;",
    "mail[12 + @] = (size_t)tag@();|x += mail[12 + @] == (size_t)tag@();|x += tag@()[x % 5];",
    "mail[15 + @] = (size_t)operation@;|x = operation@(x);|x += mail[15 + @] == "
    "(size_t)operation@;|"

    // Without `volatile`, ptxas 13.0 can make plain nvcc's build call address -1.
    "if (mail[15 + @]) x = ((unsigned (*)(unsigned))((volatile size_t*)mail)[15 + @])(x);",
    "x += remembered@(x);",
    "x += ticket@();",
    "if (mail[31]) printf(\"%u @\", x);|assert(!mail[31]);|x += 1000 * sinf(x % 64 + @);"};

class writer {
 public:
  explicit writer(unsigned seed) : random_(seed) {
    for (const char* feature : features) {
      if (below(2) != 0) continue;
      for (const std::string_view each : cudacompat::split(feature, "|"))
        statements_.push_back(each);
    }
    statements_.emplace_back("x = x * 5 + @;");
  }

  unsigned below(std::size_t limit) { return static_cast<unsigned>(random_() % limit); }

  static std::string numbered(std::string_view text, unsigned number) {
    std::string filled(text);
    std::ranges::replace(filled, '@', static_cast<char>('0' + number));
    return filled;
  }

  /// It may call the first `functions` shared functions.
  std::string body(unsigned functions) {
    std::string text;
    for (unsigned left = 1 + below(3); left > 0; --left) {
      if (functions != 0 && below(4) == 0) {
        text += cat("  x = shared", below(functions), "(mail, x);\n");
      } else {
        const std::string_view statement = statements_[below(statements_.size())];
        text += cat("  ", numbered(statement, below(3)), '\n');
      }
    }
    return text;
  }

  /// A comment in the PTX makes most kernels large enough for a part of their own, at no cost.
  std::string kernel(std::string_view head, unsigned functions) {
    const char* ballast = below(4) != 0 ? "  BALLAST;\n" : "";
    return cat(head, parameters, " {\n", ballast, body(functions), "  *out = x;\n}\n");
  }

 private:
  std::mt19937 random_;
  std::vector<std::string_view> statements_;
};

}  // namespace

generated_module::generated_module(unsigned seed) {
  writer random(seed);
  source = cat("#include <cassert>\n#include <cstdio>\n#define BALLAST asm volatile(\"// ",
               std::string(33000, 'x'), "\")\n");
  for (unsigned number = 0; number < 3; ++number) source += writer::numbered(declarations, number);
  const unsigned functions = random.below(4);
  for (unsigned i = 0; i < functions; ++i) {
    const char* inlining = random.below(3) != 0 ? "__noinline__" : "";
    source += cat("__device__ ", inlining, " unsigned shared", i,
                  "(unsigned long long* mail, unsigned x) {\n", random.body(i), "  return x;\n}\n");
  }
  const unsigned kernels = 5 + random.below(8);
  for (unsigned i = 0; i < kernels; ++i)
    source += random.kernel(cat("extern \"C\" __global__ void k", i), functions);
  source += random.kernel("template <int N> __global__ void late", functions);
  source += cat("#ifdef INSTANTIATE\ntemplate __global__ void late<3>", parameters,
                ";\ntemplate __global__ void late<4>", parameters, ";\n#endif\n");

  const char* const variables[] = {"data", "constant", "managed", "pointee"};
  for (unsigned left = 6 * kernels; left > 0; --left) {
    const unsigned choice = random.below(8);
    const char* variable = variables[random.below(std::size(variables))];
    const std::string name =
        choice > 1 ? cat('k', random.below(kernels)) : cat(variable, random.below(3));
    steps.push_back({choice > 1    ? step::launch
                     : choice == 1 ? step::write
                                   : step::read,
                     name, random.below(1000)});
  }
}

}  // namespace test
