#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "common/refusal.hpp"
#include "format/bundle/reader.hpp"
#include "module/loaded_part.hpp"

namespace cudacompat::load {

/// Where the parts of a candidate are: a variant of the bundle, or what NVRTC made of one source.
struct code_location {
  std::shared_ptr<const format::bundle_reader> reader;
  std::uint32_t variant = 0;
  ptx_version restamp_to = {};
  std::optional<std::uint32_t> unit = {};  ///< The source, if NVRTC made it.
};

/// Loads the parts at one location into one context.
class variant_loader {
 public:
  variant_loader(std::shared_ptr<const context> where, code_location from)
      : location(std::move(from)), context_(std::move(where)) {}

  /// Threads that want one part share one load, and threads that want others do not wait for it.
  /// The part is unloaded when nobody holds it. A refusal is remembered; no other failure is.
  /// `code` is empty, or what `unpack` gave.
  std::shared_ptr<const loaded_part> load(std::uint32_t part, std::string code = {});

  /// A part as the driver is given it.
  std::string unpack(std::uint32_t part) const;

  bool is_ptx() const { return reader().describe(location.variant).kind == code_kind::ptx; }

  const format::bundle_reader& reader() const { return *location.reader; }

  /// The source that a part came from, numbered as in the app's bundle.
  std::uint32_t unit_of(std::uint32_t part) const {
    return location.unit ? *location.unit : reader().part(part).unit;
  }

  std::string identity_of(const format::variable_record& variable) const;

  const code_location location;

 private:
  struct cell {
    std::mutex mutex;
    std::weak_ptr<const loaded_part> loaded;
    std::optional<refusal> refused;
  };

  std::shared_ptr<const load::context> context_;
  std::mutex mutex_;
  std::map<std::uint32_t, cell> cells_;
};

/// A part that a selection needs, and once it is loaded, the hold on it.
struct needed_part {
  variant_loader* from;
  std::uint32_t part;
  std::vector<format::string_id> kernels = {};  ///< The symbols to resolve.
  std::shared_ptr<const loaded_part> loaded = {};
};

}  // namespace cudacompat::load
