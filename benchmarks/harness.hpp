#pragma once

#include <cuda.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

inline std::string bytes_of(const char* file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return bytes.str();
}

/// Times a fresh process from a ready context to the end of its first launches, then checks them.
class harness {
 public:
  static constexpr int block = 128;

  harness() {
    CUcontext context = nullptr;
    require(cuInit(0));
    require(cuDevicePrimaryCtxRetain(&context, 0));
    require(cuCtxSetCurrent(context));
    require(cuMemAlloc(&x, large_count * sizeof(float)));
    require(cuMemAlloc(&y, large_count * sizeof(float)));
    std::vector<float> values(large_count);
    for (int i = 0; i < large_count; ++i) values[i] = static_cast<float>(i % 101) / 101;
    require(cuMemcpyHtoD(x, values.data(), large_count * sizeof(float)));
    clear();
    require(cuCtxSynchronize());
  }

  static void require(int status) {
    if (status == 0) return;
    std::fprintf(stderr, "error %d\n", status);
    std::exit(1);
  }

  void launch(CUfunction kernel) {
    require(
        cuLaunchKernel(kernel, count / block, 1, 1, block, 1, 1, 0, nullptr, arguments, nullptr));
  }

  /// `start` loads and launches; `kernels` then gives what it launched. Prints one line of JSON.
  void measure(const std::function<void()>& start,
               const std::function<std::vector<CUfunction>()>& kernels) {
    const double elapsed = microseconds(start);
    const std::vector<CUfunction> loaded = kernels();
    std::string details;
    for (CUfunction kernel : loaded) details += (details.empty() ? "" : ", ") + describe(kernel);

    count = large_count;
    constexpr int repeats = 50;
    const auto run_last = [&] {
      for (int i = 0; i < repeats; ++i) launch(loaded.back());
    };
    microseconds(run_last);
    std::printf("{\"us\": %.1f, \"run_us\": %.2f, \"kernels\": [%s]}\n", elapsed,
                microseconds(run_last) / repeats, details.c_str());
  }

  int count = 1024;
  float a = 0.5F;
  CUdeviceptr x = 0;
  CUdeviceptr y = 0;
  void* arguments[4] = {&count, &a, &x, &y};

 private:
  static constexpr int large_count = 1 << 22;

  static double microseconds(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    require(cuCtxSynchronize());
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  }

  void clear() const { require(cuMemsetD32(y, 0, count)); }

  /// [the sum of its output, its registers, its stack].
  std::string describe(CUfunction kernel) {
    clear();
    launch(kernel);
    std::vector<float> out(count);
    require(cuMemcpyDtoH(out.data(), y, out.size() * sizeof(float)));
    int registers = 0;
    int stack = 0;
    require(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel));
    require(cuFuncGetAttribute(&stack, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, kernel));
    return "[\"" + std::to_string(std::accumulate(out.begin(), out.end(), 0.0)) + "\", " +
           std::to_string(registers) + ", " + std::to_string(stack) + "]";
  }
};
