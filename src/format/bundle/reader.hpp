#pragma once

#include <cudacompat/image.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/base/bytes.hpp"
#include "format/bundle/index_pages.hpp"
#include "format/bundle/layout.hpp"

namespace cudacompat::format {

/// Gives a range of a bundle, either in place or read into `buffer`.
using byte_source =
    std::function<std::string_view(std::uint64_t offset, std::uint64_t size, std::string& buffer)>;

/// `bytes` must outlive the source.
byte_source bytes_in_memory(std::string_view bytes);

bool is_bundle(std::string_view bytes);

/// Checks a bundle's index when it is made, and a part when that is asked for. Safe to share.
class bundle_reader {
 public:
  bundle_reader(byte_source source, std::uint64_t size);
  explicit bundle_reader(std::string_view bytes)
      : bundle_reader(bytes_in_memory(bytes), bytes.size()) {}
  bundle_reader(const bundle_reader&) = delete;
  bundle_reader& operator=(const bundle_reader&) = delete;

  const bundle_header& header() const { return header_; }
  std::string_view label() const { return text(tables_.label); }
  std::string_view text(string_id id) const;

  std::uint32_t kernel_count() const { return tables_.kernels.count; }
  std::uint32_t variant_count() const { return tables_.variants.count; }
  std::uint32_t part_count() const { return tables_.parts.count; }

  kernel_record kernel(std::uint32_t index) const;
  variant_record variant(std::uint32_t index) const;
  entry_record entry(std::uint32_t variant, std::uint32_t kernel) const;
  part_record part(std::uint32_t index) const;
  std::vector<variable_record> variables(const part_record& part) const;

  image describe(std::uint32_t variant) const;

  /// Those of format 1 are empty.
  kernel_details details_of_kernel(std::uint32_t index) const;
  part_details details_of_part(std::uint32_t index) const;

  /// The kernels that have this key exactly, or else those that have it loosely.
  std::vector<std::uint32_t> kernels_with_key(std::string_view wanted) const;

  /// A part as it is stored, in place or in `buffer`. Fails if its checksum is wrong.
  std::string_view stored_bytes(std::uint32_t index, std::string& buffer) const;

 private:
  template <class Record>
  Record record(table_ref table, std::uint64_t index) const;

  template <class Key, class KeyAt>
  std::vector<std::uint32_t> search_keys(const Key& wanted, const KeyAt& key_at) const;

  byte_source source_;
  bundle_header header_;
  std::string index_buffer_;
  std::optional<index_pages> index_;
  index_header tables_;
  index_details details_ = {};
  string_id empty_string_ = 0;
};

/// The `checksum` of a `part_record`.
std::uint64_t part_checksum(std::string_view stored, std::optional<std::uint64_t> of_base);

using shared_reader = std::shared_ptr<const bundle_reader>;

template <class Version>
constexpr Version version_from(version_record stored) {
  return {stored.major, stored.minor};
}

}  // namespace cudacompat::format
