#include <cudacompat/runtime.hpp>

#include <thread>

#include "runtime/registered.hpp"
#include "support/made_up_fatbin.hpp"

// The GPUs are sm_86, sm_86 and sm_75.
namespace test {
namespace {

void* function_of(const void* kernel) {
  cudaFunction_t function = nullptr;
  REQUIRE(cudaGetFuncBySymbol(&function, kernel) == cudaSuccess);
  return function;
}

void stands_for_a_kernel(int* /*out*/) {}

}  // namespace

TEST_CASE_FIXTURE(fresh_gpus,
                  "nothing loads before its first use, and each GPU runs its own target") {
  const long loads = simulated_count("loads");
  registered code(fatbin_bytes("both"));
  const void* plain = code.kernel("plain");
  CHECK(cudaFree(nullptr) == cudaSuccess);
  CHECK(simulated_count("loads") == loads);
  for (int round = 0; round < 2; ++round) {
    CHECK(cudaSetDevice(0) == cudaSuccess);
    CHECK(launched(plain) == (is_old_driver() ? "plain compute_86" : "plain sm_86"));
    CHECK(cudaSetDevice(2) == cudaSuccess);
    CHECK(launched(plain) == "plain compute_75");
  }
  int device = 0;
  std::thread([&] { cudaGetDevice(&device); }).join();
  CHECK(device == 0);
  cudaGetDevice(&device);
  CHECK(device == 2);
}

TEST_CASE_FIXTURE(fresh_gpus, "under eager loading, no launch but the first loads") {
  const scoped_environment eager("CUDA_MODULE_LOADING", "EAGER");
  registered first(made_up_fatbin("compute_75", {11, 4}));
  registered second(made_up_fatbin("compute_80", {11, 4}));
  const void* later = second.kernel("saxpy");
  launched(first.kernel("saxpy"));
  const long loads = simulated_count("loads");
  CHECK(launched(later) == "saxpy compute_80");
  CHECK(simulated_count("loads") == loads);
}

TEST_CASE_FIXTURE(fresh_gpus, "a lower target runs only on request") {
  const scoped_environment force("CUDACOMPAT_FORCE", is_old_driver() ? "" : "ptx");
  {
    registered code(fatbin_bytes("cubin"));
    const std::string text = text_of(cudaErrorNoKernelImageForDevice, launch(code.kernel("plain")));
    if (is_old_driver()) check_contains(text, {"Driver 470", "580", "PTX for compute_86"});
    if (!is_old_driver()) check_contains(text, {"CUDACOMPAT_FORCE=ptx", "unset it"});
  }
  const scoped_environment any("CUDACOMPAT_ANY_TARGET", "1");
  registered code(fatbin_bytes("cubin"));
  CHECK(launched(code.kernel("plain")) == "plain compute_75");
}

TEST_CASE_FIXTURE(
    fresh_gpus,
    "code for other GPUs is explained, on any thread, until that error recurs plainly") {
  registered code(made_up_fatbin("sm_90 compute_90", {11, 8}));
  check_contains(text_of(cudaErrorNoKernelImageForDevice, launch(code.kernel("saxpy"))),
                 {"Simulated GPU 0 (sm_86)", "a build for sm_86"});
  std::string elsewhere;
  std::thread([&] { elsewhere = cudaGetErrorString(cudaErrorNoKernelImageForDevice); }).join();
  check_contains(elsewhere, {"a build for sm_86"});
  const cudaError_t status = [] {
    simulated_fail_after(0, cudaErrorNoKernelImageForDevice);
    return cudaDeviceSynchronize();
  }();
  CHECK(text_of(cudaErrorNoKernelImageForDevice, status) == "simulated");
}

TEST_CASE_FIXTURE(fresh_gpus, "when the driver refuses an image, the next is tried") {
  std::string bytes = made_up_fatbin("sm_86 compute_86", {11, 4});
  registered code(bytes.replace(bytes.find("\177ELF") + 48, 1, 1, char{90}));
  CHECK(launched(code.kernel("saxpy")) == "saxpy compute_86");
}

TEST_CASE_FIXTURE(fresh_gpus,
                  "a kernel that needs a newer driver fails alone, even within its part") {
  cudaSetDevice(2);
  registered code(fatbin_bytes("both"));
  CHECK(launched(code.kernel("masked")) == "masked compute_75");
  const void* too_new = code.kernel("too_new");
  if (is_old_driver()) {
    check_contains(text_of(cudaErrorUnsupportedPtxVersion, launch(too_new)),
                   {"\"too_new\"", "isspacep", "to 515 or later"});
    const long loads = simulated_count("loads");
    CHECK(launch(too_new) == cudaErrorUnsupportedPtxVersion);
    CHECK(simulated_count("loads") == loads);
  } else {
    CHECK(launched(too_new) == "too_new compute_75");
  }
  CHECK(launched(code.kernel("plain")) == "plain compute_75");
  check_contains(text_of(cudaErrorInvalidDeviceFunction, launch(code.kernel("absent"))),
                 {"\"absent\""});
}

TEST_CASE_FIXTURE(fresh_gpus,
                  "relocatable PTX is linked at load, less the kernels that cannot be") {
  registered code(made_up_fatbin("sm_90", {13, 0}),
                  {fatbin_bytes("relocatable"), fatbin_bytes("elsewhere")});
  CHECK(launched(code.kernel("calls_elsewhere")) == "calls_elsewhere compute_75");
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(launch(code.kernel("too_new")) ==
        (is_old_driver() ? cudaErrorUnsupportedPtxVersion : cudaSuccess));
  check_contains(cudaGetErrorString(launch(code.kernel("calls_nowhere"))),
                 {"\"calls_nowhere\"", "'nowhere'"});
  cudaGetLastError();
}

TEST_CASE_FIXTURE(fresh_gpus, "PTX loads a part at a time, and its variables exist once") {
  registered code(fatbin_bytes("shared_state"));
  const long before = simulated_count("modules");
  void* counter = nullptr;
  void* table = nullptr;
  REQUIRE(cudaGetSymbolAddress(&counter, code.variable("counter", 4)) == cudaSuccess);
  CHECK(simulated_count("modules") == before + 1);
  REQUIRE(cudaGetSymbolAddress(&table, code.variable("table", 16)) == cudaSuccess);
  for (const char* name : {"read_table_a", "read_table_c"})
    CHECK(simulated_variable(function_of(code.kernel(name)), "table") == table);
  for (const char* name : {"count_up", "read_counter"}) {
    void* function = function_of(code.kernel(name));
    void* const* imports =
        static_cast<void**>(simulated_variable(function, "cudacompat_addresses"));
    const bool has_it = simulated_variable(function, "counter") == counter;
    CHECK((has_it || (imports != nullptr && std::count(imports, imports + 1, counter) == 1)));
  }
  CHECK(text_of(cudaErrorInvalidSymbol, cudaGetSymbolAddress(&table, code.variable("absent", 4))) !=
        "");
}

TEST_CASE("split PTX comes from the cache, whatever has happened to that") {
  const fresh_gpus gpus;
  const auto start = [] {
    auto code = std::make_unique<registered>(fatbin_bytes("shared_state"));
    CHECK(launched(code->kernel("read_table_a")) == "read_table_a compute_75");
    return code;
  };
  start();
  REQUIRE(gpus.cache_files().size() == 1);
  const fs::path entry = gpus.cache_files().front();
  const std::string whole = cc::system::read_file(entry);
  for (const std::string& damaged :
       {whole.substr(0, 100), whole.substr(0, whole.size() / 8) + std::string(whole.size(), 'x')}) {
    cc::system::replace_file(entry, damaged, cc::system::file::mode::create_private);
    start();
    CHECK(cc::system::read_file(entry) == whole);
  }
  const auto running = start();
  fs::remove(entry);
  CHECK(launched(running->kernel("check_even")) == "check_even compute_75");
}

TEST_CASE_FIXTURE(fresh_gpus, "a __managed__ variable is one for all GPUs, and outlives a reset") {
  registered code(fatbin_bytes("shared_state"));
  int* managed = nullptr;
  code.managed("managed", managed);
  *managed = 41;
  CHECK(cudaDeviceReset() == cudaSuccess);
  CHECK(*managed == 41);
  for (const int device : {0, 1, 2}) {
    void* address = nullptr;
    cudaSetDevice(device);
    CHECK(launched(code.kernel("read_managed")) == "read_managed compute_75");
    CHECK(cudaGetSymbolAddress(&address, managed) == cudaSuccess);
    CHECK(address == managed);
  }
}

TEST_CASE_FIXTURE(fresh_gpus, "a __managed__ variable never dangles, whichever GPU loaded it" *
                                  doctest::skip(!is_old_driver())) {
  registered code(fatbin_bytes("shared_state"));
  int* managed = nullptr;
  code.declare_managed("managed", managed);
  const void* reader = code.kernel("read_managed");
  for (const int device : {1, 0}) {
    cudaSetDevice(device);
    launched(reader);
  }
  *managed = 42;
  cudaSetDevice(1);
  CHECK(cudaDeviceReset() == cudaSuccess);
  launched(reader);
  CHECK(*managed == 42);
  cudaSetDevice(0);
  check_contains(text_of(cudaErrorContextIsDestroyed, launch(reader)),
                 {"__managed__", "reset this one too"});
  CHECK(cudaDeviceReset() == cudaSuccess);
  launched(reader);
}

TEST_CASE_FIXTURE(fresh_gpus,
                  "after a reset, each __managed__ variable is still found by its address") {
  registered sources[] = {registered(fatbin_bytes("shared_state")),
                          registered(fatbin_bytes("shared_state"))};
  int* variables[2] = {};
  for (int i = 0; i < 2; ++i) sources[i].managed("managed", variables[i]);
  for (int life = 0; life < 4; ++life) {
    CHECK(cudaDeviceReset() == cudaSuccess);
    for (int* each : variables) {
      void* address = nullptr;
      CHECK(cudaGetSymbolAddress(&address, each) == cudaSuccess);
      CHECK(address == each);
    }
  }
}

TEST_CASE_FIXTURE(fresh_gpus,
                  "unregistering unloads, and another source's copy of a kernel takes over") {
  const long modules = simulated_count("modules");
  auto first = std::make_unique<registered>(made_up_fatbin("compute_75", {11, 4}));
  auto second = std::make_unique<registered>(made_up_fatbin("compute_80", {11, 4}));
  const void* host = reinterpret_cast<const void*>(stands_for_a_kernel);
  first->kernel("saxpy", host);
  second->kernel("saxpy", host);
  CHECK(launched(host) == "saxpy compute_75");
  first.reset();
  CHECK(launched(host) == "saxpy compute_80");
  second.reset();
  CHECK(simulated_count("modules") == modules + (cc::system::is_windows ? 2 : 0));
  cudaFunction_t function = nullptr;
  text_of(cudaErrorInvalidDeviceFunction, cudaGetFuncBySymbol(&function, host));
}

TEST_CASE_FIXTURE(fresh_gpus, "a reset gives back the code, and keeps what was set for a kernel") {
  const long libraries = simulated_count("libraries");
  registered code(fatbin_bytes("both"));
  const void* plain = code.kernel("plain");
  CHECK(cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000) ==
        cudaSuccess);
  cudaFuncAttributes attributes{};
  for (const int device : {0, 0, 1}) {
    cudaSetDevice(device);
    CHECK(cudaFuncGetAttributes(&attributes, plain) == cudaSuccess);
    CHECK(attributes.maxDynamicSharedSizeBytes == (device == 0 ? 60000 : 48 << 10));
    CHECK(cudaDeviceReset() == cudaSuccess);
    CHECK(simulated_count("libraries") == libraries);
  }
}

