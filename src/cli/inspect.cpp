#include "cli/inspect.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cli/console.hpp"
#include "cli/inputs/input_files.hpp"
#include "common/utf8.hpp"
#include "format/bundle/part_unpacker.hpp"
#include "format/host/unpacked_code.hpp"
#include "format/image/cubin.hpp"
#include "format/names/names.hpp"
#include "format/ptx/reader.hpp"
#include "report/json.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;
using load::json;

/// An entry of a fatbin, a bare cubin or PTX, or a variant of a bundle.
struct listed_image {
  image code;
  const input_file* file;
  std::string origin;     ///< The bundle's name, or the archive's member.
  std::size_t group = 0;  ///< Which fatbin of the file.
  std::uint64_t size = 0;
  std::size_t parts = 1;
  bool is_relocatable = false;
  bool is_in_data = false;
  std::optional<std::vector<std::string>> kernels = {};
  std::function<std::string(std::size_t part)> unpack = {};
};

void list_bundle(const input_file& file, const format::bundle_reader& bundle,
                 std::vector<listed_image>& images) {
  for (std::uint32_t index = 0; index < bundle.variant_count(); ++index) {
    const format::variant_record variant = bundle.variant(index);
    listed_image found{bundle.describe(index), &file, std::string(bundle.label())};
    found.parts = variant.part_count;
    found.unpack = [&bundle, variant](std::size_t part) {
      return format::unpack_part(bundle, variant.first_part + static_cast<std::uint32_t>(part));
    };
    std::string buffer;
    for (std::uint32_t i = 0; i < variant.part_count; ++i) {
      found.size += bundle.stored_bytes(variant.first_part + i, buffer).size();
    }
    found.kernels.emplace();
    for (std::uint32_t kernel = 0; kernel < bundle.kernel_count(); ++kernel) {
      if (bundle.entry(index, kernel).part != format::absent)
        found.kernels->emplace_back(bundle.text(bundle.kernel(kernel).name));
    }
    images.push_back(std::move(found));
  }
}

/// The toolkit and the kernels are known only by unpacking, which is left out for a large file.
void look_inside(listed_image& found) {
  if (found.code.kind == code_kind::lto) return;
  const std::string bytes = found.unpack(0);
  const image outside = found.code;
  found.code =
      outside.kind == code_kind::ptx ? format::describe_ptx(bytes) : format::describe_cubin(bytes);
  found.code.codec = outside.codec;
  found.kernels = format::kernel_symbols(outside.kind, bytes);
  for (std::string& kernel : *found.kernels) kernel = format::readable_name(kernel);
  found.is_relocatable |= format::is_unlinked(outside.kind, bytes);
}

void list_file(const input_file& file, std::vector<listed_image>& images) {
  constexpr std::uint64_t small_file = std::uint64_t{16} << 20;
  const std::size_t first = images.size();
  std::uint64_t unpacked = 0;
  std::size_t number = 0;
  for (const auto* groups : {&file.contents.groups, &file.in_data}) {
    for (const format::code_group& group : *groups) {
      ++number;
      for (const format::fatbin_entry& entry : group.images.entries) {
        images.push_back({entry.code, &file, std::string(group.member), number,
                          entry.payload.size(), 1, group.is_relocatable, groups == &file.in_data});
        images.back().unpack = [&entry](std::size_t) { return entry.unpack(); };
        unpacked += std::min(entry.plain_size, small_file + 1);
      }
    }
  }
  for (std::size_t i = first; i < images.size() && unpacked <= small_file; ++i)
    look_inside(images[i]);
  for (const auto& bundle : file.bundles) list_bundle(file, *bundle, images);
}

