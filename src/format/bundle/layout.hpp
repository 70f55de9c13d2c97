#pragma once

#include <cstdint>
#include <string_view>

#include "format/image/symbols.hpp"

// A .ccb file: a header, an index, then the parts. The index is flat tables, so opening a bundle
// costs one checksum and no parsing. docs/bundle-format.md describes each field.
namespace cudacompat::format {

inline constexpr std::string_view bundle_magic = "\211CCB\r\n\032\n";
inline constexpr std::uint32_t bundle_format = 2;

/// A compressed index is unpacked in pages of this size, each when it is first read.
inline constexpr std::uint32_t index_page_size = 16 << 10;

/// Stands for no part.
inline constexpr std::uint32_t absent = ~std::uint32_t{0};

/// In a relocatable part, this parts the PTX of one source from the next.
inline constexpr std::string_view between_linked_sources{"\0", 1};

/// The offset of a zero-terminated string in the string table.
using string_id = std::uint32_t;

struct bundle_header {
  char magic[8];
  std::uint32_t format;
  std::uint32_t index_size;
  std::uint64_t index_checksum;
  std::uint64_t total_size;
};

struct table_ref {
  std::uint32_t offset;  ///< From the start of the index.
  std::uint32_t count;   ///< Of records; of bytes for the strings and for a page.
};

struct index_header {
  table_ref strings, kernels, keys, variants, entries, parts, variables;
  string_id label;
  std::uint32_t reserved;
};

/// Follows the `index_header` from format 2 on. Each table has a record for each kernel or part.
struct index_details {
  table_ref kernels, parts;
  std::uint32_t unpacked_size;  ///< 0 if the index is stored plain.
};

/// What follows these two may be compressed.
inline constexpr std::size_t index_start_size = sizeof(index_header) + sizeof(index_details);

struct version_record {
  std::uint8_t major, minor;
};

struct kernel_record {
  string_id name;
  string_id aliases;  ///< One on each line.
};

struct kernel_details {
  string_id source;  ///< Empty if it is not known, or if several sources share the kernel.
  string_id template_parameters, glossary;  ///< See names/declarations.hpp.
  std::uint32_t linkage;
};

/// Sorted by hash, then exact before loose.
struct key_record {
  std::uint32_t hash_high, hash_low;
  std::uint32_t kernel_and_loose;  ///< Twice the kernel's index, plus 1 if the key is loose.
};

/// In format 1, sorted by text.
struct text_key_record {
  string_id text;
  std::uint32_t kernel_and_loose;
};

struct variant_record {
  std::uint8_t kind, features;
  std::uint16_t sm, virtual_sm;
  version_record toolkit, isa;
  std::uint8_t widened, reserved;
  std::uint32_t first_part, part_count, kernel_count;
  string_id definitions;  ///< NAME=VALUE, one on each line.
};

/// One for each kernel in each variant, variant by variant.
struct entry_record {
  std::uint32_t part;
  string_id symbol, parameters;
};

struct part_record {
  enum : std::uint8_t { compressed = 1, line_info = 2, debug = 4, relocatable = 8 };

  std::uint64_t offset;  ///< From the end of the index.
  std::uint64_t stored_size, size;
  std::uint64_t checksum;  ///< Equal only for equal code, since it covers the part's base too.
  std::uint32_t unit;      ///< The source that it came from.
  std::uint32_t first_variable, variable_count;
  string_id floor_feature;
  version_record isa, verified_by;
  std::uint16_t max_registers;
  std::uint8_t flags, reserved;
};

struct part_details {
  string_id source;
  string_id ptxas_options;  ///< Beyond those of the `part_record`, separated by spaces.
  std::uint32_t local_addresses;
  std::uint32_t base;  ///< The earlier part that this one is compressed against, or `absent`.
};

struct variable_record {
  std::uint64_t size;
  string_id symbol, name;
  memory_space space;
  std::uint32_t is_imported;
};

static_assert(sizeof(bundle_header) == 32 && sizeof(index_header) == 64 &&
              sizeof(variant_record) == 28 && sizeof(part_record) == 56 &&
              sizeof(variable_record) == 24);

}  // namespace cudacompat::format
