#pragma once

#include <cudacompat/machine.hpp>

#include <map>
#include <mutex>
#include <optional>

#include "common/refusal.hpp"
#include "format/bundle/storage.hpp"
#include "source/compiler.hpp"
#include "system/workers.hpp"

namespace cudacompat::load {

/// One source of a bundle, to be compiled for one GPU.
struct source_order {
  const format::bundle_reader* bundle;
  std::uint32_t part;
  specialisation extra;
  architecture gpu;

  /// Covers all that changes the code but the compiler, which the result records.
  std::string key() const;
};

/// The results of NVRTC for one module: from memory, else from disk, else compiled. Each result is
/// a bundle with one variant.
class source_store {
 public:
  /// Null if there is none. It opens no compiler.
  format::shared_reader find(const source_order& order);

  /// Compiles only if no thread or process has made `candidate.code` yet. Throws a `refusal`.
  format::shared_reader compile(const source_order& order, const candidate& candidate,
                                const progress* watcher);

  /// Whether no other kernel of this source has had to be compiled before.
  bool is_first_to_compile(const source_order& whole, std::string_view kernel);

  /// For a result that turned out to be damaged.
  void discard(const source_order& order);

  /// The search is made once.
  std::vector<nvrtc_info> compilers(const std::vector<std::string>& preferred);

 private:
  struct cell {
    std::mutex mutex;
    format::shared_reader latest;
    std::map<std::string, refusal> refusals;
    std::string first_kernel;
  };
  cell& cell_of(const std::string& key);

  std::mutex mutex_;
  std::map<std::string, cell> cells_;
  std::optional<std::vector<nvrtc_info>> compilers_;
};

}  // namespace cudacompat::load
