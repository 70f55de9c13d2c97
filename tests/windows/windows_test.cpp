#include "format/host/host_file.hpp"
#include "support/packing.hpp"
#include "system/file.hpp"
#include "system/windows/win32.hpp"

namespace test {

TEST_CASE("an embedded bundle loads through the driver in System32, and through no other") {
  const sandbox files;
  const std::string app = files.write("app.exe", cc::system::read_file(TEST_APP));
  files.write("nvcuda.dll", "not a DLL");
  check_contains(expect(0, app, {}).output, {"chosen cubin sm_90a"});
  const scoped_environment old("SIMULATED_DRIVER", "cuda=11040 gpus=90");
  check_contains(expect(0, app, {}).output, {"chosen ptx compute_80"});
  const scoped_environment none("SIMULATED_DRIVER", "init=100");
  check_contains(expect(0, TEST_DEMO, {}).output, {"no GPU", "on the CPU"});
}

TEST_CASE("preflight, inspect and audit read a Windows program") {
  check_contains(expect(0, TEST_APP, {"preflight"}).output, {"chosen ptx compute_80"});
  const scoped_environment old("SIMULATED_DRIVER", "gpus=75");
  check_contains(expect(1, TEST_APP, {"preflight"}).output, {"\"linked\"", "sm_75"});

  const sandbox files;
  const std::string app = files.write("größe 日本.exe", cc::system::read_file(TEST_APP));
  check_contains(targets_in(app), {"compute_80 sm_75 compute_75"});
  check_contains(cudacompat_exits(1, {"audit", app, "--driver", "471.11", "--gpu", "75"}).output,
                 {"größe 日本.exe", "linked"});
  cudacompat_exits(0, {"audit", app, "--min-driver", "470", "--architectures", "86"});
  const std::string driver = cc::system::read_file(utf8_path(TEST_SIMULATED_DRIVER));
  const std::vector<std::string_view> exports = cc::format::read_contents(driver).exports;
  CHECK(std::ranges::count(exports, "cuInit") == 1);
  check_contains(cudacompat_exits(0, {"doctor"}).output, {"nvcuda.dll", "sm_75"});
}

TEST_CASE("pack embeds ready images") {
  const packing work;
  work.pack(0, {utf8(image_path("pack13.0.size.fatbin")), "--embed", work / "ö"});
  CHECK(targets_in(work / "ö/b_data.obj") == targets_in(work.bundle));
}

TEST_CASE("widen needs only ptxas, and no Visual Studio") {
  const sandbox files;
  const std::string ptx = files.write("größe.ptx", image_bytes("nvrtc13.0.compute_75.ptx"));
  cudacompat_exits(1, {"audit", ptx, "--driver", "471.11", "--gpu", "75"});
  cudacompat_exits(0, {"widen", ptx, "-o", files / "wide.ptx", "--toolkit", TEST_TOOLKIT_DIR});
  check_contains(files.read("wide.ptx"), {".version 6.3"});
  cudacompat_exits(0, {"audit", files / "wide.ptx", "--driver", "471.11", "--gpu", "75"});

  // An instruction that only the real ptxas can tell to be new.
  const std::string newer = files.write("newer.ptx",
                                        ".version 9.0\n.target sm_80\n.address_size 64\n"
                                        ".visible .entry k()\n{\n.reg .pred %p;\n.reg .b64 %a;\n"
                                        "isspacep.param %p, %a;\nret;\n}\n");
  cudacompat_exits(1, {"widen", newer, "-o", newer, "--toolkit", TEST_TOOLKIT_DIR});
  check_contains(files.read("newer.ptx"), {".version 7.7"});
}

TEST_CASE("NVRTC is found by its DLL's name, and a locked cache entry is a miss") {
  const sandbox files;
  const std::string dll = cc::system::read_file(TEST_NVRTC);
  files.write("日本/bin/x64/nvrtc64_120_0.dll", dll);
  const scoped_environment settings[] = {{"CUDA_PATH", files / "日本"},
                                         {"LOCALAPPDATA", files / "local"}};
  check_contains(expect(1, TEST_APP, {"source"}).output, {"nvrtc-builtins64_124.dll"});

  files.write("日本/bin/x64/nvrtc-builtins64_124.dll", dll);
  const auto is_cached = [] { return expect(0, TEST_APP, {"source"}).output.contains("cached"); };
  CHECK_FALSE(is_cached());
  CHECK(is_cached());
  const std::vector<fs::path> entries =
      cc::system::list_folder(utf8_path(files / "local/cudacompat"));
  REQUIRE(entries.size() == 1);
  HANDLE exclusive =
      CreateFileW(entries[0].c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr);
  CHECK_FALSE(is_cached());
  CloseHandle(exclusive);
  CHECK(is_cached());
}

}  // namespace test
