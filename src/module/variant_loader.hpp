#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "common/refusal.hpp"
#include "format/bundle/part_unpacker.hpp"
#include "module/managed_variables.hpp"

namespace cudacompat::load {

/// Where the parts of a candidate are: a variant of the bundle, or what NVRTC made of one source.
struct code_location {
  format::shared_reader reader;
  std::uint32_t variant = 0;
  ptx_version restamp_to = {};
  std::optional<std::uint32_t> unit = {};  ///< The source, if NVRTC made it.
  /// If NVRTC was to make only this kernel of the app's bundle. Any other that it has made is
  /// unchecked, and must not be served.
  std::optional<std::uint32_t> only_kernel = {};
  std::string late_kernel = {};  ///< The name that NVRTC was asked to instantiate, if any.
};

class variant_loader;

/// A part that a selection needs, and once it is loaded, the hold on it.
struct needed_part {
  variant_loader* loader;
  std::uint32_t part;
  std::vector<format::string_id> kernels = {};  ///< The symbols to resolve.
  /// Variables that it defines, but that the module has already. It is rewritten to use those.
  std::vector<format::variable_record> borrowed = {};
  std::shared_ptr<const loaded_part> loaded = {};

  /// Those that it defines, and those that it imports.
  std::vector<format::variable_record> variables() const;
  /// Equal only for parts that the driver would be given the same code for.
  std::string code_key() const;
};

/// Loads the parts at one location into one context. Safe to share.
class variant_loader {
 public:
  variant_loader(std::shared_ptr<const context> where, code_location from,
                 managed_variables& managed)
      : location(std::move(from)), context_(std::move(where)), managed_(managed) {}

  /// Threads that want one part share one load, and threads that want others do not wait for it.
  /// The part is unloaded when nobody holds it. The driver's refusal is remembered, and nothing
  /// else. `code` is what `unpack` gave, if that was called ahead.
  std::shared_ptr<const loaded_part> load(const needed_part& needed,
                                          std::optional<part_code> code = {});
  /// Throws a `refusal` if the part is damaged, or cannot borrow. `series` makes many parts
  /// quicker.
  part_code unpack(const needed_part& needed, format::part_unpacker* series = nullptr) const;

  bool is_ptx() const { return reader().describe(location.variant).kind == code_kind::ptx; }
  int gpu() const { return context_->gpu.sm; }
  const format::bundle_reader& reader() const { return *location.reader; }
  /// The source that a part came from, numbered as in the app's bundle.
  std::uint32_t unit_of(std::uint32_t part) const {
    return location.unit ? *location.unit : reader().part(part).unit;
  }
  variable_key key_of(std::uint32_t part, const format::variable_record& variable) const;

  struct definition {
    format::variable_record record;
    std::vector<std::uint32_t> parts;  ///< Only format 1 has a constant in more than one.
  };
  /// Every variable that a part defines.
  const std::map<variable_key, definition>& definitions();

  const code_location location;

 private:
  struct cell {
    std::mutex mutex;
    std::weak_ptr<const loaded_part> loaded;
    std::optional<refusal> refused;
  };

  /// Lowers PTX if the driver could not read it as it is.
  void fit_to_driver(part_code& ptx) const;
  part_code link(const part_code& sources) const;

  std::shared_ptr<const context> context_;
  managed_variables& managed_;
  std::mutex mutex_;
  std::map<std::pair<std::uint32_t, std::string>, cell> cells_;
  std::optional<std::map<variable_key, definition>> definitions_;
};

/// For a variable that the module has already, and that a part cannot be made to use.
refusal second_copy_of(std::string_view variable);

}  // namespace cudacompat::load
