#include "format/bundle/writer.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "common/checksum.hpp"
#include "format/base/bytes.hpp"
#include "format/base/limits.hpp"
#include "format/bundle/catalogue.hpp"
#include "format/bundle/layout.hpp"

namespace cudacompat::format {
namespace {

template <class Size>
std::uint32_t u32(Size value) {
  return static_cast<std::uint32_t>(value);
}

template <class Version>
version_record record_of(Version version) {
  return {static_cast<std::uint8_t>(version.major), static_cast<std::uint8_t>(version.minor)};
}

class index_writer {
 public:
  explicit index_writer(const catalogue& contents) : contents_(contents) {
    add_kernels();
    for (const catalogue::variant& variant : contents.variants) add_variant(variant);
  }

  std::string index(std::string_view label) {
    index_header tables{};
    tables.label = intern(label);
    index_details details{};
    std::string bytes(index_start_size, '\0');
    const auto place = [&](const auto& table) {
      const table_ref where{u32(bytes.size()), u32(table.size())};
      for (const auto& record : table) bytes += bytes_of(record);
      return where;
    };
    tables.variants = place(variants_);
    tables.parts = place(parts_);
    tables.variables = place(variables_);
    tables.kernels = place(kernels_);
    tables.keys = place(keys_);
    tables.entries = place(entries_);
    details.kernels = place(kernel_details_);
    details.parts = place(part_details_);
    tables.strings = place(strings_);
    return bytes.replace(0, index_start_size, cat(bytes_of(tables), bytes_of(details)));
  }

  std::uint64_t parts_size() const { return parts_size_; }

 private:
  string_id intern(std::string_view text) {
    if (const auto known = interned_.find(text); known != interned_.end()) return known->second;
    const string_id id = u32(strings_.size());
    strings_.append(text).push_back('\0');
    return interned_.emplace(text, id).first->second;
  }

  void add_kernels() {
    std::set<std::tuple<std::uint64_t, bool, std::uint32_t>> keys;
    for (const catalogue::kernel& kernel : contents_.kernels) {
      const std::uint32_t id = u32(kernels_.size());
      kernels_.push_back({intern(kernel.name), intern(join(kernel.aliases, "\n"))});
      kernel_details_.push_back({intern(kernel.source), intern(kernel.template_parameters),
                                 intern(kernel.glossary), u32(kernel.linkage)});
      for (const std::string& symbol : kernel.symbols) keys.emplace(checksum(symbol), false, id);
      for (const lookup_key& key : kernel.keys) keys.emplace(checksum(key.text), key.loose, id);
    }
    for (const auto& [hash, loose, id] : keys)
      keys_.push_back({u32(hash >> 32), u32(hash), id * 2 + loose});
  }

  void add_variant(const catalogue::variant& variant) {
    const image& code = variant.code;
    variants_.push_back(
        {static_cast<std::uint8_t>(code.kind), static_cast<std::uint8_t>(code.target.features),
         static_cast<std::uint16_t>(code.target.sm), static_cast<std::uint16_t>(code.virtual_sm),
         record_of(code.toolkit), record_of(code.isa), code.widened, 0, u32(parts_.size()),
         u32(variant.parts.size()), u32(variant.kernels.size()),
         intern(join(variant.definitions, "\n"))});
    const std::size_t first_entry = entries_.size();
    entries_.resize(first_entry + kernels_.size(), {absent, 0, 0});
    for (const catalogue::placed_part& placed : variant.parts) {
      for (std::size_t i = 0; i < placed.kernels.size(); ++i) {
        const kernel_symbol& kernel = placed.piece->symbols.kernels[i];
        entry_record& entry = entries_[first_entry + placed.kernels[i]];
        if (entry.part == absent)  // Of a template that several sources share, the first serves.
          entry = {u32(parts_.size()), intern(kernel.symbol), intern(kernel.parameters)};
      }
      add_part(*placed.piece, placed.unit);
    }
  }

  void add_part(const part& piece, std::uint32_t unit) {
    const int flags = (piece.line_info ? part_record::line_info : 0) |
                      (piece.debug ? part_record::debug : 0) |
                      (piece.is_relocatable ? part_record::relocatable : 0);
    parts_.push_back(
        {parts_size_, piece.bytes.size(), piece.bytes.size(), checksum(piece.bytes), unit,
         u32(variables_.size()), u32(piece.symbols.variables.size()), intern(piece.floor_feature),
         record_of(piece.isa), record_of(piece.verified_by),
         static_cast<std::uint16_t>(piece.jit.max_registers), static_cast<std::uint8_t>(flags), 0});
    part_details_.push_back({intern(contents_.sources[unit]), intern(piece.jit.others),
                             u32(piece.symbols.local_addresses), absent});
    parts_size_ += piece.bytes.size();
    for (const variable_symbol& variable : piece.symbols.variables) {
      const std::string& name = contents_.has_readable_names ? variable.name : variable.symbol;
      variables_.push_back({variable.size, intern(variable.symbol), intern(name), variable.space,
                            variable.is_imported});
    }
  }

  const catalogue& contents_;
  std::string strings_;
  std::map<std::string, string_id, std::less<>> interned_;
  std::vector<kernel_record> kernels_;
  std::vector<kernel_details> kernel_details_;
  std::vector<part_details> part_details_;
  std::vector<key_record> keys_;
  std::vector<variant_record> variants_;
  std::vector<entry_record> entries_;
  std::vector<part_record> parts_;
  std::vector<variable_record> variables_;
  std::uint64_t parts_size_ = 0;
};

std::string write(const catalogue& contents, std::string_view label) {
  if (contents.variants.size() > max_variants || contents.kernels.size() > max_kernels ||
      contents.variants.size() * contents.kernels.size() > max_index_bytes / 16) {
    fail(errc::unsupported_format, contents.kernels.size(), " kernels in ",
         contents.variants.size(), " variants are too many for one bundle; make several.");
  }
  index_writer writer(contents);
  const std::string index = writer.index(label);
  if (index.size() > max_index_bytes) {
    fail(errc::unsupported_format, "The bundle's names are over the limit of 256 MiB.");
  }

  std::string bytes = start_of_bundle(index, writer.parts_size());
  for (const catalogue::variant& variant : contents.variants) {
    for (const catalogue::placed_part& placed : variant.parts) bytes += placed.piece->bytes;
  }
  return bytes;
}

}  // namespace

std::string start_of_bundle(std::string_view index, std::uint64_t parts_size) {
  bundle_header header{{},
                       bundle_format,
                       u32(index.size()),
                       checksum(index),
                       sizeof(bundle_header) + index.size() + parts_size};
  bundle_magic.copy(header.magic, sizeof header.magic);
  std::string bytes;
  bytes.reserve(header.total_size);
  bytes.append(bytes_of(header)).append(index);
  return bytes;
}

std::string write_bundle(const std::vector<build>& builds, std::string_view label) {
  const catalogue contents(builds);
  if (contents.variants.empty()) {
    fail(errc::kernel_not_found,
         "The input has no kernel; a template kernel makes code only once it is instantiated.");
  }
  return write(contents, label);
}

std::string write_bundle_of_symbols(const build& only, std::string_view label) {
  return write(catalogue(only), label);
}

}  // namespace cudacompat::format