void extract(const std::vector<listed_image>& images, const fs::path& folder) {
  fs::create_directories(folder);
  progress_line progress("extracting", images.size());
  for (std::size_t index = 0; index < images.size(); ++index) {
    const listed_image& each = images[index];
    const bool is_ptx = each.code.kind == code_kind::ptx;
    for (std::size_t part = 0; part < each.parts && (is_ptx || each.code.kind == code_kind::cubin);
         ++part) {
      const std::string bytes = each.unpack(part);
      // A zero byte ends PTX, or parts the sources that are linked at load.
      const std::vector<std::string_view> sources =
          is_ptx ? split(bytes, format::between_linked_sources)
                 : std::vector<std::string_view>{bytes};
      for (std::size_t i = 0; i < sources.size(); ++i) {
        if (i != 0 && !format::is_ptx(sources[i])) break;
        fs::path name = utf8_path(each.file->file_name()).stem();
        name += cat('.', index + 1, each.parts > 1 ? cat('-', part + 1) : "",
                    i != 0 ? cat('+', i) : "", '.', target_name(each.code), '.', each.code.kind);
        system::replace_file(folder / name, sources[i]);
      }
    }
    progress.step();
  }
}

void print_json(const std::vector<listed_image>& images) {
  json list = json::array();
  for (const listed_image& each : images) {
    json object = load::to_json(each.code);
    object["file"] = each.file->name;
    if (each.group != 0) object["fatbin"] = each.group;
    if (!each.origin.empty()) object[each.group != 0 ? "member" : "bundle"] = each.origin;
    object["bytes"] = each.size;
    if (each.group == 0) object["parts"] = each.parts;
    if (each.is_relocatable) object["relocatable"] = true;
    if (each.is_in_data) object["in_data"] = true;
    if (each.kernels) object["kernels"] = *each.kernels;
    list.push_back(std::move(object));
  }
  print_raw(load::dump({{"images", std::move(list)}}));
}

/// Alike images share a row, since a library has thousands.
void print_table(const input_file& file, const std::vector<listed_image>& images) {
  struct row {
    std::size_t count = 0;
    std::size_t parts = 0;
    std::uint64_t size = 0;
  };
  std::map<std::tuple<std::string, code_kind, int, std::string, std::string>, row> rows;
  std::set<std::string> kernels;
  for (const listed_image& each : images) {
    if (each.file != &file) continue;
    const image& code = each.code;
    const char* codec = code.codec == compression::zstd  ? "zstd"
                        : code.codec == compression::lz4 ? "lz4"
                                                         : "";
    row& sum =
        rows[{each.group == 0 ? each.origin : "", code.kind, code.target.sm,
              cat(column(to_string(code.kind), 8), column(target_name(code), 14),
                  column(code.toolkit.known() ? cat("CUDA ", code.toolkit) : "", 11),
                  column(code.isa.known() ? cat("ISA ", code.isa) : "", 9), column(codec, 6)),
              cat(each.is_relocatable ? ", relocatable" : "",
                  each.is_in_data ? ", among its data" : "")}];
    sum = {sum.count + 1, sum.parts + each.parts, sum.size + each.size};
    if (each.kernels) kernels.insert(each.kernels->begin(), each.kernels->end());
  }
  print({{file.name, colour::bold}, {rows.empty() ? ": no GPU code" : ""}});
  for (const auto& [key, sum] : rows) {
    const std::string& bundle = std::get<0>(key);
    print(cat("  ", std::get<3>(key), column(size_text(sum.size), 10),
              bundle.empty() ? count_of(sum.count, "image")
                             : cat(count_of(sum.parts, "part"), " of bundle ", bundle),
              std::get<4>(key)));
  }
  constexpr std::size_t most_listed = 20;
  std::size_t listed = 0;
  if (!kernels.empty())
    print(cat("  ", count_of(kernels.size(), "kernel"),
              kernels.size() > most_listed ? " (--json lists all):" : ":"));
  for (const std::string& kernel : kernels) {
    if (++listed <= most_listed) print("    " + kernel);
  }
}

}  // namespace

int inspect(const inspect_arguments& arguments) {
  const std::vector<input_file> files = open_inputs({arguments.file});
  std::vector<listed_image> images;
  for (const input_file& file : files) {
    with_subject(cat("Cannot read ", in_quotes(file.name)), [&] { list_file(file, images); });
  }
  if (!arguments.extract_folder.empty()) extract(images, utf8_path(arguments.extract_folder));
  if (arguments.json) {
    print_json(images);
  } else {
    for (const input_file& file : files) print_table(file, images);
    if (files.empty()) print(arguments.file + ": no GPU code");
  }
  return exit_status::yes;
}

}  // namespace cudacompat::cli
