// libFuzzer's entry to the reader that FUZZ_READER names. A `failure` is the right answer to bad
// input; anything else that goes wrong is a finding.
#include <cstdlib>
#include <map>

#include "cli/inputs/cuda_use.hpp"
#include "cli/inputs/streams.hpp"
#include "cli/machine_names.hpp"
#include "cli/toolkit/condensed_ptx.hpp"
#include "cli/widen/block_registers.hpp"
#include "cli/widen/wheel.hpp"
#include "cli/widen/zip_writer.hpp"
#include "common/checksum.hpp"
#include "format/bundle/ingest.hpp"
#include "format/bundle/lookup.hpp"
#include "format/bundle/part_unpacker.hpp"
#include "format/bundle/source_package.hpp"
#include "format/bundle/storage.hpp"
#include "format/bundle/writer.hpp"
#include "format/host/linked_runtime.hpp"
#include "format/host/runtime_marks.hpp"
#include "format/image/cubin.hpp"
#include "format/image/parameters.hpp"
#include "format/names/declarations.hpp"
#include "format/names/names.hpp"
#include "format/names/normal_form.hpp"
#include "format/ptx/blame.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/imports.hpp"
#include "format/ptx/needs.hpp"
#include "format/ptx/reader.hpp"
#include "preflight/linked_code.hpp"
#include "preflight/registered_code.hpp"
#include "select/probe.hpp"
#include "source/compiler_options.hpp"
#include "source/directives.hpp"
#include "source/one_kernel.hpp"

