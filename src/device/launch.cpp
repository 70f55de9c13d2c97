#include <cudacompat/kernel.hpp>

#include <algorithm>

#include "common/failure.hpp"
#include "device/capture.hpp"
#include "device/context.hpp"

namespace cudacompat::detail {
namespace {

namespace status = system::status;
using system::driver;

// CUlaunchAttribute and CUlaunchConfig.
struct launch_attribute {
  enum : int { cooperative = 2, cluster_size = 4, programmatic_serialization = 6 };
  int id;
  alignas(8) unsigned value[16];
};
struct extended_config {
  extent grid, block;
  unsigned shared_bytes;
  CUstream_st* stream;
  const launch_attribute* attributes;
  unsigned attribute_count;
};

unsigned shared_bytes_of(const launch_config& config) {
  return static_cast<unsigned>(std::min<std::size_t>(config.shared_bytes, ~0U));
}

/// Raises the limit to the GPU's, never to the launch's, so that threads cannot undo each other.
/// If that fails, the launch says why.
void allow_shared_memory(const driver& cuda, const code_ref& code, std::size_t bytes) {
  constexpr int static_size = 1;
  constexpr int dynamic_limit = 8;
  constexpr int device_opt_in_limit = 97;
  int limit = 0;
  int fixed = 0;
  if (cuda.function_attribute(&limit, dynamic_limit, code.function) == status::success &&
      bytes > static_cast<std::size_t>(limit) &&
      cuda.device_attribute(&limit, device_opt_in_limit, code.device) == status::success &&
      cuda.function_attribute(&fixed, static_size, code.function) == status::success) {
    cuda.set_function_attribute(code.function, dynamic_limit, limit - fixed);
  }
}

/// Code for an older target has no way to wait for the kernel ahead of it.
bool overlaps(const code_ref& code, const launch_config& config) {
  constexpr int first_with_grid_dependencies = 90;
  return config.may_overlap && code.target.sm >= first_with_grid_dependencies;
}

int launch_with_attributes(const driver& cuda, const code_ref& code, const launch_config& config,
                           void** arguments) {
  constexpr unsigned portable_cluster_size = 8;
  constexpr int allow_larger_clusters = 14;
  const extent& cluster = config.cluster;
  if (cluster.x * cluster.y * cluster.z > portable_cluster_size) {
    cuda.set_function_attribute(code.function, allow_larger_clusters, 1);
  }
  launch_attribute attributes[3] = {};
  unsigned count = 0;
  if (cluster.x != 0)
    attributes[count++] = {launch_attribute::cluster_size, {cluster.x, cluster.y, cluster.z}};
  if (config.is_cooperative) attributes[count++] = {launch_attribute::cooperative, {1}};
  if (overlaps(code, config))
    attributes[count++] = {launch_attribute::programmatic_serialization, {1}};
  const extended_config extended{
      config.grid, config.block, shared_bytes_of(config), config.stream.native_handle(),
      attributes,  count};
  return cuda.launch_extended(&extended, code.function, arguments, nullptr);
}

int submit(const driver& cuda, const code_ref& code, const launch_config& config,
           void** arguments) {
  if (config.shared_bytes != 0) allow_shared_memory(cuda, code, config.shared_bytes);
  if (config.cluster.x != 0 || overlaps(code, config))
    return launch_with_attributes(cuda, code, config, arguments);
  const extent& grid = config.grid;
  const extent& block = config.block;
  if (config.is_cooperative) {
    return cuda.launch_cooperative(code.function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                   shared_bytes_of(config), config.stream.native_handle(),
                                   arguments);
  }
  return cuda.launch(code.function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                     shared_bytes_of(config), config.stream.native_handle(), arguments, nullptr);
}

[[noreturn]] void launch_failed(const driver& cuda, int result, const launch_config& config) {
  const auto sizes = [](const extent& of) { return cat(of.x, 'x', of.y, 'x', of.z); };
  const error cause = cuda.error_for(
      result,
      cat("launch ", sizes(config.grid), config.is_cooperative ? " cooperative" : "", " blocks of ",
          sizes(config.block), " threads",
          config.cluster.x != 0 ? " in clusters of " + sizes(config.cluster) : "",
          config.shared_bytes != 0 ? cat(" and ", config.shared_bytes, " shared bytes") : ""));
  throw failure{cause.code() == errc::driver_error
                    ? error(errc::launch_failed, cause.message(), result)
                    : cause};
}

}  // namespace

result<void> launch(const handle& kernel, const launch_config& config, void** arguments) noexcept {
  return guarded([&] {
    // The driver does not check a function's handle: one from a dead context would crash it.
    load::context::require_usable(kernel.code);
    const driver& cuda = driver::ready();
    if (kernel.owner) load::hold_for_graph(cuda, config.stream.native_handle(), kernel.owner);
    const int result = submit(cuda, kernel.code, config, arguments);
    if (result != status::success) launch_failed(cuda, result, config);
  });
}

}  // namespace cudacompat::detail
