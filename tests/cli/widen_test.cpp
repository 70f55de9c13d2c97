#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <future>
#include "format/image/elf.hpp"

#include "support/packing.hpp"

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
