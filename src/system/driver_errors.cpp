#include "system/driver_errors.hpp"

#include "common/text.hpp"
#include "system/file.hpp"
#include "system/process.hpp"

namespace cudacompat::system {
namespace {

error no_device_error(const driver& cuda) {
  const auto with = [](const std::string& sentence) {
    return error(errc::no_device, sentence, status::no_device);
  };
  const std::string library = real_path(cuda.path()).u8string();
  if (!environment("WSL_DISTRO_NAME").empty() && !contains(library, "/wsl/")) {
    return with(
        cat("The Linux driver library ", in_quotes(library),
            " hides the one that WSL2 provides; uninstall the NVIDIA driver packages inside "
            "WSL, or put /usr/lib/wsl/lib first in LD_LIBRARY_PATH."));
  }
  if (const std::string visible = environment("CUDA_VISIBLE_DEVICES"); !visible.empty()) {
    return with(cat("The NVIDIA driver finds no GPU under CUDA_VISIBLE_DEVICES=",
                    in_quotes(visible), "; unset that variable or name a GPU that exists."));
  }
  return with(
      "The NVIDIA driver finds no GPU; check that one is present and switched on, that this driver "
      "supports it, and that CUDA_VISIBLE_DEVICES is not empty.");
}

error not_responding_error() {
  return {errc::driver_not_responding,
          cat("The NVIDIA driver is not responding (error 999), as can happen after sleep; ",
              is_windows ? "try again, or restart the computer."
                         : "try again, reload the nvidia_uvm kernel module, or reboot."),
          status::unknown};
}

bool breaks_context(int result) {
  switch (result) {
    case status::contained:
    case status::illegal_address:
    case status::launch_timeout:
    case status::device_assert:
    case status::tensor_memory_leak:
    case status::mps_client_terminated:
    case status::external_device: return true;
    default: return result >= status::hardware_stack_error && result <= status::launch_failed;
  }
}

}  // namespace

error missing_driver_error(std::string_view loader_problem) {
  if (contains(loader_problem, "ELFCLASS32")) {
    return {
        errc::no_driver,
        "The only NVIDIA driver library on the loader's path is a 32-bit one; install the 64-bit "
        "libcuda, or correct LD_LIBRARY_PATH."};
  }
  if (loader_problem.empty() || starts_with(loader_problem, "libcuda.so.1: cannot open")) {
    return {
        errc::no_driver,
        "No NVIDIA driver is installed; if this machine has an NVIDIA GPU, install its driver."};
  }
  return {errc::no_driver, cat("The NVIDIA driver library cannot be loaded (",
                               printable(loader_problem), "); install the driver again.")};
}

error forked_error() {
  return {
      errc::forked,
      "CUDA cannot be used in a process that was forked after CUDA had started; fork before the "
      "first use of the GPU, or start a new program.",
      status::not_initialized};
}

error start_error(const driver& cuda, int result) {
  const std::string library = in_quotes(real_path(cuda.path()).u8string());
  switch (result) {
    case status::stub_library:
    case -1:  // The stubs of toolkits before 11.1.
      return {errc::stub_driver,
              cat("The driver library ", library,
                  " is the CUDA toolkit's stub, which only serves for linking; take its folder off "
                  "the library path, and install the NVIDIA driver if there is none."),
              result};
    case status::needs_newer_driver:
      return {errc::no_driver,
              cat(library, " is not an NVIDIA driver library; remove it and install the driver.")};
    case status::no_device: return no_device_error(cuda);
    case status::driver_mismatch:
      return {errc::driver_mismatch,
              cat("The driver library ", library,
                  " does not match the NVIDIA kernel module (error 803); reboot if the driver was "
                  "just updated, or take a container's compat library off the library path."),
              result};
    case status::compat_not_supported:
      return {errc::forward_compatibility_unsupported,
              cat("The forward-compatibility library ", library,
                  " does not work on this GPU (error 804); take it off the library path, so that "
                  "the host's own driver is used."),
              result};
    case status::system_not_ready:
      return {errc::driver_error,
              "The NVIDIA driver is not ready (error 802); likely nvidia-fabricmanager must be "
              "started.",
              result};
    default: return call_error(cuda, result, "start");
  }
}

error call_error(const driver& cuda, int result, std::string_view to) {
  const std::string failed = cat("The driver failed to ", to, " with ", cuda.describe(result));
  switch (result) {
    case status::not_initialized: return forked_error();
    case status::unknown: return not_responding_error();
    case status::out_of_memory:
      return {errc::out_of_memory, failed + "; free some GPU memory and try again.", result};
    case status::needs_newer_driver:
      return {errc::driver_too_old, cat("This NVIDIA driver is too old to ", to, "."), result};
    case status::deinitialized:
      return {errc::context_lost, "The driver has shut down, since the process is ending.", result};
    case status::invalid_context:
    case status::context_is_destroyed:
      return {errc::context_lost, failed + "; make a live context current.", result};
    default:
      return breaks_context(result)
                 ? error(errc::context_lost,
                         failed + "; an earlier kernel broke the context, so restart the program.",
                         result)
                 : error(errc::driver_error, failed + ".", result);
  }
}

bool blames_image(int result) {
  switch (result) {
    case status::invalid_image:
    case status::no_binary_for_gpu:
    case status::invalid_ptx:
    case status::jit_compiler_not_found:
    case status::unsupported_ptx_version:
    case status::jit_disabled:
    case status::unsupported_device_side_sync:
    case status::invalid_source:
    case status::symbol_not_found:
    case status::shared_object_init_failed:
    case status::not_found:
    case status::not_supported: return true;
    default: return false;
  }
}

}  // namespace cudacompat::system
