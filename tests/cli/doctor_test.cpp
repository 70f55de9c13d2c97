#include "support/packing.hpp"

namespace test {
namespace {

/// A machine of our own making: its driver, its toolkits, its /proc and its environment.
struct clinic : sandbox {
  explicit clinic(const std::string& machine = "cuda=12020 gpus=86",
                  const std::string& folder = "lib")
      : driver_("SIMULATED_DRIVER", machine),
        libraries_("LD_LIBRARY_PATH", cat(*this / "first", ':', *this / folder)) {
    write(folder + "/libcuda.so.535.54.03", cc::system::read_file(TEST_SIMULATED_DRIVER));
    fs::create_symlink("libcuda.so.535.54.03", *this / (folder + "/libcuda.so.1"));
    write(folder + "/libnvidia-ptxjitcompiler.so.1", "");
    write("proc/driver/nvidia/version",
          "NVRM version: NVIDIA UNIX x86_64 Kernel Module  525.60.13  Wed Nov 30\n");
    write("dev/nvidia-uvm", "");
  }

  void add_program(const std::string& name, const std::string& script) const {
    fs::permissions(write("usr/local/cuda/bin/" + name, "#!/bin/sh\n" + script),
                    fs::perms::owner_all);
  }

  /// Like the real one, it finds its libdevice only if it is started from its own folder.
  void add_toolkit(const char* version) const {
    add_program("nvcc", cat("echo 'Cuda compilation tools, release ", version, ", V1'\n",
                            "[ -L \"$0\" ] || echo \"#$ NVVMIR_LIBRARY_DIR=${0%/*}/../nvvm\"\n"));
    write("usr/local/cuda/nvvm/libdevice.10.bc", "");
  }

  /// Checks the exit status and the list of findings, and returns their words.
  std::string finds(int status, const std::string& ids) const {
    const nlohmann::json report =
        cudacompat_exits(status, {"doctor", "--json", "--root", *this / ""}).json();
    std::vector<std::string> found;
    std::string words;
    for (const auto& each : report["findings"]) {
      found.push_back(each["id"]);
      words += cat(each["text"].get<std::string>(), ' ', each["remedy"].get<std::string>(), ' ');
    }
    CHECK(cc::join(found, " ") == ids);
    return words;
  }

