#pragma once

#include <cuda_runtime_api.h>

#include <list>

#include "simulated_driver/control.hpp"
#include "support/own_cache.hpp"

extern "C" {
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaUnregisterFatBinary(void** handle);
void __cudaRegisterFunction(void** handle, const char* host, char*, const char* symbol, int, void*,
                            void*, void*, void*, int*);
void __cudaRegisterVar(void** handle, char* shadow, char*, const char* symbol, int, size_t size,
                       int, int);
void __cudaRegisterManagedVar(void** handle, void** pointer, char*, const char* symbol, int,
                              size_t size, int, int);
char __cudaInitModule(void** handle);
}

namespace test {

inline std::string fatbin_bytes(std::string_view name) {
  return cc::system::read_file(utf8_path(cat(TEST_FATBIN_DIR, '/', name, ".fatbin")));
}

/// A fatbin that is registered for as long as this lives.
class registered {
 public:
  explicit registered(std::string code, std::vector<std::string> relocatable = {})
      : code_(std::move(code)), relocatable_(std::move(relocatable)) {
    std::vector<const void*> inputs;
    inputs.reserve(relocatable_.size() + 1);
    for (const std::string& each : relocatable_) inputs.push_back(each.data());
    inputs.push_back(nullptr);
    struct {
      int magic, version;
      const void *code, *inputs;
    } wrapper{0x466243B1, relocatable_.empty() ? 1 : 2, code_.data(), inputs.data()};
    handle_ = __cudaRegisterFatBinary(&wrapper);
  }
  registered(const registered&) = delete;
  registered& operator=(const registered&) = delete;
  ~registered() { __cudaUnregisterFatBinary(handle_); }

  /// What stands for its host function, unless one is given.
  const void* kernel(const char* symbol, const void* host = nullptr) {
    if (host == nullptr) host = &keys_.emplace_back();
    __cudaRegisterFunction(handle_, static_cast<const char*>(host), nullptr, symbol, -1, nullptr,
                           nullptr, nullptr, nullptr, nullptr);
    return host;
  }

  const void* variable(const char* symbol, size_t size) {
    __cudaRegisterVar(handle_, &keys_.emplace_back(), nullptr, symbol, 0, size, 0, 0);
    return &keys_.back();
  }

  void declare_managed(const char* symbol, int*& pointer) {
    __cudaRegisterManagedVar(handle_, reinterpret_cast<void**>(&pointer), nullptr, symbol, 0,
                             sizeof *pointer, 0, 0);
  }

  /// As the host's first use does.
  void managed(const char* symbol, int*& pointer) {
    declare_managed(symbol, pointer);
    REQUIRE(__cudaInitModule(handle_) == 1);
  }

 private:
  const std::string code_;
  const std::vector<std::string> relocatable_;
  void** handle_;
  std::list<char> keys_;
};

inline cudaError_t launch(const void* kernel) {
  return cudaLaunchKernel(kernel, {}, {}, nullptr, 0, nullptr);
}

/// The kernel and its target, as in "plain compute_75".
inline std::string launched(const void* kernel) {
  const cudaError_t status = launch(kernel);
  REQUIRE_MESSAGE(status == cudaSuccess, std::string(cudaGetErrorString(status)));
  const std::string all = simulated_last_launch();
  return all.substr(0, all.find(" grid"));
}

/// Checks the code, and returns its text.
inline std::string text_of(cudaError_t expected, cudaError_t status) {
  CHECK(status == expected);
  CHECK(cudaGetLastError() == status);
  return cudaGetErrorString(status);
}

inline bool is_old_driver() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess && version < 12000;
}

/// Starts on the first GPU with an empty cache, and leaves no context behind.
struct fresh_gpus : own_cache {
  fresh_gpus() { cudaSetDevice(0); }
  fresh_gpus(const fresh_gpus&) = delete;
  fresh_gpus& operator=(const fresh_gpus&) = delete;
  ~fresh_gpus() {
    for (int device = 0; device < 3; ++device) {
      cudaSetDevice(device);
      cudaDeviceReset();
    }
  }
};

}  // namespace test