TEST_CASE_FIXTURE(fresh_gpus, "a passing failure of the driver is not remembered") {
  for (int calls = 0;; ++calls) {
    registered code(fatbin_bytes("shared_state"));
    const void* kernel = code.kernel("count_up");
    const long faults = simulated_count("faults");
    simulated_fail_after(calls, cudaErrorMemoryAllocation);
    const cudaError_t status = launch(kernel);
    simulated_fail_after(-1, 0);
    CHECK((status == cudaSuccess || status == cudaErrorMemoryAllocation));
    CHECK(launched(kernel) == "count_up compute_75");
    if (simulated_count("faults") == faults) break;
  }
  cudaGetLastError();
}

TEST_CASE_FIXTURE(fresh_gpus, "many threads load, launch and register at once") {
  registered code(fatbin_bytes("shared_state"));
  std::vector<const void*> kernels;
  for (const char* name : {"read_table_a", "count_up", "read_counter", "print_a", "make_shape"})
    kernels.push_back(code.kernel(name));
  std::atomic<int> failures{0};
  std::vector<std::thread> threads(6);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::thread([&, i] {
      cudaSetDevice(static_cast<int>(i % 2));
      for (std::size_t step = 0; step < 20; ++step) {
        registered passing(made_up_fatbin("compute_75", {11, 4}));
        const void* kernel = kernels[(i + step) % kernels.size()];
        cudaFuncAttributes attributes{};
        failures +=
            launch(kernel) + launch(passing.kernel("saxpy")) +
            cudaFuncGetAttributes(&attributes, kernel) +
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000);
      }
    });
  }
  for (std::thread& each : threads) each.join();
  CHECK(failures == 0);
}

