#pragma once

#include <cudacompat/report.hpp>

#include "select/source_route.hpp"

namespace cudacompat::load {

/// The plan of one selection, made as far as it is needed. The disk cache costs more to look at
/// than the bundle, and NVRTC more again, so each is planned only once nothing surely better is
/// left.
class candidate_queue {
 public:
  /// `log` has the machine, and gets the candidates in their order.
  candidate_queue(const module_state& module, const request& wanted, source_route& source,
                  report& log);

  /// The best that may work and has no outcome yet; null if none is left. Valid until the next
  /// call.
  candidate* next();

 private:
  enum class knowledge { bundle, disk_cache, everything };

  void add(std::size_t variant);
  void look_further();

  const module_state& module_;
  const request& wanted_;
  source_route& source_;
  report& log_;
  std::vector<variant> variants_;
  preferences preferences_;
  knowledge known_;
};

}  // namespace cudacompat::load
