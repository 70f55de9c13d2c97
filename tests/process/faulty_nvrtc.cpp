// A libnvrtc that passes each call on to REAL_NVRTC, but for call number FAIL_CALL. It prints each
// call, and says at exit if a program was never destroyed.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

struct program_count {
  ~program_count() {
    if (alive != 0) std::puts("a program leaked");
  }
  int alive = 0;
} programs;

/// No entry point has more than six arguments, and each fits a register.
int pass_on(std::string_view name, void* a, void* b, void* c, void* d, void* e, void* f) {
  static void* const real = dlopen(std::getenv("REAL_NVRTC"), RTLD_NOW);
  static long left = std::strtol(std::getenv("FAIL_CALL"), nullptr, 10);
  if (name != "nvrtcDestroyProgram" && left-- == 0) {
    std::puts("fault injected");
    return 11;
  }
  std::puts(name.data());
  programs.alive += name == "nvrtcCreateProgram" ? 1 : name == "nvrtcDestroyProgram" ? -1 : 0;
  return reinterpret_cast<int (*)(void*, void*, void*, void*, void*, void*)>(
      dlsym(real, name.data()))(a, b, c, d, e, f);
}

}  // namespace

#define PASS_ON(name)                                                         \
  extern "C" int name(void* a, void* b, void* c, void* d, void* e, void* f) { \
    return pass_on(#name, a, b, c, d, e, f);                                  \
  }

PASS_ON(nvrtcVersion)
PASS_ON(nvrtcCreateProgram)
PASS_ON(nvrtcDestroyProgram)
PASS_ON(nvrtcCompileProgram)
PASS_ON(nvrtcGetProgramLogSize)
PASS_ON(nvrtcGetProgramLog)
PASS_ON(nvrtcGetPTXSize)
PASS_ON(nvrtcGetPTX)
PASS_ON(nvrtcGetCUBINSize)
PASS_ON(nvrtcGetCUBIN)
