#include "system/driver_errors.hpp"

#include "common/explanation.hpp"
#include "common/text.hpp"
#include "common/utf8.hpp"
#include "system/file.hpp"
#include "system/process.hpp"

namespace cudacompat::system {
namespace {

using detail::explanation;

explanation why_no_device(const driver& cuda) {
  const std::string library = utf8(real_path(cuda.path()));
  if (!environment("WSL_DISTRO_NAME").empty() && !library.contains("/wsl/")) {
    return {
        cat("The Linux driver library ", in_quotes(library), " hides the one that WSL2 provides"),
        "uninstall the NVIDIA driver packages inside WSL, or put /usr/lib/wsl/lib first in "
        "LD_LIBRARY_PATH"};
  }
  if (const std::string visible = environment("CUDA_VISIBLE_DEVICES"); !visible.empty()) {
    return {cat("The NVIDIA driver finds no GPU under CUDA_VISIBLE_DEVICES=", in_quotes(visible)),
            "unset that variable or name a GPU that exists"};
  }
  return {"The NVIDIA driver finds no GPU",
          "check that one is present and switched on, that this driver supports it, and that "
          "CUDA_VISIBLE_DEVICES is not empty"};
}

explanation why_no_driver(std::string_view loader_problem) {
  if (loader_problem.contains("ELFCLASS32")) {
    return {"The only NVIDIA driver library on the loader's path is a 32-bit one",
            "install the 64-bit libcuda, or correct LD_LIBRARY_PATH"};
  }
  if (loader_problem.empty() || loader_problem.starts_with("libcuda.so.1: cannot open")) {
    return {"No NVIDIA driver is installed",
            "if this machine has an NVIDIA GPU, install its driver"};
  }
  return {cat("The NVIDIA driver library cannot be loaded (", printable(loader_problem), ')'),
          "install the driver again"};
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
  return why_no_driver(loader_problem).as_error(errc::no_driver);
}

error forked_error() {
  return explanation{"CUDA cannot be used in a process that was forked after CUDA had started",
                     "fork before the first use of the GPU, or start a new program"}
      .as_error(errc::forked, status::not_initialized);
}

error start_error(const driver& cuda, int result) {
  const auto with = [&](errc code, std::string cause, std::string remedy) {
    return explanation{std::move(cause), std::move(remedy)}.as_error(code, result);
  };
  const std::string library = in_quotes(utf8(real_path(cuda.path())));
  switch (result) {
    case status::stub_library:
    case -1:  // The stubs of toolkits before 11.1.
      return with(
          errc::stub_driver,
          cat("The driver library ", library,
              " is the CUDA toolkit's stub, which only serves for linking"),
          "take its folder off the library path, and install the NVIDIA driver if there is none");
    case status::needs_newer_driver:
      return explanation{library + " is not an NVIDIA driver library",
                         "remove it and install the driver"}
          .as_error(errc::no_driver);
    case status::no_device: return why_no_device(cuda).as_error(errc::no_device, result);
    case status::driver_mismatch:
      return with(errc::driver_mismatch,
                  cat("The driver library ", library,
                      " does not match the NVIDIA kernel module (error 803)"),
                  "reboot if the driver was just updated, or take a container's compat library off "
                  "the library path");
    case status::compat_not_supported:
      return with(errc::forward_compatibility_unsupported,
                  cat("The forward-compatibility library ", library,
                      " does not work on this GPU (error 804)"),
                  "take it off the library path, so that the host's own driver is used");
    case status::not_found:
      return with(
          errc::driver_error,
          cat("The driver library ", library, " cannot find the rest of the driver (error 500)"),
          "in a container under WSL2, update the NVIDIA Container Toolkit or Docker Desktop, "
          "and install no driver inside WSL");
    case status::system_not_ready:
      return with(errc::driver_error, "The NVIDIA driver is not ready (error 802)",
                  "likely nvidia-fabricmanager must be started");
    default: return call_error(cuda, result, "start");
  }
}

error call_error(const driver& cuda, int result, std::string_view to) {
  const auto with = [&](errc code, const char* remedy) {
    return explanation{cat("The driver failed to ", to, " with ", cuda.describe(result)), remedy}
        .as_error(code, result);
  };
  switch (result) {
    case status::not_initialized:
      if (driver::is_forked() || is_forked_child()) return forked_error();
      return with(errc::driver_error,
                  is_windows ? "restart the computer, or install the driver again"
                             : "see what dmesg says of it; drivers 570 to 580 can need the option "
                               "uvm_disable_hmm=1 for the nvidia_uvm kernel module");
    case status::unknown:
      return explanation{
          "The NVIDIA driver is not responding (error 999), as can happen after sleep",
          is_windows ? "try again, or restart the computer"
                     : "try again, reload the nvidia_uvm kernel module, or reboot"}
          .as_error(errc::driver_not_responding, result);
    case status::out_of_memory:
      return with(errc::out_of_memory, "free some GPU memory and try again");
    case status::needs_newer_driver:
      return {errc::driver_too_old, cat("This NVIDIA driver is too old to ", to, "."), result};
    case status::deinitialized:
      return {errc::context_lost, "The driver has shut down, since the process is ending.", result};
    case status::invalid_context:
    case status::context_is_destroyed:
      return with(errc::context_lost, "make a live context current");
    default:
      return breaks_context(result)
                 ? with(errc::context_lost,
                        "an earlier kernel broke the context, so restart the program")
                 : with(errc::driver_error, "");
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
