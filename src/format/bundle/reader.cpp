#include "format/bundle/reader.hpp"

#include <cudacompat/bundle.hpp>
#include <cudacompat/detail/hash.hpp>

#include <algorithm>
#include <ranges>

#include "common/checksum.hpp"
#include "format/base/limits.hpp"

namespace cudacompat::format {

static_assert(offsetof(bundle_header, index_checksum) == detail::bundle_access::checksum_offset);

byte_source bytes_in_memory(std::string_view bytes) {
  return [bytes](std::uint64_t offset, std::uint64_t size, std::string&) {
    return slice(bytes, offset, size);
  };
}

bool is_bundle(std::string_view bytes) { return bytes.starts_with(bundle_magic); }

bundle_reader::bundle_reader(byte_source source, std::uint64_t size) : source_(std::move(source)) {
  const std::string_view start = source_(0, sizeof header_, index_buffer_);
  require(is_bundle(start), "it is not a bundle");
  header_ = read_at<bundle_header>(start, 0);
  require(header_.format != 0, "it has no format number");
  if (header_.format > bundle_format) {
    fail(errc::unsupported_format, "the bundle has format ", header_.format,
         ", and this release of cudacompat reads up to ", bundle_format, "; use a newer release.");
  }
  require(header_.total_size <= size && sizeof header_ + header_.index_size <= header_.total_size,
          "it is cut short");
  require(header_.index_size <= max_index_bytes, "its index is over the limit of 256 MiB");
  const std::string_view index = source_(sizeof header_, header_.index_size, index_buffer_);
  require(checksum(index) == header_.index_checksum, "its index has a wrong checksum");

  tables_ = read_at<index_header>(index, 0);
  if (header_.format >= 2) details_ = read_at<index_details>(index, sizeof tables_);
  index_.emplace(index, details_.unpacked_size);
  empty_string_ = tables_.strings.count - 1;  // The last string's zero byte.
  require(variant_count() <= max_variants && kernel_count() <= max_kernels &&
              part_count() <= index_->size() / sizeof(part_record) &&
              tables_.entries.count <= index_->size() / sizeof(entry_record) &&
              tables_.entries.count == std::uint64_t{variant_count()} * kernel_count(),
          "its tables have impossible sizes");
}

template <class Record>
Record bundle_reader::record(table_ref table, std::uint64_t index) const {
  require(index < table.count, "its index points outside a table");
  return read_at<Record>(index_->slice(table.offset + index * sizeof(Record), sizeof(Record)), 0);
}

std::string_view bundle_reader::text(string_id id) const {
  return index_->string_at(std::uint64_t{tables_.strings.offset} + id);
}

kernel_record bundle_reader::kernel(std::uint32_t index) const {
  return record<kernel_record>(tables_.kernels, index);
}

variant_record bundle_reader::variant(std::uint32_t index) const {
  const auto found = record<variant_record>(tables_.variants, index);
  require(found.kind <= static_cast<int>(code_kind::source) &&
              found.features <= static_cast<int>(feature_set::exact) && found.sm <= max_sm &&
              std::uint64_t{found.first_part} + found.part_count <= part_count(),
          "a variant cannot be read");
  return found;
}

entry_record bundle_reader::entry(std::uint32_t variant, std::uint32_t kernel) const {
  return record<entry_record>(tables_.entries, std::uint64_t{variant} * kernel_count() + kernel);
}

part_record bundle_reader::part(std::uint32_t index) const {
  return record<part_record>(tables_.parts, index);
}

std::vector<variable_record> bundle_reader::variables(const part_record& part) const {
  std::vector<variable_record> found;
  for (std::uint64_t i = 0; i < part.variable_count; ++i) {
    found.push_back(record<variable_record>(tables_.variables, part.first_variable + i));
  }
  return found;
}

image bundle_reader::describe(std::uint32_t variant) const {
  const variant_record stored = this->variant(variant);
  return {static_cast<code_kind>(stored.kind),
          {stored.sm, static_cast<feature_set>(stored.features)},
          version_from<cuda_version>(stored.toolkit),
          version_from<ptx_version>(stored.isa),
          stored.virtual_sm,
          stored.widened != 0};
}

kernel_details bundle_reader::details_of_kernel(std::uint32_t index) const {
  return header_.format >= 2 ? record<kernel_details>(details_.kernels, index)
                             : kernel_details{empty_string_, empty_string_, empty_string_, 0};
}

part_details bundle_reader::details_of_part(std::uint32_t index) const {
  return header_.format >= 2 ? record<part_details>(details_.parts, index)
                             : part_details{empty_string_, empty_string_, 0, absent};
}

template <class Key, class KeyAt>
std::vector<std::uint32_t> bundle_reader::search_keys(const Key& wanted,
                                                      const KeyAt& key_at) const {
  const auto all = std::views::iota(0U, tables_.keys.count);
  const auto key_of = [&](std::uint32_t index) { return key_at(index).first; };
  const auto first =
      static_cast<std::uint32_t>(std::ranges::lower_bound(all, wanted, {}, key_of) - all.begin());
  std::vector<std::uint32_t> matches;
  for (std::uint32_t i = first; i < tables_.keys.count && key_of(i) == wanted; ++i) {
    if (key_at(i).second % 2 != key_at(first).second % 2) break;
    matches.push_back(key_at(i).second / 2);
    require(matches.back() < kernel_count(), "a name points at no kernel");
  }
  return matches;
}

std::vector<std::uint32_t> bundle_reader::kernels_with_key(std::string_view wanted) const {
  if (header_.format == 1) {
    return search_keys(wanted, [&](std::uint32_t index) {
      const auto key = record<text_key_record>(tables_.keys, index);
      return std::pair(text(key.text), key.kernel_and_loose);
    });
  }
  return search_keys(checksum(wanted), [&](std::uint32_t index) {
    const auto key = record<key_record>(tables_.keys, index);
    return std::pair(std::uint64_t{key.hash_high} << 32 | key.hash_low, key.kernel_and_loose);
  });
}

std::string_view bundle_reader::stored_bytes(std::uint32_t index, std::string& buffer) const {
  const part_record record = part(index);
  const std::uint64_t room = header_.total_size - sizeof header_ - header_.index_size;
  require(record.offset <= room && record.stored_size <= room - record.offset,
          "a part lies outside it");
  require(record.stored_size <= max_image_bytes, "a part is over the limit of 1 GiB");
  const std::string_view stored =
      source_(sizeof header_ + header_.index_size + record.offset, record.stored_size, buffer);
  const std::uint32_t base = details_of_part(index).base;
  const auto of_base = base != absent ? std::optional(part(base).checksum) : std::nullopt;
  require(part_checksum(stored, of_base) == record.checksum, "a part has a wrong checksum");
  return stored;
}

std::uint64_t part_checksum(std::string_view stored, std::optional<std::uint64_t> of_base) {
  return of_base ? detail::mix(*of_base, checksum(stored)) : checksum(stored);
}

}  // namespace cudacompat::format
