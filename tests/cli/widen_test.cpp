#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <future>
#include "format/image/elf.hpp"

#include "support/auditing.hpp"

namespace test {
namespace {

/// The machine code of each kernel.
std::string text_sections(const std::string& cubin) {
  const cc::format::elf_file file(cubin);
  std::string code;
  for (const cc::format::elf_section& section : file.sections()) {
    if (file.name_of(section).starts_with(".text.")) code += file.bytes_in(section);
  }
  REQUIRE_FALSE(code.empty());
  return code;
}

std::string including_libraries() {
  return cat("#include \"", utf8(source_path("kernels/libraries.cu")), "\"\n");
}

}  // namespace

TEST_CASE("widened PTX gives the same machine code as nvcc's own") {
  const packing work;
  for (const char* name : {"kernels/launches.cu", "kernels/libraries.cu"}) {
    const std::string source = utf8(source_path(name));
    const std::string original = work / "original.ptx";
    expect(0, toolkit_program("nvcc"), {"--ptx", "-arch=compute_75", source, "-o", original});
    cudacompat_exits(0, {"widen", original, "-o", work / "widened.ptx"});
    check_contains(work.read("widened.ptx"), {".version 6.3", ".target sm_75"});
    for (const char* stem : {"original", "widened"}) {
      expect(0, toolkit_program("ptxas"),
             {"-arch=sm_86", work / cat(stem, ".ptx"), "-o", work / cat(stem, ".cubin")});
    }
    CHECK(
        (text_sections(work.read("original.cubin")) == text_sections(work.read("widened.cubin"))));
  }
}

TEST_CASE("widen lowers the PTX in a built file under each codec, and says what remains") {
  const packing work;
  for (const char* mode : {"none", "speed", "default", "size"}) {
    const std::string file =
        work.nvcc("app", program_with_kernel,
                  {"-arch=compute_75", "-lineinfo", cat("--compress-mode=", mode)});
    const std::string before = work.read("app");
    check_contains(unwrapped(cudacompat_exits(0, {"widen", file, "-o", work / "wide"}).output),
                   {"to 6.3 (driver 410), line info removed", "CUDA 13 runtime"});
    CHECK((work.read("app") == before));
    CHECK(work.read("wide").size() == before.size());
    CHECK(fs::status(utf8_path(work / "wide")).permissions() ==
          fs::status(utf8_path(file)).permissions());
    const auto image =
        cudacompat_exits(0, {"inspect", work / "wide", "--json"}).json()["images"].back();
    CHECK(image["isa"] == "6.3");
    CHECK(image["kernels"] == nlohmann::json{"k(int*)"});
    check_contains(cudacompat_exits(0, {"widen", work / "wide", "-o", work / "wide"}).output,
                   {"already as low"});
  }
  cudacompat_exits(
      2, {"widen", work.write("cut", work.read("app").substr(0, 5000)), "-o", work / "wide"});
  CHECK(work.read("wide").size() == work.read("app").size());
}

TEST_CASE("tightly compressed PTX is lowered, and still gives the same machine code") {
  const packing work;
  std::string source = including_libraries();
  source +=
      "template <int K> __global__ void wave(float* v, int n) {\n"
      "  for (int i = threadIdx.x; i < n; i += 32)\n"
      "#pragma unroll\n    for (int j = 0; j < 6; ++j) v[i] += sinf(v[i + j] * K) + expf(v[i / "
      "K]);\n}\n";
  for (int k = 1; k <= 6; ++k)
    source += cat("template __global__ void wave<", k, ">(float*, int);\n");
  const std::string file =
      work.nvcc("k.o", source, {"-c", "-arch=compute_80", "--compress-mode=size"});
  cudacompat_exits(0, {"widen", file, "-o", work / "wide.o"});
  CHECK(audited(work / "wide.o", "550", "80") == 0);
  for (const char* stem : {"k", "wide"}) {
    cudacompat_exits(0, {"inspect", work / cat(stem, ".o"), "--extract", work / ""});
    expect(
        0, toolkit_program("ptxas"),
        {"-arch=sm_86", work / cat(stem, ".1.compute_80.ptx"), "-o", work / cat(stem, ".cubin")});
  }
  check_contains(work.read("wide.1.compute_80.ptx"), {"%A0"});
  CHECK((text_sections(work.read("k.cubin")) == text_sections(work.read("wide.cubin"))));
  check_contains(
      unwrapped(cudacompat_exits(1, {"widen", file, "-o", work / "wide.o", "--min-driver", "535"})
                    .output),
      {"Still too new for driver 535", "still under zstd", "LZ4 does not fit"});
}

TEST_CASE("widen lifts the floor of zstd where there is room") {
  const packing work;
  const std::string source = including_libraries();
  const std::string file = work.nvcc("k.o", source, {"-c", "-arch=sm_75"});
  CHECK(audited(file, "470", "86") == 200);
  check_contains(
      unwrapped(cudacompat_exits(0, {"widen", file, "-o", work / "wide.o", "--min-driver", "470"})
                    .output),
      {"LZ4 in place of zstd"});
  CHECK(work.read("wide.o").size() == work.read("k.o").size());
  CHECK(audited(work / "wide.o", "470", "86") == 0);
  for (const char* name : {"k.o", "wide.o"})
    cudacompat_exits(0, {"inspect", work / name, "--extract", work / ""});
  CHECK((work.read("k.1.sm_75.cubin") == work.read("wide.1.sm_75.cubin")));
}

TEST_CASE("a feature that has no older form makes the status 1") {
  const packing work;
  const std::string file = work.nvcc(
      "k.ptx", "struct big { int v[2000]; };\n__global__ void k(big b, int* p) { *p = b.v[*p]; }",
      {"-ptx"});
  check_contains(unwrapped(cudacompat_exits(1, {"widen", file, "-o", file}).output),
                 {"Still too new for driver 470", "to 8.1 (driver 530), held by"});
  cudacompat_exits(0, {"widen", file, "-o", file, "--min-driver", "535"});
}

TEST_CASE("widen keeps what a file has besides its bytes, and makes nothing setuid") {
  const packing work;
  const std::string file = work.nvcc("k.o", one_kernel, {"-c", "-arch=compute_75"});
  const std::string original = work.read("k.o");
  const auto status_of = [](const std::string& path) {
    struct stat found{};
    REQUIRE(stat(path.c_str(), &found) == 0);
    return std::tuple(found.st_mode & 07777, found.st_uid, found.st_gid, found.st_nlink);
  };
  for (const bool has_link : {false, true}) {
    work.write("k.o", original);
    if (has_link) fs::create_hard_link(utf8_path(file), utf8_path(work / "link"));
    const bool has_attributes = setxattr(file.c_str(), "user.origin", "ours", 4, 0) == 0;
    if (geteuid() == 0) REQUIRE(chown(file.c_str(), 1234, 4321) == 0);
    REQUIRE(chmod(file.c_str(), 06750) == 0);
    const auto before = status_of(file);

    cudacompat_exits(0, {"widen", file, "-o", work / "copy"});
    CHECK(std::get<0>(status_of(work / "copy")) == 0750);
    cudacompat_exits(0, {"widen", file, "-o", file});
    CHECK((status_of(file) == before));
    CHECK((work.read(has_link ? "link" : "k.o") == work.read("copy")));
    CHECK((work.read("copy") != original));
    CHECK((getxattr(file.c_str(), "user.origin", nullptr, 0) == 4) == has_attributes);
  }

  const std::string pipe = work / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  auto received = std::async(std::launch::async, [&] { return run("/bin/cat", {pipe}).output; });
  cudacompat_exits(0, {"widen", file, "-o", pipe});
  CHECK((received.get() == work.read("copy")));
  CHECK(fs::is_fifo(utf8_path(pipe)));
}

}  // namespace test
