#include "format/bundle/writer.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "common/checksum.hpp"
#include "format/base/bytes.hpp"
#include "format/base/limits.hpp"
#include "format/bundle/layout.hpp"
#include "format/names/names.hpp"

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

struct known_kernel {
  std::string name;
  std::uint32_t unit;
  std::set<std::string> symbols = {};
  std::set<std::string> aliases = {};
};

struct merged_variant {
  image code;
  std::vector<std::string> definitions;
  std::vector<std::pair<const part*, std::uint32_t>> parts_and_units = {};
  std::set<std::uint32_t> kernels = {};
};

/// Sorts builds into variants, and numbers their kernels and sources.
class catalogue {
 public:
  void add(const build& added) {
    const std::uint32_t unit = unit_of(added);
    std::set<std::uint32_t> ids;
    for (const part& piece : added.parts) {
      for (const kernel_symbol& kernel : piece.symbols.kernels) ids.insert(note(kernel, unit));
    }
    // Source may hold nothing but templates. Other code without a kernel is of no use.
    if (ids.empty() && added.code.kind != code_kind::source) return;

    merged_variant& variant = variant_for(added, ids);
    variant.kernels.merge(ids);
    variant.code.toolkit = std::max(variant.code.toolkit, added.code.toolkit);
    variant.code.widened &= added.code.widened;
    const auto not_shared = [&](const std::string& definition) {
      return std::count(added.definitions.begin(), added.definitions.end(), definition) == 0;
    };
    auto& definitions = variant.definitions;
    definitions.erase(std::remove_if(definitions.begin(), definitions.end(), not_shared),
                      definitions.end());
    for (const part& piece : added.parts) {
      variant.parts_and_units.emplace_back(&piece, unit);
      variant.code.isa = std::max(variant.code.isa, piece.isa);
    }
  }

  std::uint32_t id_of(const std::string& symbol) const { return by_symbol_.at(symbol); }

  std::vector<known_kernel> kernels;
  std::vector<merged_variant> variants;

 private:
  std::uint32_t unit_of(const build& added) {
    for (const part& piece : added.parts) {
      for (const kernel_symbol& kernel : piece.symbols.kernels) {
        const auto known = by_name_.find(readable_name(kernel.symbol));
        if (known != by_name_.end()) return kernels[known->second].unit;
      }
    }
    return unit_count_++;
  }

  std::uint32_t note(const kernel_symbol& kernel, std::uint32_t unit) {
    auto known = by_symbol_.find(kernel.symbol);
    if (known == by_symbol_.end()) {
      const auto [named, is_new] = by_name_.emplace(readable_name(kernel.symbol), kernels.size());
      if (is_new) kernels.push_back({named->first, unit});
      known = by_symbol_.emplace(kernel.symbol, named->second).first;
    }
    kernels[known->second].symbols.insert(kernel.symbol);
    kernels[known->second].aliases.insert(kernel.aliases.begin(), kernel.aliases.end());
    return known->second;
  }

  merged_variant& variant_for(const build& added, const std::set<std::uint32_t>& ids) {
    const image& code = added.code;
    const auto has_room = [&](const merged_variant& variant) {
      const auto is_taken = [&](std::uint32_t id) { return variant.kernels.count(id) != 0; };
      return variant.code.kind == code.kind && variant.code.target == code.target &&
             compiled_for(variant.code) == compiled_for(code) &&
             std::none_of(ids.begin(), ids.end(), is_taken);
    };
    for (merged_variant& variant : variants) {
      if (variant.code.toolkit == code.toolkit && has_room(variant)) return variant;
    }
    for (merged_variant& variant : variants) {
      const bool other_headers = code.kind == code_kind::source && ids.empty();
      if (!other_headers && has_room(variant)) return variant;
    }
    variants.push_back({code, added.definitions});
    variants.back().code.isa = {};
    return variants.back();
  }

  std::map<std::string, std::uint32_t> by_name_;
  std::map<std::string, std::uint32_t> by_symbol_;
  std::uint32_t unit_count_ = 0;
};

class index_writer {
 public:
  explicit index_writer(const catalogue& contents) : contents_(contents) {
    add_kernels();
    for (const merged_variant& variant : contents.variants) add_variant(variant);
  }

  std::string index(std::string_view label) {
    index_header tables{};
    tables.label = intern(label);
    std::string bytes(sizeof tables, '\0');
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
    tables.strings = place(strings_);
    return bytes.replace(0, sizeof tables, bytes_of(tables));
  }

