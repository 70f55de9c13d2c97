#include "format/names/names.hpp"
#include "format/bundle/ingest.hpp"
#include "format/bundle/writer.hpp"
#include "support/support.hpp"

namespace test {

namespace format = cc::format;

TEST_CASE("names have one normal form") {
  CHECK(format::readable_name("_ZN2ns5scaleIfEEvPT_S1_") == "ns::scale<float>(float*, float)");
  CHECK(format::readable_name("_ZN12_GLOBAL__N_14anonEPi") == "anon(int*)");
  CHECK(format::normal_form(" ::k< 3u , unsigned int >(const float *)") ==
        format::normal_form("k<3, unsigned>(float const*)"));
  CHECK(format::normal_form("k<const float>") != format::normal_form("k<float>"));
  CHECK(format::base_name("a::b<c::d, (e)1>::f<g<h>>(i::j)") == "f");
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
  CHECK(format::bundle_reader(bytes).find_kernel("ns::fuse") == 0);
}

}  // namespace test
