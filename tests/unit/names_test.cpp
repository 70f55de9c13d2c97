#include "format/names/names.hpp"
#include "format/bundle/ingest.hpp"
#include "format/bundle/lookup.hpp"
#include "format/bundle/writer.hpp"
#include "format/names/declarations.hpp"
#include "format/names/normal_form.hpp"
#include "support/support.hpp"

namespace test {

namespace format = cc::format;

TEST_CASE("names have one normal form") {
  CHECK(format::readable_name("_ZN2ns5scaleIfEEvPT_S1_") == "ns::scale<float>(float*, float)");
  CHECK(format::readable_name("_ZN12_GLOBAL__N_14anonEPi") == "anon(int*)");
  CHECK(format::normal_form(" ::k< 3u , unsigned int >(const float *)") ==
        format::normal_form("k<3U, unsigned>(float const*)"));
  CHECK(format::normal_form("k<3u>") != format::normal_form("k<3>"));
  CHECK(format::normal_form("k<0x10, 010, 1'000LU, 'a', long unsigned int, signed short>") ==
        "k<16,8,1000ul,(char)97,unsigned long,short>");
  CHECK(format::normal_form("k<const float>") != format::normal_form("k<float>"));
  CHECK(format::base_name("a::b<c::d, (e)1>::f<g<h>>(i::j)") == "f");
}

TEST_CASE("a name is spelt out with a source's typedefs and a template's defaults") {
  const auto spelt = [](const char* name) {
    return format::spelt_out(format::normal_form(name), "ns",
                             "ptr=float*\nns::edge::wrap=(ns::edge)1", "t\ntvec<$0>\nv2");
  };
  CHECK(spelt("k<const ptr>") == "k<float* const,vec<float* const>,2>");
  CHECK(spelt("k<int, int, edge::wrap>(ptr)") == "k<int,int,(ns::edge)1>(float*)");
  CHECK(spelt("k<other::ptr, int, 3>") == "k<other::ptr,int,3>");
}

TEST_CASE("a name that doubles with each level of nesting stays as short as its symbol") {
  const auto nested = [](int depth) {
    const char* const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    std::string symbol = "_Z4walkI4bothI";
    for (int level = 1; level < depth; ++level) symbol += "S0_I";
    symbol += "iiE";
    for (int level = 1; level < depth; ++level)
      symbol += cat('S', level < 36 ? "" : "1", digits[level % 36], "_E");
    return symbol + "EvPi";
  };
  CHECK(format::readable_name(nested(2)) == "walk<both<both<int, int>, both<int, int> > >(int*)");
  for (const int depth : {12, 18, 30, 70}) {
    const std::string name = format::readable_name(nested(depth));
    CHECK(name.size() < 1000);
    CHECK(format::base_name(name) == "walk");
  }
}

TEST_CASE("a symbol that cannot be demangled is still found by its name") {
  CHECK(format::outline_of("_Z4blurPKfPfi") == "blur(_PKfPfi)");
  CHECK(format::outline_of("_Z1kIN3cub17CUB_300001_SM_7508NullTypeEEvv") ==
        format::outline_of("_Z1kIN3cub18CUB_300001_SM_12008NullTypeEEvv"));
  CHECK(format::outline_of("_ZL5table") == "table");
  CHECK(format::outline_of("_ZN2ns12_GLOBAL__N_14gainE") == "ns::gain");
  CHECK(format::outline_of("_ZN2ns5scaleIfEEvPT_S1_") == "ns::scale<IfEEvPT_S1_>()");
  for (const char* odd : {"_Z", "_Z9short", "_ZN2nsplEi", "_ZZ1fvE1t"})
    CHECK(format::outline_of(odd) == odd);

  const std::string symbol = cat("_ZN2ns4fuseI2000", std::string(2000, 'x'), "EEvv");
  const std::string bytes = format::write_bundle(
      format::builds_in(cat(".version 7.0\n.target sm_80\n.entry ", symbol, "()\n{\n}\n")), "");
  CHECK(format::find_kernel(format::bundle_reader(bytes), "ns::fuse") == 0);
}

TEST_CASE("a name that -rdc has made private to its source reads as any other") {
  CHECK(cc::format::readable_name("__nv_static_18__c99af2a4_4_a_cu_m__Z1kPi") == "k(int*)");
  CHECK(cc::format::readable_name("__nv_static_18__c99af2a4_4_a_cu_m_sv") == "sv");
  CHECK(cc::format::readable_name("__nv_static_99_x") == "__nv_static_99_x");
}

}  // namespace test
