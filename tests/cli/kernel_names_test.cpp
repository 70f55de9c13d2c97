#include "format/bundle/lookup.hpp"
#include "support/packing.hpp"

namespace test {
namespace {

/// The kernel that each name selects in the last bundle packed.
struct naming : packing {
  std::string operator[](const std::string& name) const { return find(name); }

  /// "source:kernel", "none", or the error's sentence.
  template <class F = void>
  std::string find(const std::string& name) const {
    const std::string bytes = read("out.ccb");
    const cc::format::bundle_reader reader(bytes);
    const auto found = cc::guarded(
        [&] { return cc::format::find_kernel(reader, name, cc::detail::signature_of<F>::get()); });
    if (!found) return found.error().message();
    if (!found.value()) return "none";
    const std::string_view source = reader.text(reader.details_of_kernel(*found.value()).source);
    return cat(source == "a.cu" ? "" : cat(source, ':'),
               reader.text(reader.kernel(*found.value()).name));
  }
};

}  // namespace

TEST_CASE("typedefs, enumerators, constants and defaults mean what they do in the source") {
  const naming work;
  work.pack(0, {"--architectures=75-virtual", work.write("a.cu", R"(
#include <cuda_fp16.h>
#include <cstdint>
enum class edge : char { clamp = 1, mirror, wrap = 1 << 3 };
enum { tile = 4 * 8 };
typedef enum { low, high } level;
using real = float;
constexpr unsigned threads = tile * 2;
namespace ns {
struct pixel { enum order { rgb, bgr }; };
using real = double;
template <class T, typename U = T*, int Steps = tile / 16> __global__ void __launch_bounds__(64) mix(U) {}
template __global__ void mix<real>(real*);
template __global__ void mix<pixel, int, 8>(int);
template <pixel::order> static __global__ void swap() {}
void use() { swap<pixel::bgr><<<1, 1>>>(); }
inline namespace v2 {
template <class T, int Width = 16 / sizeof(T), char Tag = 'a', bool On = false> __global__ void load(const T* __restrict__) {}
template __global__ void load<float>(const float*);
template __global__ void load<double>(const double*);
}

}
template <class T> __global__ void size_of(std::size_t) {}
template <edge Mode, level Level = high, bool Exact = false> __global__ void sample() {}
template <unsigned N, short M> __global__ void sized() {}
void use() {
  size_of<half><<<1, 1>>>(0);
  size_of<real><<<1, 1>>>(0);
  size_of<const std::uint8_t*><<<1, 1>>>(0);
  sample<edge::mirror><<<1, 1>>>();
  sample<edge::wrap, low, true><<<1, 1>>>();
  sized<threads, -2><<<1, 1>>>();
})")});
  const std::pair<const char*, const char*> cases[] = {
      {"size_of<half>", "size_of<__half>(unsigned long)"},
      {"size_of<real>(size_t)", "size_of<float>(unsigned long)"},
      {"size_of<const uint8_t *>", "size_of<unsigned char const*>(unsigned long)"},
      {"size_of<ns::real>", "none"},
      {"sample<edge::mirror>", "sample<(edge)2, (level)1, false>()"},
      {"sample<edge::wrap, low, true>", "sample<(edge)8, (level)0, true>()"},
      {"sample<edge::wrap>", "none"},
      {"sample<edge::clamp>", "none"},
      {"sized<threads, -2>", "sized<64u, (short)-2>()"},
      {"sized<0x40, -2>", "sized<64u, (short)-2>()"},
      {"sized<64L, -2>", "sized<64u, (short)-2>()"},
      {"ns::mix<ns::real>", "ns::mix<double, double*, 2>(double*)"},
      {"ns::mix<real>", "none"},
      {"mix<real>", "ns::mix<double, double*, 2>(double*)"},
      {"ns::load<real>", "ns::v2::load<float, 4, (char)97, false>(float const*)"},
      {"ns::v2::load<double, 1 + 1, 'a', 0>(const double* __restrict__)",
       "ns::v2::load<double, 2, (char)97, false>(double const*)"},
      {"ns::load<float, 2>", "none"},
      {"other::load<float>", "none"},
      {"mix<double>", "ns::mix<double, double*, 2>(double*)"},
      {"mix<pixel, int, 8>", "ns::mix<ns::pixel, int, 8>(int)"},
      {"ns::mix<ns::pixel, int>", "none"},
      {"swap<ns::pixel::bgr>", "ns::swap<(ns::pixel::order)1>()"}};
  for (const auto& each : cases)
    CHECK_MESSAGE(work[each.first] == each.second, std::string(each.first));
}

TEST_CASE("the type of a literal counts where the parameter is auto") {
  const naming work;
  const std::string source = work.write("a.cu", R"(
constexpr unsigned two = 2;
template <auto V> __global__ void wrap() {}
template <auto V> struct boxed {};
template <class T> __global__ void open() {})");
  work.pack(0, {source, "--architectures=75-virtual", "--instantiate=wrap<1>",
                "--instantiate=wrap<2u>", "--instantiate=wrap<3>", "--instantiate=wrap<3L>",
                "--instantiate=wrap<'a'>", "--instantiate=open<boxed<1>>"});
  CHECK(work["wrap<1>"] == "wrap<1>()");
  CHECK(work["wrap<two>"] == "wrap<2u>()");
  CHECK(work["wrap<3>"] == "wrap<3>()");
  CHECK(work["wrap<3l>"] == "wrap<3l>()");
  CHECK(work["wrap<'a'>"] == "wrap<(char)97>()");
  for (const char* other : {"wrap<1u>", "wrap<true>", "wrap<2>", "wrap<97>", "open<boxed<1u>>"})
    CHECK_MESSAGE(work[other] == "none", std::string(other));
}

TEST_CASE("the type given to select chooses among overloads") {
  const naming work;
  work.pack(0, {"--architectures=75-virtual", work.write("a.cu", R"(
__global__ void add(int*) {}
__global__ void add(const float*) {}
__global__ void add(unsigned long*, float) {}
template <class T> __global__ void scale(T*, T) {}
template __global__ void scale(float*, float);
template __global__ void scale(double*, double);)")});
  CHECK(work.find<void(int*)>("add") == "add(int*)");
  CHECK(work.find<void(const float*)>("add") == "add(float const*)");
  CHECK(work.find<void(void*, float)>("add") == "add(unsigned long*, float)");
  CHECK(work.find<void(double*, double)>("scale") == "scale<double>(double*, double)");
  const std::string sentence = work.find<void(char*)>("add");
  check_contains(sentence, {"names 2 kernels", "add(int*)", "add(float const*)"});
}

TEST_CASE("sources may share a template, or each have a kernel of one name") {
  const naming work;
  work.write("fill.cuh", R"(
static __constant__ int gain;
template <class T> __global__ void fill(T* data) { *data = 0; }
template <class T> __global__ void amplify(T* data) { *data *= gain; }
static __global__ void clear(int* data) { *data = VALUE; }
namespace { __global__ void hide() {} }
static void use() { fill<int><<<1, 1>>>(0); amplify<int><<<1, 1>>>(0); clear<<<1, 1>>>(0); hide<<<1, 1>>>(); })");
  const std::string first =
      work.write("x/k.cu", "#define VALUE 1\n#include \"../fill.cuh\"\nvoid x() { use(); }");
  const std::string second =
      work.write("y/k.cu", "#define VALUE 2\n#include \"../fill.cuh\"\nvoid y() { use(); }");
  work.pack(0, {first, second, "--architectures=75;80"});
  for (int round = 0; round < 2; ++round) {
    CHECK(targets_in(work.bundle) == "sm_75 compute_75 sm_80 compute_80");
    CHECK(work["y/k.cu:fill<int>"] == work["fill<int>"]);
    CHECK(work["fill<int>"] == ":fill<int>(int*)");
    for (const char* name : {"clear(int*)", "hide()", "amplify<int>(int*)"}) {
      check_contains(work[name], {cat("\"x/k.cu:", name), cat("\"y/k.cu:", name)});
      CHECK(work[cat("y/k.cu:", name)] == cat("y/k.cu:", name));
    }
    work.pack(0, {work.bundle});
  }
}

TEST_CASE("ready images of two sources are told apart, and those of one are alternatives") {
  const naming work;
  const char* source = "namespace { __global__ void fill() {} }\nvoid use() { fill<<<1, 1>>>(); }";
  const std::string one = work.nvcc("one", source, {"--ptx", "-arch=compute_75"});
  work.pack(0, {one, work.nvcc("two", source, {"--ptx", "-arch=compute_80"})});
  check_contains(work["fill"], {"one:fill()", "two:fill()"});
  fs::rename(utf8_path(one), utf8_path(work / "first"));
  work.pack(0, {work / "first", work.nvcc("one", source, {"--cubin", "-arch=sm_80"})});
  CHECK(work["fill"] == "first:fill()");
}

TEST_CASE("pack names each of the user's templates that has made no kernel") {
  const packing work;
  const std::string source = work.write("a.cu", R"(
#include <cub/util_device.cuh>
namespace ns { template <class T> __global__ void sharpen(T*) {} }
template <int N> __global__ void used() {}
template __global__ void used<1>();)");
  const std::string said = unwrapped(work.pack(0, {source, "--architectures=75-virtual"}).output);
  check_contains(said, {"kernel template ns::sharpen, so", "INSTANTIATE"});
}

}  // namespace test