TEST_CASE_FIXTURE(fresh_gpus, "select loads a kernel by its function, or says why it cannot") {
  fails_with(errc::kernel_not_found, cc::select(&stands_for_a_kernel));
  const void* host = reinterpret_cast<const void*>(stands_for_a_kernel);
  {
    registered unfit(made_up_fatbin("sm_90", {11, 8}));
    unfit.kernel("saxpy", host);
    const auto selected = cc::select(&stands_for_a_kernel);
    check_contains(fails_with(errc::no_compatible_code, selected), {"sm_86"});
    CHECK(selected.error().report().candidates.size() == 1);
  }
  registered code(fatbin_bytes("both"));
  code.kernel("plain", host);
  const auto selected = must(cc::select(&stands_for_a_kernel));
  CHECK(selected.target() == cc::architecture{86});
  const long loads = simulated_count("loads");
  must(selected.launch({1, 1}, nullptr));
  CHECK(launch(host) == cudaSuccess);
  CHECK(simulated_count("loads") == loads);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE_FIXTURE(fresh_gpus, "an old driver gets the old call, or the error names a newer one" *
                                  doctest::skip(!is_old_driver())) {
  registered code(fatbin_bytes("both"));
  const void* plain = code.kernel("plain");
  cudaLaunchAttribute attributes[2] = {};
  attributes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[1].id = cudaLaunchAttributeCooperative;
  attributes[1].val.cooperative = 1;
  const cudaLaunchConfig_t config{{}, {}, 0, nullptr, attributes, 2};
  CHECK(cudaLaunchKernelExC(&config, plain, nullptr) == cudaSuccess);
  check_contains(simulated_last_launch(), {"cooperative"});
  attributes[0].id = cudaLaunchAttributeClusterDimension;
  attributes[0].val.clusterDim = {2, 1, 1};
  check_contains(
      text_of(cudaErrorCallRequiresNewerDriver, cudaLaunchKernelExC(&config, plain, nullptr)),
      {"cudaLaunchKernelExC", "driver 470", "to 520 or later"});
  int value = 7;
  CHECK(cudaDeviceGetAttribute(&value, cudaDevAttrMpsEnabled, 0) == cudaSuccess);
  CHECK(value == 0);
}

}  // namespace test