 private:
  scoped_environment driver_;
  scoped_environment libraries_;
  scoped_environment others_[5] = {{"PATH", *this / "bin"},
                                   {"CUDA_HOME", ""},
                                   {"CUDA_PATH", ""},
                                   {"CONDA_PREFIX", ""},
                                   {"CUDACOMPAT_NVRTC_SEARCH", "off"}};
};

}  // namespace

TEST_CASE("a healthy machine raises no alarm") {
  const clinic machine;
  machine.add_toolkit("12.2");
  machine.finds(0, "");
  check_contains(unwrapped(cudacompat_exits(0, {"doctor", "--root", machine / ""}).output),
                 {"release 535.54.03", "Simulated GPU 0, sm_86", "builds sm_50 52",
                  "also for this machine", "No problem found"});
}

TEST_CASE("a driver that does not start is diagnosed") {
  clinic("init=34").finds(1, "stub-driver");
  clinic("init=804", "compat").finds(1, "compat-unsupported");
  check_contains(clinic("init=803").finds(1, "needs-reboot"),
                 {"535.54.03", "525.60.13", "Likely", "Reboot"});
  clinic("init=803", "compat").finds(1, "stale-compat");
  {
    const clinic asleep("init=999");
    check_contains(asleep.finds(1, "not-responding"), {"sleep"});
    fs::remove(asleep / "dev/nvidia-uvm");
    check_contains(asleep.finds(1, "not-responding"), {"nvidia-modprobe"});
  }
  const clinic empty("init=100");
  {
    const scoped_environment wsl("WSL_DISTRO_NAME", "Ubuntu");
    check_contains(empty.finds(1, "no-gpu"), {"hides the one that WSL2 provides"});
  }
  empty.write("sys/bus/pci/devices/0/vendor", "0x10de\n");
  empty.write("sys/bus/pci/devices/0/class", "0x030200\n");
  check_contains(empty.finds(1, "no-gpu"), {"470 for Kepler"});
}

TEST_CASE("error 3, WSL and a forward-compatibility library get the right blame") {
  const std::string words = clinic("init=3").finds(1, "driver-error");
  check_contains(words, {"uvm_disable_hmm"});
  CHECK_FALSE(words.contains("fork"));
  check_contains(clinic("init=500").finds(1, "driver-error"),
                 {"Container Toolkit", "install no driver inside WSL"});
  {
    const clinic machine("init=1");
    machine.write("proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2\n");
    check_contains(machine.finds(1, "driver-error"), {"Never install a driver inside WSL"});
  }
  {
    const clinic machine("cuda=12020 gpus=86", "usr/lib/wsl/lib");
    machine.finds(0, "");
    machine.write("first/libnvidia-ptxjitcompiler.so.550.54.14", "");
    fs::create_symlink("libnvidia-ptxjitcompiler.so.550.54.14",
                       machine / "first/libnvidia-ptxjitcompiler.so.1");
    check_contains(machine.finds(0, "foreign-jit-library"), {"550.54.14", "inside WSL"});
    const std::string text = cudacompat_exits(0, {"doctor", "--root", machine / ""}).output;
    CHECK(text.contains("Warning: "));
    CHECK_FALSE(text.contains("No problem found"));
  }
  const clinic machine("cuda=13010 gpus=70", "compat");
  check_contains(machine.finds(1, "compat-dropped-gpu last-driver"), {"compat/libcuda.so"});
  const std::string report = machine.write(
      "r.json", run(TEST_PROGRAM, {"doctor", "--json", "--root", machine / ""}).output);
  check_contains(
      unwrapped(cudacompat_exits(
                    1, {"audit", utf8(image_path("nvrtc12.0.compute_50.ptx")), "--machine", report})
                    .output),
      {"libcuda.so.535.54.03", "has dropped", "off the library path"});
}

TEST_CASE("what is wrong around a working driver is found") {
  const clinic machine;
  machine.write("first/libcuda.so.1", cat("\177ELF\1\1\1", std::string(900, '\0')));
  machine.finds(0, "32-bit-driver");
  fs::remove(machine / "first/libcuda.so.1");
  {
    const scoped_environment forced("CUDA_FORCE_PTX_JIT", "1");
    machine.finds(0, "setting");
    const scoped_environment nvrtc("CUDACOMPAT_NVRTC", machine.write("libnvrtc.so.12", "cut"));
    machine.finds(1, "nvrtc-unusable setting");
  }
  // With a real driver installed, the loader would find that one's compiler.
  fs::remove(machine / "lib/libnvidia-ptxjitcompiler.so.1");
  machine.write("first/libnvidia-ptxjitcompiler.so.1", "cut");
  machine.finds(1, "no-jit-library");
}

TEST_CASE("nvcc and nvidia-smi may disagree, and doctor says whether it matters") {
  const clinic machine;
  machine.add_toolkit("11.8");
  check_contains(machine.finds(0, "versions-differ"), {"Nothing is wrong"});
  machine.add_toolkit("12.9");
  check_contains(machine.finds(0, "toolkit-newer-minor"), {"error 222", "575"});
  machine.add_toolkit("13.0");
  check_contains(machine.finds(1, "toolkit-too-new"), {"Update the driver to 580"});
  machine.add_toolkit("10.2");
  check_contains(machine.finds(0, "toolkit-predates-gpu versions-differ"), {"CUDA 11.1 or later"});
}

TEST_CASE("a Kepler owner is not told to update") {
  const clinic machine("cuda=11040 gpus=35");
  machine.add_toolkit("12.2");
  const std::string words = machine.finds(1, "toolkit-dropped-gpu toolkit-too-new last-driver");
  check_contains(words, {"No such driver exists", "CUDA 11.4 or older"});
  CHECK_FALSE(words.contains("Update"));
}

TEST_CASE("a linked nvcc and a missing libdevice are found") {
  const clinic machine("");
  machine.add_toolkit("13.5");
  fs::remove(machine / "usr/local/cuda/nvvm/libdevice.10.bc");
  machine.finds(1, "libdevice");

  fs::create_directories(machine / "bin");
  machine.add_toolkit("13.0");
  fs::rename(machine / "usr/local/cuda", machine / "elsewhere");
  fs::create_symlink(machine / "elsewhere/bin/nvcc", machine / "bin/nvcc");
  check_contains(machine.finds(1, "nvcc-profile versions-differ"),
                 {"path to libdevice library not specified"});
}

TEST_CASE("profilers are held against their libraries, the driver and the GPU") {
  {
    const clinic machine("cuda=10010 gpus=75");
    machine.add_program("nvprof", "echo 'Release version 10.0.130 (21)'");
    check_contains(machine.finds(1, "nvprof-libraries nvprof-gpu"),
                   {"libcupti and libcuinj64", "no known cause"});
    machine.write("usr/local/cuda/lib64/libcuinj64.so.10.2", "");
    machine.write("usr/local/cuda/extras/CUPTI/lib64/libcupti.so.10.2", "");
    machine.add_program("nvprof", "echo 'Release version 10.2.89 (21)'");
    machine.finds(1, "nvprof-driver nvprof-gpu cupti-driver");
  }
  const clinic machine("cuda=9000 gpus=61");
  machine.write("usr/local/cuda-5.5/extras/CUPTI/lib64/libcupti.so.5.5", "");
  check_contains(machine.finds(0, "cupti-gpu"), {"CUPTI_ERROR_INVALID_DEVICE", "CUDA 8.0"});
}

TEST_CASE("the report names no one, and audit replays it however it was saved") {
  const clinic machine("cuda=11040 gpus=86,61", "home/alice/on-box7/lib");
  machine.write("proc/sys/kernel/hostname", "box7\n");
  const scoped_environment personal[] = {{"USER", "alice"},
                                         {"CUDA_HOME", "/data/alice/cuda"},
                                         {"API_TOKEN", "secret"},
                                         {"CUDA_VISIBLE_DEVICES", "GPU-8932f937-d72c-4106"}};
  const std::string report =
      cudacompat_exits(0, {"doctor", "--json", "--root", machine / ""}).output;
  for (const char* word : {"alice", "box7", "secret", "8932"})
    CHECK_FALSE_MESSAGE(report.contains(word), report);

  std::string utf16 = "\xFF\xFE";
  for (const char c : report)
    utf16 += c == '\n' ? std::string("\r\0\n\0", 4) : std::string{c, '\0'};
  for (const std::string& saved : {report, "\xEF\xBB\xBF" + report, utf16,
                                   cc::system::read_file(source_path("formats/doctor-1.json"))}) {
    check_contains(cudacompat_exits(1, {"audit", utf8(image_path("nvrtc11.8.sm_86.cubin")),
                                        "--machine", machine.write("r.json", saved)})
                       .output,
                   {"sm_86, driver 470 (CUDA 11.4): runs", "sm_61, driver 470 (CUDA 11.4): fails"});
  }
  cudacompat_exits(2, {"audit", utf8(image_path("nvrtc11.8.sm_86.cubin")), "--machine",
                       machine.write("r.json", "{}")});
}

}  // namespace test
