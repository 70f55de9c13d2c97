#include "support/auditing.hpp"

namespace test {

TEST_CASE("audit agrees with what real drivers did with each image") {
  for (const recorded_answer& row : recorded_answers()) {
    INFO(row.image, " on ", row.driver);
    CHECK(audited(utf8(image_path(row.image)), cat(row.driver), "sm_90") == row.status);
  }
}

TEST_CASE("audit agrees with reports from the field") {
  const sandbox files;
  const auto of = [&](const char* targets, cc::cuda_version toolkit) {
    return files.write("a.fatbin", made_up_fatbin(targets, toolkit));
  };
  CHECK(audited(of("sm_52 compute_52", {11, 2}), "455", "75") == 222);
  cudacompat_exits(0, {"widen", files / "a.fatbin", "-o", files / "wide.fatbin"});
  CHECK(audited(files / "wide.fatbin", "455", "75") == 0);
  CHECK(audited(of("sm_37 sm_50 sm_60 sm_70 sm_75", {10, 2}), "535", "86") == 209);
  CHECK(audited(of("compute_75", {13, 0}), "580", "61") == 209);
  CHECK(audited(files.write("a.ptx", relabelled(true, 52, {11, 0})), "470", "50") == 218);
  CHECK(audited(of("sm_80", {12, 3}), "470.182.03", "80") == 200);
  CHECK(audited(of("sm_80", {11, 8}), "470.182.03", "80") == 0);
  CHECK(audited(of("sm_80", {12, 3}), "535.104.05", "80") == 0);
  CHECK(audited(of("sm_80 sm_90a sm_100a", {13, 0}), "13.0", "103") == 209);
  CHECK(audited(of("sm_87", {11, 4}), "11.4", "87") == 0);
  CHECK(audited(of("sm_80 compute_80", {11, 4}), "11.4", "87") == 0);
  CHECK(audited(of("sm_80", {11, 4}), "11.4", "87") == uncertain);
  const std::string usual = made_up_fatbin("sm_80 sm_90", {12, 9});
  CHECK(audited(files.write("b.fatbin",
                            usual + usual + made_up_fatbin("sm_75 sm_80 compute_80", {12, 9})),
                "12.8", "90") == 222);
  CHECK(audited(of("compute_50", {9, 0}), "470", "90") == 1);
  CHECK(audited(of("compute_50", {10, 0}), "367", "50") == 218);
}

TEST_CASE("each fatbin is judged alone, and only the kernels that would fail are named") {
  const packing work;
  const std::string objects[] = {
      work.nvcc("a.o", "__global__ void everywhere() {}", {"-c", "-arch=sm_75"}),
      work.nvcc("b.o", "__global__ void turing_only() {}",
                {"-c", "-gencode=arch=compute_75,code=sm_75"}),
      work.nvcc("c.o", "int no_kernel() { return 0; }",
                {"-c", "-gencode=arch=compute_80,code=sm_80"}),
      work.nvcc("d.o", "__global__ void gemm_sm80() {}",
                {"-c", "-gencode=arch=compute_80,code=sm_80"})};
  expect(0, toolkit_program("nvcc"),
         {"--lib", objects[0], objects[1], objects[2], objects[3], "-o", work / "all.a"});
  for (const std::string& file : {work / "all.a", work / ""}) {
    const auto problems =
        cudacompat_exits(1, {"audit", file, "--driver", "13.5", "--gpu", "90", "--json"})
            .json()["machines"][0]["problems"];
    CHECK(problems[0]["kernels"] == nlohmann::json{"turing_only()"});
    check_contains(problems[0]["remedy"].get<std::string>(), {"arch=compute_75,code=compute_75"});
  }
  CHECK(audited(work / "all.a", "13.5", "75") == 0);
}

TEST_CASE("the runtime, libraries, imports and compression each set a floor") {
  const packing work;
  const auto why = [&](const std::string& file, const char* driver) {
    return unwrapped(
        cudacompat_exits(1, {"audit", file, "--driver", driver, "--gpu", "75"}).output);
  };
  check_contains(why(work.nvcc("static", program_with_kernel, {"-Xlinker=-s"}), "570"),
                 {"CUDA 13 runtime needs driver 580"});
  check_contains(why(work.nvcc("shared", program_with_kernel, {"--cudart=shared"}), "570"),
                 {"CUDA 13 runtime needs driver 580"});
  check_contains(why(work.nvcc("ptx.o", one_kernel, {"-c", "-arch=compute_75"}), "535"),
                 {"zstd", "--compress-mode=speed"});
  const char* imports =
      "#include <cuda.h>\nint f() { unsigned long long id; return cuCtxGetId(nullptr, &id); }";
  check_contains(why(work.nvcc("imports.o", imports, {"-c"}), "470"),
                 {"cuCtxGetId needs driver 525"});

  work.nvcc("libcublas.so.12", "",
            {"--shared", "--cudart=none", "-x", "c++", "-Xlinker=-soname=libcublas.so.12"});
  const std::string user = work.nvcc("user", "int main() {}",
                                     {"--cudart=none", "-x", "c++", "-Xlinker=--no-as-needed", "-L",
                                      work / "", "-l:libcublas.so.12"});
  check_contains(why(user, "470"), {"libcublas.so.12 needs driver 525"});
  CHECK(audited(user, "525", "75") == uncertain);
  CHECK(audited(user, "525", "75", {utf8(image_path("nvrtc11.8.sm_75.cubin"))}) == 0);
}

TEST_CASE("a library whose name several toolkits share is uncertain until it is audited too") {
  const packing work;
  const std::string library =
      work.nvcc("libcurand.so.10", "",
                {"--shared", "--cudart=none", "-x", "c++", "-Xlinker=-soname=libcurand.so.10"});
  const std::string user = work.nvcc("user", "int main() {}",
                                     {"--cudart=none", "-x", "c++", "-Xlinker=--no-as-needed", "-L",
                                      work / "", "-l:libcurand.so.10"});
  const std::string code = utf8(image_path("nvrtc11.8.sm_75.cubin"));
  CHECK(audited(user, "470", "75", {code}) == uncertain);
  CHECK(audited(user, "580", "75", {code}) == 0);
  CHECK(audited(user, "470", "75", {code, library}) == 0);
}

TEST_CASE(
    "a gate names its GPUs, a build loses nothing to itself, and 32-bit code is passed over") {
  const packing work;
  const std::string ptx = work.write("folder/k.ptx", image_bytes("nvrtc13.0.compute_75.ptx"));
  check_contains(
      cudacompat_exits(2, {"audit", ptx, "--min-driver", "580", "--architectures", "all"}).output,
      {"\"all\" names no GPU"});
  cudacompat_exits(0, {"audit", ptx, "--since", ptx, "--driver", "470", "--gpu", "sm_90"});

  std::string object("\177ELF\1\1\1");
  object.resize(64);
  work.write("folder/old.a",
             cat("!<arch>\nold.o/          0           0     0     644     64        `\n", object));
  CHECK(audited(work / "folder", "580", "75") == 0);
}

TEST_CASE("the grid, the gate and --since") {
  const sandbox files;
  const std::string old =
      files.write("old.fatbin", made_up_fatbin("sm_61 sm_75 compute_75", {11, 4}));
  const std::string now = files.write("new.fatbin", made_up_fatbin("sm_75 compute_75", {12, 4}));
  const std::string grid = cudacompat_exits(0, {"audit", now}).output;
  check_fits_a_terminal(grid);
  check_contains(unwrapped(grid), {"Turing 75 fails b fails b fails b native native",
                                   "Hopper 90 . . . fails c fails c JIT",
                                   "PTX ISA 8.4 needs driver 550", "cudacompat widen"});
  check_contains(unwrapped(cudacompat_exits(0, {"audit", now, "--details"}).output),
                 {"1 kernel: saxpy", "sm_89 sm_90 on drivers 525 to 535"});

  cudacompat_exits(0, {"audit", now, "--min-driver", "550", "--architectures", "75;86"});
  check_contains(
      cudacompat_exits(1, {"audit", now, "--min-driver", "525", "--architectures", "75;86"}).output,
      {"sm_86 on drivers 525 to 545"});
  check_contains(cudacompat_exits(1, {"audit", now, "--since", old}).output,
                 {"sm_61 on drivers 450 to 580"});
  cudacompat_exits(0, {"audit", old, "--since", now});
  check_contains(
      cudacompat_exits(2, {"audit", now, "--min-driver", "550", "--architectures", "37;75"}).output,
      {"supports sm_37"});
  cudacompat_exits(2, {"audit", now, "--driver", "470"});
  cudacompat_exits(2, {"audit", files.write("text", "hello")});
}

TEST_CASE("a bundle is judged as select would, also inside ELF and PE objects") {
  const packing work;
  work.pack(0, {work.write("a.cu", one_kernel), "--architectures", "86", "--embed-source"});
  for (const char* format : {"elf-x86_64", "coff-x86_64"}) {
    work.pack(0, {work.bundle, "--embed", work / format, "--object-format", format});
    const std::string folder = work / format;
    CHECK(targets_in(folder) == "sm_86 compute_86 source");
    CHECK(audited(folder, "470", "86") == 0);
    CHECK(audited(folder, "470", "61") == 1);
    cudacompat_exits(0, {"audit", folder, "--driver", "470", "--gpu", "61", "--nvrtc", "11.8"});
    cudacompat_exits(3, {"audit", folder, "--driver", "470", "--gpu", "61", "--nvrtc", "12.9"});
  }
}

TEST_CASE("machines are taken as people name them") {
  const std::string file = utf8(image_path("nvrtc11.8.sm_75.cubin"));
  const auto machine = [&](const char* driver, const char* gpu) {
    return run(TEST_PROGRAM, {"audit", file, "--driver", driver, "--gpu", gpu, "--json"});
  };
  const std::pair<const char*, std::string> drivers[] = {
      {"31.0.15.3623", "12.2"}, {"27.21.14.5671", "11.1"},
      {"32.0.15.7602", "12.9"}, {"30.0.15.1006", "11.6"},
      {"35.4.1", "11.4"},       {"L4T R32.7.1", "10.2"},
      {"r36.4", "12.6"},        {"5.1.2", "11.4"},
      {"JetPack 6.0", "12.2"},  {"jetpack 7.0", "13.0"},
      {"7.0", "7.0"},           {"540.4.0", "12.6"},
      {"CUDA 12.4", "12.4"},    {"12.4.1", "12.4"},
      {" R470 ", "11.4"}};
  for (const auto& [name, cuda] : drivers)
    CHECK_MESSAGE(machine(name, "75").json()["machines"][0]["cuda"] == cuda, std::string(name));
  for (const char* name : {"31.0", "31.0.101.4502", "11.9", "20", "JetPack 9", "L4T 12.4", "999",
                           "6.5", "36.23", "L4T 35.99", "-470"})
    CHECK_MESSAGE(machine(name, "75").output.contains("is no known driver"), std::string(name));

  const std::pair<const char*, int> gpus[] = {{"GeForce RTX 3060 Laptop GPU", 86},
                                              {"gtx 960m", 50},
                                              {"GTX 960", 52},
                                              {"GTX 960 M", 50},
                                              {"RTX 6000 Blackwell", 120},
                                              {"gtx970m", 52},
                                              {"RTX 4070 Ti SUPER", 89},
                                              {"rtx5090", 120},
                                              {"NVIDIA A100-SXM4-80GB", 80},
                                              {"RTX A1000", 86},
                                              {"NVIDIA A10G", 86},
                                              {"Tesla T4", 75},
                                              {"Tesla K80", 37},
                                              {"Tesla V100-PCIE-16GB", 70},
                                              {"NVIDIA H100 80GB HBM3", 90},
                                              {"GTX 1650 Ti", 75},
                                              {"GTX 1050Ti", 61},
                                              {"GeForce 940MX", 50},
                                              {"MX150", 61},
                                              {"Quadro RTX 4000", 75},
                                              {"RTX 4000 Ada Generation", 89},
                                              {"Quadro P1000", 61},
                                              {"Tesla P100", 60},
                                              {"Jetson Orin Nano", 87},
                                              {"Jetson Nano", 53},
                                              {"RTX 2050", 86},
                                              {"RTX PRO 6000 Blackwell", 120},
                                              {"L40S", 89},
                                              {"GTX TITAN X", 52},
                                              {"GTX 780M", 30}};
  for (const auto& [name, sm] : gpus)
    CHECK_MESSAGE(machine("470", name).json()["machines"][0]["gpu"] == cat("sm_", sm),
                  std::string(name));
  check_contains(machine("470", "GTX 860M").output, {"sm_30 and as sm_50"});
  for (const char* name : {"RTX 9999", "Radeon RX 580", "Apple M4", "Intel Arc A500", "3060"})
    CHECK_MESSAGE(machine("470", name).output.contains("is no known GPU"), std::string(name));
}

TEST_CASE("names from a file cannot steer the terminal") {
  const sandbox files;
  std::string cubin = image_bytes("nvrtc13.0.sm_75.cubin");
  for (std::size_t at = 0; (at = cubin.find("saxpy", at)) != std::string::npos;)
    cubin.replace(at, 5, "\033[2Jx");
  const std::string file = files.write("\033[1m.cubin", cubin);
  for (const char* command : {"inspect", "audit"}) {
    const std::string output =
        command[0] == 'i' ? cudacompat_exits(0, {command, file}).output
                          : cudacompat_exits(1, {command, file, "--min-driver", "470"}).output;
    check_fits_a_terminal(output);
    check_contains(output, {"\\x1B[2Jx"});
  }
}

}  // namespace test
