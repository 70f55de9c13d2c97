#include "cli/pack/compression.hpp"

#include <zstd.h>

#include <map>

#include "cli/compress.hpp"
#include "cli/in_parallel.hpp"
#include "cli/pack/bases.hpp"
#include "common/checksum.hpp"
#include "format/bundle/reader.hpp"
#include "format/bundle/writer.hpp"

namespace cudacompat::cli {
namespace {

using format::absent;

struct stored_part {
  std::string_view plain;
  std::uint32_t base = absent;
  std::string frame = {};
};

std::vector<stored_part> parts_with_bases(const format::bundle_reader& bundle) {
  std::vector<stored_part> parts;
  std::map<code_kind, std::vector<std::uint32_t>> by_kind;
  std::string unused;
  for (std::uint32_t variant = 0; variant < bundle.variant_count(); ++variant) {
    for (std::uint32_t i = 0; i < bundle.variant(variant).part_count; ++i) {
      const auto index = static_cast<std::uint32_t>(parts.size());
      by_kind[bundle.describe(variant).kind].push_back(index);
      parts.push_back({bundle.stored_bytes(index, unused)});
    }
  }
  for (const auto& [kind, members] : by_kind) {
    std::vector<std::string_view> texts;
    for (const std::uint32_t each : members) texts.push_back(parts[each].plain);
    const std::vector<std::uint32_t> bases = choose_bases(texts);
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (bases[i] != absent) parts[members[i]].base = members[bases[i]];
    }
  }
  return parts;
}

std::string frame_of(const std::vector<stored_part>& parts, std::size_t index,
                     earlier_results& earlier) {
  std::string prefix;
  for (std::uint32_t base = parts[index].base; base != absent; base = parts[base].base)
    prefix.insert(0, parts[base].plain);
  const std::string_view plain = parts[index].plain;
  const auto run = [&] {
    return tool_result{true, {}, compress_after(prefix, plain, effort::utmost)};
  };
  return earlier.get(cat("zstd ", ZSTD_versionNumber(), digest(prefix), digest(plain)), run).output;
}

template <class Record>
void overwrite(std::string& index, std::size_t offset, const Record& record) {
  index.replace(offset, sizeof record, format::bytes_of(record));
}

/// The start stays as it is, and is followed by the place of each page, and then by their frames.
std::string in_pages(const std::string& index, unsigned jobs) {
  std::vector<std::string> frames(format::round_up(index.size(), format::index_page_size) /
                                  format::index_page_size);
  load::parallel_for(
      frames.size(),
      [&](std::size_t i) {
        frames[i] = compress(
            compression::zstd,
            std::string_view(index).substr(i * format::index_page_size, format::index_page_size),
            effort::utmost);
      },
      jobs);
  std::string stored = index.substr(0, format::index_start_size);
  overwrite(stored, sizeof(format::index_header) + offsetof(format::index_details, unpacked_size),
            static_cast<std::uint32_t>(index.size()));
  auto offset =
      static_cast<std::uint32_t>(stored.size() + frames.size() * sizeof(format::table_ref));
  for (const std::string& frame : frames) {
    const format::table_ref place{offset, static_cast<std::uint32_t>(frame.size())};
    stored += format::bytes_of(place);
    offset += place.count;
  }
  for (const std::string& frame : frames) stored += frame;
  return stored;
}

}  // namespace

std::string compressed_bundle(std::string_view plain, const project& work) {
  const format::bundle_reader bundle(plain);
  std::vector<stored_part> parts = parts_with_bases(bundle);
  in_parallel("compressing", parts.size(), work.jobs,
              [&](std::size_t i) { parts[i].frame = frame_of(parts, i, *work.earlier); });

  std::string index(plain.substr(sizeof(format::bundle_header), bundle.header().index_size));
  const std::size_t records_at = format::read_at<format::index_header>(index, 0).parts.offset;
  const std::size_t details_at =
      format::read_at<format::index_details>(index, sizeof(format::index_header)).parts.offset;
  std::vector<std::uint64_t> checksums;
  std::uint64_t offset = 0;
  for (std::uint32_t i = 0; i < parts.size(); ++i) {
    const stored_part& part = parts[i];
    format::part_record record = bundle.part(i);
    record.offset = offset;
    record.stored_size = part.frame.size();
    record.flags |= format::part_record::compressed;
    record.checksum = checksums.emplace_back(format::part_checksum(
        part.frame, part.base != absent ? std::optional(checksums[part.base]) : std::nullopt));
    format::part_details details = bundle.details_of_part(i);
    details.base = part.base;
    overwrite(index, records_at + i * sizeof record, record);
    overwrite(index, details_at + i * sizeof details, details);
    offset += part.frame.size();
  }

  // A smaller index takes longer to unpack than it is worth.
  constexpr std::size_t worth_compressing = 2048;
  std::string bytes = format::start_of_bundle(
      index.size() < worth_compressing ? index : in_pages(index, work.jobs), offset);
  for (const stored_part& part : parts) bytes += part.frame;
  return bytes;
}

}  // namespace cudacompat::cli
