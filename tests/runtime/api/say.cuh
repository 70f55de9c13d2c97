#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <string>
#include <vector>

// These programs assert nothing. They print what the runtime answers, and the test is that
// NVIDIA's and ours print the same. So they must print no address and no time.

/// Each runs in a process of its own.
inline std::map<std::string, void (*)()>& chapters() {
  static std::map<std::string, void (*)()> all;
  return all;
}

#define CHAPTER(name)                                                          \
  static void name();                                                          \
  static const bool name##_is_listed = chapters().emplace(#name, name).second; \
  static void name()

/// Takes the last error, and mentions it only if it is not the call's own.
inline void say(const char* call, cudaError_t status) {
  std::cout << call << ": " << cudaGetErrorName(status);
  if (const cudaError_t last = cudaGetLastError(); last != status)
    std::cout << ", last " << cudaGetErrorName(last);
  std::cout << std::endl;
}

template <class... Values>
void show(const char* names, const Values&... values) {
  std::cout << names << " =";
  ((std::cout << ' ' << values), ...) << std::endl;
}

#define SAY(...) say(#__VA_ARGS__, __VA_ARGS__)
#define SHOW(...) show(#__VA_ARGS__, __VA_ARGS__)
#define LAUNCH(...)                           \
  do {                                        \
    __VA_ARGS__;                              \
    say(#__VA_ARGS__, cudaPeekAtLastError()); \
  } while (false)

inline std::vector<unsigned char> pattern(size_t size) {
  std::vector<unsigned char> bytes(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = static_cast<unsigned char>(i * 7 + i / 251 + 1);
  return bytes;
}

/// Of any memory, once the device is idle.
inline size_t hash_of(const void* memory, size_t size) {
  std::string bytes(size, '\0');
  cudaDeviceSynchronize();
  cudaMemcpy(bytes.data(), memory, size, cudaMemcpyDefault);
  return std::hash<std::string>()(bytes);
}

template <class T>
T value_at(const T* memory) {
  T value{};
  cudaDeviceSynchronize();
  cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDefault);
  return value;
}

template <class T = int>
T* zeroed(size_t count = 1) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  cudaDeviceSynchronize();
  return memory;
}

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  return event;
}

/// Keeps queued copies in order with those that wait.
inline constexpr cudaStream_t default_stream = nullptr;
inline constexpr int no_such_device = 99;
inline constexpr cudaMemLocation first_gpu{cudaMemLocationTypeDevice, 0};

/// Where CUDA 12 has the later form of a call under another name.
#if CUDART_VERSION >= 13000
#define LATER(call, suffix) call
#else
#define LATER(call, suffix) call##suffix
#endif

__global__ void add(int* total, int amount);