namespace {

namespace cc = cudacompat;
namespace format = cc::format;

const cc::machine host{{12, 4}, {90}, {{{12, 9}}}};

/// Without right checksums, the fuzzer would never get past them.
std::string with_checksums(std::string bytes) {
  const auto header = format::read_at<format::bundle_header>(bytes, 0);
  const auto tables = format::read_at<format::index_header>(bytes, sizeof header);
  const auto put = [&](std::size_t at, std::string_view of) {
    const std::uint64_t sum = cc::checksum(of);
    bytes.replace(at, sizeof sum, format::bytes_of(sum));
  };
  const bool is_plain =
      header.format == 1 ||
      format::read_at<format::index_details>(bytes, sizeof header + sizeof tables).unpacked_size ==
          0;
  for (std::uint64_t i = 0; is_plain && i < std::min(tables.parts.count, 64U); ++i) {
    const std::size_t at = sizeof header + tables.parts.offset + i * sizeof(format::part_record);
    const auto part = format::read_at<format::part_record>(bytes, at);
    put(at + offsetof(format::part_record, checksum),
        format::slice(bytes, sizeof header + header.index_size + part.offset, part.stored_size));
  }
  put(offsetof(format::bundle_header, index_checksum),
      format::slice(bytes, sizeof header, header.index_size));
  return bytes;
}

void read_cubin(std::string_view bytes) {
  format::write_bundle({format::build_from_cubin(std::string(bytes))}, "");
}

void read_ptx(std::string_view bytes) {
  format::write_bundle({format::build_from_ptx(bytes)}, "");
  const std::string text = format::clean_ptx(bytes);
  format::complaints_beyond_version(format::lower(text, {6, 0}));
  format::unproven_need(text, bytes, false);
  cc::cli::minified(cc::cli::distinct_instructions(text));
  cc::cli::with_block_registers(text);
  cc::load::separable_kernels(text);
  std::vector<std::string_view> variables;
  for (const format::ptx_statement& each : format::read_ptx_statements(text)) {
    if (each.is_data() && variables.size() < 2) variables.push_back(each.name);
  }
  format::borrow_variables(text, variables);
  std::string pruned = text;
  format::blamed_code removed;
  format::remove_blamed(
      pruned, cc::cat("input, line ", text.size() % 40, "; error : x\n", text.substr(0, 200)),
      removed);
}

/// No kernel is lost or doubled.
void split_ptx(std::string_view bytes) {
  const std::string text = format::clean_ptx(bytes);
  std::set<std::string> whole;
  std::set<std::string> pieces;
  for (const std::string_view kernel : format::read_ptx_kernels(text)) whole.emplace(kernel);
  if (whole.size() != format::read_ptx_kernels(text).size()) return;
  for (const format::ptx_piece& piece : format::split_ptx(text, {{}, format::grain::kernel})) {
    for (const auto& kernel : piece.symbols.kernels) {
      if (!pieces.insert(kernel.symbol).second) std::abort();
    }
  }
  if (pieces != whole) std::abort();
}

void read_fatbin(std::string_view bytes) {
  if (format::is_fatbin(bytes)) format::write_bundle(format::builds_in(bytes), "");
}

void read_bundle(std::string_view bytes) {
  const std::string repaired = with_checksums(std::string(bytes));
  const format::bundle_reader bundle(repaired);
  cc::load::plan_report(bundle, std::nullopt, host).text();
  format::write_bundle(format::builds_in(bundle), "");
  cc::load::plan_report(bundle, "k<1>", host).json();
}

/// As a selection uses one.
void read_cache_entry(std::string_view bytes) {
  const format::shared_reader entry = format::reader_owning(with_checksums(std::string(bytes)));
  const format::entry_record kernel =
      entry->entry(0, format::find_kernel(*entry, "saxpy").value_or(0));
  const format::part_record part = entry->part(kernel.part);
  for (const format::variable_record& variable : entry->variables(part)) entry->text(variable.name);
  const std::string code = format::unpack_part(*entry, kernel.part);
  if (entry->describe(0).kind == cc::code_kind::cubin) format::check_cubin_extents(code);
  if (entry->describe(0).kind == cc::code_kind::source) format::read_source_package(code);
  format::check_parameters("", entry->text(kernel.parameters),
                           cc::detail::signature_of<void(int, float, float*, float*)>::get());
}

/// What an app or a build passes as text: names, options and source.
void read_text(std::string_view bytes) {
  const std::string normal = format::normal_form(format::readable_name(bytes));
  format::lookup_keys(normal);
  format::match_literals(format::spelt_out(normal, "ns", bytes, bytes), normal, bytes);
  cc::load::with_only_kernel({{{"a.cu", std::string(bytes)}}}, "k<1>()");
  cc::load::with_directives(bytes, [](const cc::load::directive& each) {
    return each.included.empty() ? std::nullopt : std::optional(cc::load::including(each, "a.h"));
  });
  const cc::load::compiler_options options(cc::load::split_options(bytes));
  cc::load::options_for_nvrtc(cc::load::keep_for_source(options), {13, 0}, true);
}

void read_host_file(std::string_view bytes) {
  const format::file_contents file = format::read_contents(bytes);
  format::data_search(file.data).take_bundles();
  format::linked_runtime(file);
  const auto fatbins = cc::load::loadable_fatbins(file.groups, file.device_links);
  cc::load::judge_fatbins(fatbins, host);
  if (format::own_runtime(file).is_whole) return;
  cc::load::plan_registered(fatbins, host);
}

/// As a program's data. All that is found must lie within it.
void read_data(std::string_view bytes) {
  format::data_search data({bytes});
  data.take_bundles();
  const std::vector<format::code_group> groups = data.take_code();
  for (const format::code_group& group : groups) {
    const std::string_view payload = group.images.entries.at(0).payload;
    if (payload.begin() < bytes.begin() || payload.end() > bytes.end()) std::abort();
  }
  cc::cli::take_code_streams(data);
  cc::load::judge_fatbins(cc::load::loadable_fatbins(groups), host);
}

/// As a wheel's RECORD, and as the strings of a library.
void read_package(std::string_view bytes) {
  cc::cli::zip_writer wheel;
  wheel.add("a-1.dist-info/RECORD", 0100644, 0, bytes);
  cc::cli::with_members_replaced(std::move(wheel).finish(), {{"", "new"}, {"a", "new"}});
  static cc::cli::input_file library(std::getenv("FUZZ_IMAGE"));
  library.contents.data = {bytes};
  cc::cli::libraries_opened_by_name(library);
}

void read_machine_name(std::string_view bytes) {
  cc::ignoring_failure([&] { cc::cli::parse_any_gpu(bytes); });
  cc::cli::parse_any_driver(bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const std::map<std::string, void (*)(std::string_view)> readers = {
      {"cubin", read_cubin},          {"ptx", read_ptx},        {"splitter", split_ptx},
      {"fatbin", read_fatbin},        {"bundle", read_bundle},  {"cache", read_cache_entry},
      {"host", read_host_file},       {"text", read_text},      {"data", read_data},
      {"machine", read_machine_name}, {"package", read_package}};
  static const auto reader = readers.at(std::getenv("FUZZ_READER"));
  try {
    reader({data, size});
  } catch (const cc::failure&) {
  }
  return 0;
}