  std::uint64_t parts_size() const { return parts_size_; }

 private:
  string_id intern(std::string_view text) {
    const auto [place, is_new] = interned_.emplace(text, strings_.size());
    if (is_new) strings_.append(text).push_back('\0');
    return place->second;
  }

  void add_kernels() {
    std::set<std::tuple<std::string, bool, std::uint32_t>> keys;
    for (const known_kernel& kernel : contents_.kernels) {
      const std::uint32_t id = u32(kernels_.size());
      kernels_.push_back({intern(kernel.name), intern(join(kernel.aliases, "\n"))});
      for (lookup_key& key : lookup_keys(kernel.name)) keys.emplace(key.text, key.loose, id);
      for (const std::string& symbol : kernel.symbols) keys.emplace(symbol, false, id);
      for (const std::string& alias : kernel.aliases) keys.emplace(normal_form(alias), false, id);
    }
    for (const auto& [text, loose, id] : keys) keys_.push_back({intern(text), id * 2 + loose});
  }

  void add_variant(const merged_variant& variant) {
    const image& code = variant.code;
    variants_.push_back(
        {static_cast<std::uint8_t>(code.kind), static_cast<std::uint8_t>(code.target.features),
         static_cast<std::uint16_t>(code.target.sm), static_cast<std::uint16_t>(code.virtual_sm),
         record_of(code.toolkit), record_of(code.isa), code.widened, 0, u32(parts_.size()),
         u32(variant.parts_and_units.size()), u32(variant.kernels.size()),
         intern(join(variant.definitions, "\n"))});
    const std::size_t first_entry = entries_.size();
    entries_.resize(first_entry + kernels_.size(), {absent, 0, 0});
    for (const auto& [piece, unit] : variant.parts_and_units) {
      for (const kernel_symbol& kernel : piece->symbols.kernels) {
        entries_[first_entry + contents_.id_of(kernel.symbol)] = {
            u32(parts_.size()), intern(kernel.symbol), intern(kernel.parameters)};
      }
      add_part(*piece, unit);
    }
  }

  void add_part(const part& piece, std::uint32_t unit) {
    const bool is_compressed = piece.plain_size != 0;
    const int flags = (is_compressed ? part_record::compressed : 0) |
                      (piece.line_info ? part_record::line_info : 0) |
                      (piece.debug ? part_record::debug : 0);
    parts_.push_back(
        {parts_size_, piece.bytes.size(), is_compressed ? piece.plain_size : piece.bytes.size(),
         checksum(piece.bytes), unit, u32(variables_.size()), u32(piece.symbols.variables.size()),
         intern(piece.floor_feature), record_of(piece.isa), record_of(piece.verified_by),
         static_cast<std::uint16_t>(piece.max_registers), static_cast<std::uint8_t>(flags), 0});
    parts_size_ += piece.bytes.size();
    for (const variable_symbol& variable : piece.symbols.variables) {
      variables_.push_back({variable.size, intern(variable.symbol),
                            intern(normal_form(readable_name(variable.symbol))),
                            u32(variable.space), 0});
    }
  }

  const catalogue& contents_;
  std::string strings_;
  std::map<std::string, string_id> interned_;
  std::vector<kernel_record> kernels_;
  std::vector<key_record> keys_;
  std::vector<variant_record> variants_;
  std::vector<entry_record> entries_;
  std::vector<part_record> parts_;
  std::vector<variable_record> variables_;
  std::uint64_t parts_size_ = 0;
};

}  // namespace

std::string write_bundle(const std::vector<build>& builds, std::string_view label) {
  catalogue contents;
  for (const build& each : builds) contents.add(each);
  if (contents.variants.empty()) {
    fail(errc::kernel_not_found,
         "The input has no kernel; a template kernel makes code only once it is instantiated.");
  }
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

  bundle_header header{{},
                       bundle_format,
                       u32(index.size()),
                       checksum(index),
                       sizeof(bundle_header) + index.size() + writer.parts_size()};
  bundle_magic.copy(header.magic, sizeof header.magic);
  std::string bytes;
  bytes.reserve(header.total_size);
  bytes.append(bytes_of(header)).append(index);
  for (const merged_variant& variant : contents.variants) {
    for (const auto& placed : variant.parts_and_units) bytes += placed.first->bytes;
  }
  return bytes;
}

}  // namespace cudacompat::format
