#include "format/bundle/part_unpacker.hpp"
#include "support/packing.hpp"

namespace test {
namespace {

std::string alike_kernels(int count) {
  std::string text = R"(template <int N> __device__ void wave(float* p) {
  for (int i = 0; i < 3; ++i) p[i] = sinf(p[i] + N) / (N + i + 1);
}
)";
  for (int i = 0; i < count; ++i)
    text += cat("__global__ void kernel_number_", i, "(float* p) { wave<", i, ">(p); }\n");
  return text;
}

std::uintmax_t size_of(const std::string& file) { return fs::file_size(utf8_path(file)); }

}  // namespace

TEST_CASE("a bundle is no larger than nvcc's smallest fatbin, and a kernel unpacks little of it") {
  for (const int kernels : {1, 40}) {
    const packing work;
    const std::string source = alike_kernels(kernels);
    work.pack(0, {work.write("a.cu", source), "--architectures", "75;80;90"});
    std::vector<std::string> options = {"--fatbin", "--compress-mode=size",
                                        "-Xfatbin=-compress-all"};
    for (const int sm : {75, 80, 90})
      options.push_back(cat("-gencode=arch=compute_", sm, ",code=[sm_", sm, ",compute_", sm, ']'));
    CHECK(size_of(work.bundle) <= size_of(work.nvcc("a.fatbin", source, options)));

    const std::string bytes = work.read("out.ccb");
    const cc::format::bundle_reader reader(bytes);
    for (std::uint32_t part = 0; part < reader.part_count(); ++part) {
      std::uint64_t unpacked = 0;
      for (const std::uint32_t each : cc::format::lineage(reader, part))
        unpacked += reader.part(each).size;
      CHECK(unpacked <= 512 << 10);
    }
  }
}

TEST_CASE("compression keeps every part, in any order of unpacking, and every name") {
  const packing work;
  // Enough for an index of several pages, with names that cross their borders.
  std::string ptx = ".version 7.0\n.target sm_75\n.address_size 64\n";
  const auto name = [](int i) { return cat("k", i, '_', std::string(i % 90 * 7, 'x')); };
  for (int i = 0; i < 400; ++i)
    ptx +=
        cat(".visible .entry ", name(i), "()\n{\n.reg .b32 %r;\nmov.b32 %r, ", i, ";\nret;\n}\n");
  work.pack(0, {work.write("a.ptx", ptx)});
  const std::string bytes = work.read("out.ccb");
  const cc::format::bundle_reader reader(bytes);
  CHECK(reader.header().index_size < cc::format::index_page_size);
  REQUIRE(reader.details_of_part(reader.part_count() - 1).base != cc::format::absent);

  cc::format::part_unpacker series;
  for (int step = 0; step < 400; ++step) {
    const int i = step * 173 % 400;
    const std::vector<std::uint32_t> found = reader.kernels_with_key(name(i));
    REQUIRE(found.size() == 1);
    const cc::format::entry_record entry = reader.entry(0, found.front());
    CHECK(reader.text(entry.symbol) == name(i));
    const std::string alone = cc::format::unpack_part(reader, entry.part);
    CHECK(alone.contains(cat(name(i), "()\n{\n.reg .b32 %r;\nmov.b32 %r, ", i, ';')));
    CHECK(series.unpack(reader, entry.part) == alone);
  }
  CHECK(reader.kernels_with_key("k400_").empty());
}

TEST_CASE("any damage to a compressed bundle is found") {
  const packing work;
  work.pack(0, {work.write("a.cu", alike_kernels(12)), "--architectures", "75;80"});
  const std::string bytes = work.read("out.ccb");
  must(cc::bundle::from_images({bytes}));
  for (std::size_t at = 0; at < bytes.size(); at += 61) {
    std::string damaged = bytes;
    damaged[at] ^= 0x10;
    CHECK_MESSAGE(!cc::bundle::from_images({damaged}), "byte ", at);
  }
}

}  // namespace test
