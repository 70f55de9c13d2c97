#include "format/bundle/ingest.hpp"

#include <algorithm>
#include <map>

#include "format/base/limits.hpp"
#include "format/bundle/part_unpacker.hpp"
#include "format/image/cubin.hpp"
#include "format/image/fatbin.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::format {
namespace {

std::vector<std::string> lines_of(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, "\n");
  return {lines.begin(), lines.end()};
}

part copy_part(const bundle_reader& bundle, std::uint32_t index, part_unpacker& unpacker) {
  const part_record stored = bundle.part(index);
  const part_details details = bundle.details_of_part(index);
  part copy{std::string(unpacker.unpack(bundle, index)),
            {},
            version_from<ptx_version>(stored.isa),
            std::string(bundle.text(stored.floor_feature)),
            version_from<cuda_version>(stored.verified_by),
            {stored.max_registers, std::string(bundle.text(details.ptxas_options))},
            (stored.flags & part_record::line_info) != 0,
            (stored.flags & part_record::debug) != 0,
            (stored.flags & part_record::relocatable) != 0};
  for (const variable_record& variable : bundle.variables(stored)) {
    copy.symbols.variables.push_back({std::string(bundle.text(variable.symbol)),
                                      std::string(bundle.text(variable.name)), variable.space,
                                      variable.size, variable.is_imported != 0});
  }
  copy.symbols.local_addresses = static_cast<local_addresses>(details.local_addresses);
  return copy;
}

void count_unpacked(std::uint64_t& total, std::uint64_t size) {
  total += size;
  if (size > max_image_bytes || total > max_unpacked_bytes)
    fail(errc::unsupported_format, "it unpacks to more than 1 GiB an image or 8 GiB in all.");
}

[[noreturn]] void fail_unlinked() {
  fail(errc::invalid_image,
       "it is relocatable code (-rdc or -dlto) that has not been linked; pack its sources, or what "
       "`nvcc -dlink -cubin` makes of it.");
}

std::vector<build> builds_in_fatbins(std::string_view bytes, const std::string& name) {
  std::vector<build> builds;
  std::uint64_t unpacked = 0;
  const std::vector<fatbin> containers = read_fatbins(bytes);
  for (const fatbin& container : containers) {
    const auto is_lto = [](const fatbin_entry& each) { return each.code.kind == code_kind::lto; };
    if (!container.entries.empty() && std::ranges::all_of(container.entries, is_lto))
      fail_unlinked();
    for (const fatbin_entry& entry : container.entries) {
      if (entry.code.kind == code_kind::lto) continue;
      count_unpacked(unpacked, entry.plain_size);
      if (entry.code.kind == code_kind::ptx && entry.ptxas_options().contains("--compile-only"))
        fail_unlinked();
      builds.push_back(build_from_entry(entry));
      if (entry.code.kind == code_kind::cubin &&
          is_unlinked_cubin(builds.back().parts.front().bytes))
        fail_unlinked();
      builds.back().source =
          containers.size() > 1 ? cat(name, '#', &container - containers.data() + 1) : name;
    }
  }
  return builds;
}

}  // namespace

std::vector<build> builds_in(const bundle_reader& bundle) {
  std::vector<build> builds;
  std::uint64_t copied = 0;
  std::uint64_t unpacked = 0;
  part_unpacker unpacker;
  for (std::uint32_t variant = 0; variant < bundle.variant_count(); ++variant) {
    const variant_record stored = bundle.variant(variant);
    std::vector<part> parts;
    for (std::uint32_t i = 0; i < stored.part_count; ++i) {
      parts.push_back(copy_part(bundle, stored.first_part + i, unpacker));
      copied += bundle.part(stored.first_part + i).stored_size;
      require(copied <= bundle.header().total_size, "its parts overlap");
      count_unpacked(unpacked, parts.back().bytes.size());
    }
    std::map<std::uint32_t, build> by_unit;
    for (std::uint32_t kernel = 0; kernel < bundle.kernel_count(); ++kernel) {
      const entry_record entry = bundle.entry(variant, kernel);
      if (entry.part == absent) continue;
      require(entry.part - stored.first_part < parts.size(), "a kernel lies outside its variant");
      const kernel_details details = bundle.details_of_kernel(kernel);
      by_unit[bundle.part(entry.part).unit].glossary = bundle.text(details.glossary);
      parts[entry.part - stored.first_part].symbols.kernels.push_back(
          {std::string(bundle.text(entry.symbol)), std::string(bundle.text(entry.parameters)),
           lines_of(bundle.text(bundle.kernel(kernel).aliases)),
           static_cast<linkage>(details.linkage),
           std::string(bundle.text(details.template_parameters)),
           bundle.text(details.source).empty(),
           std::string(details.source != bundle.details_of_part(entry.part).source
                           ? bundle.text(details.source)
                           : "")});
    }
    for (std::uint32_t i = 0; i < stored.part_count; ++i) {
      build& owner = by_unit[bundle.part(stored.first_part + i).unit];
      owner.parts.push_back(std::move(parts[i]));
      owner.source = bundle.text(bundle.details_of_part(stored.first_part + i).source);
    }
    for (auto& [unit, found] : by_unit) {
      found.code = bundle.describe(variant);
      found.definitions = lines_of(bundle.text(stored.definitions));
      builds.push_back(std::move(found));
    }
  }
  return builds;
}

std::vector<build> builds_in(std::string_view bytes, const std::string& name) {
  if (is_bundle(bytes)) return builds_in(bundle_reader(bytes));
  if (is_fatbin(bytes)) return builds_in_fatbins(bytes, name);
  if (!is_cubin(bytes) && !is_ptx(bytes)) {
    fail(errc::invalid_image,
         bytes.empty() ? "it is empty." : "it is not a cubin, PTX, a fatbin or a bundle.");
  }
  if (is_cubin(bytes) && is_unlinked_cubin(bytes)) fail_unlinked();
  std::vector<build> builds;
  builds.push_back(is_cubin(bytes) ? build_from_cubin(std::string(bytes)) : build_from_ptx(bytes));
  builds.back().source = name;
  return builds;
}

}  // namespace cudacompat::format
