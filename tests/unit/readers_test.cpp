#include "format/bundle/ingest.hpp"
#include "format/bundle/writer.hpp"
#include "format/image/cubin.hpp"
#include "format/image/fatbin.hpp"
#include "format/ptx/reader.hpp"
#include "support/support.hpp"

namespace test {

namespace format = cc::format;

TEST_CASE("target and toolkit come from the bytes of every cubin and PTX") {
  for (const recorded_answer& row : recorded_answers()) {
    if (!row.image.starts_with("nvrtc")) continue;
    const format::build read = format::builds_in(image_bytes(row.image)).at(0);
    CHECK(cat("nvrtc", read.code.toolkit, '.', target_name(read.code), '.', read.code.kind) ==
          row.image);
    const format::kernel_symbol kernel = read.parts.at(0).symbols.kernels.at(0);
    CHECK(kernel.symbol == "saxpy");
    CHECK(kernel.parameters ==
          (read.code.kind == cc::code_kind::ptx ? "i4/4 f4/4 i8/8 i8/8" : "b4@0 b4@4 b8@8 b8@16"));
  }
}

TEST_CASE("fatbins unpack under every codec") {
  const std::pair<const char*, cc::compression> files[] = {
      {"pack13.0.none.fatbin", cc::compression::none},
      {"pack13.0.speed.fatbin", cc::compression::lz4},
      {"pack12.0.default.fatbin", cc::compression::lz4},
      {"pack13.0.size.fatbin", cc::compression::zstd}};
  for (const auto& [name, codec] : files) {
    const std::string bytes = image_bytes(name);
    CHECK(format::read_fatbin(bytes).entries.at(1).code.codec == codec);
    const std::vector<format::build> builds = format::builds_in(bytes);
    REQUIRE(builds.size() >= 2);
    for (const format::build& each : builds)
      CHECK(each.parts.at(0).symbols.kernels.at(0).symbol == "saxpy");
  }
}

TEST_CASE("an image that is cut short anywhere is refused") {
  for (const char* name : {"nvrtc13.0.sm_90.cubin", "nvrtc11.8.sm_50.cubin", "pack13.0.size.fatbin",
                           "nvrtc13.0.compute_75.ptx"}) {
    const std::string bytes = image_bytes(name);
    const std::size_t end =
        std::string_view(name).ends_with(".ptx") ? bytes.rfind('}') + 1 : bytes.size();
    for (std::size_t size = 0; size < end; size += 7) {
      CHECK_MESSAGE(!cc::bundle::from_images({bytes.substr(0, size)}), name, " cut at ", size);
    }
  }
}

TEST_CASE("a size beyond the limit is refused before memory is asked for") {
  std::string bytes = image_bytes("pack13.0.size.fatbin");
  bytes[16 + 56 + 4] = 1;
  check_contains(fails_with(errc::unsupported_format, cc::bundle::from_images({bytes})), {"1 GiB"});
}

TEST_CASE("PTX as editors save it reads like the clean one") {
  const std::string clean = image_bytes("nvrtc13.0.compute_75.ptx");
  std::string saved = "\xEF\xBB\xBF// größe\r\n";
  for (const char c : clean.substr(0, clean.rfind('}') + 1))
    saved += c == '\n' ? "\r\n" : std::string(1, c);
  CHECK(format::builds_in(saved).at(0).parts.at(0).bytes ==
        format::builds_in(clean).at(0).parts.at(0).bytes);
}

TEST_CASE("a PTX version has two small numbers") {
  for (const char* version : {"7", "7.", "0.1", "100.0", "7.100"}) {
    fails_with(errc::invalid_image, cc::guarded([&] {
                 return format::describe_ptx(cat(".version ", version, "\n.target sm_80\n"));
               }));
  }
}

TEST_CASE("an entry without a name is no kernel") {
  CHECK(format::read_ptx_kernels(".entry {} .entry k() {}") == std::vector<std::string_view>{"k"});
}

TEST_CASE("PTX parameters keep their kind and alignment") {
  const std::string text =
      ".version 8.0 .target sm_90 .const .align 4 .v2 .f32 pairs[3]; .global .u8 $str[2] = {1};"
      ".entry k(.param .u64 .ptr .align 1 a, .param .align 16 .b8 b[32], .param .f64 c, .param "
      ".b32 d) {}";
  const format::symbol_table symbols = format::builds_in(text).at(0).parts.at(0).symbols;
  CHECK(symbols.kernels.at(0).parameters == "i8/8 b32/16 f8/8 b4/4");
  REQUIRE(symbols.variables.size() == 1);
  CHECK(symbols.variables[0].size == 24);
}

TEST_CASE("any damage to a bundle is found") {
  const std::string bytes =
      format::write_bundle(format::builds_in(image_bytes("pack13.0.none.fatbin")), "x");
  CHECK(format::write_bundle(format::builds_in(bytes), "x") == bytes);
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    std::string damaged = bytes;
    damaged[at] ^= 0x10;
    CHECK_MESSAGE(!cc::bundle::from_images({damaged}), "byte ", at);
  }
  std::string newer = bytes;
  newer[8] = 3;
  check_contains(fails_with(errc::unsupported_format, cc::bundle::from_images({newer})),
                 {"format 3", "newer release"});
}

TEST_CASE("what is not GPU code is named as such") {
  const sandbox files;
  check_contains(fails_with(errc::io_error, cc::bundle::open(files / "none.ccb")), {"none.ccb"});
  check_contains(fails_with(errc::invalid_image, cc::bundle::open(files.write("a.ptx", ""))),
                 {"a.ptx", "empty"});
  check_contains(fails_with(errc::invalid_image, cc::bundle::from_images({"<html>"})),
                 {"image 1", "not a cubin"});
  fails_with(errc::kernel_not_found, cc::bundle::from_images({".version 6.0\n.target sm_50\n"}));
  fails_with(errc::kernel_not_found, cc::bundle::from_images({}));
}

}  // namespace test
