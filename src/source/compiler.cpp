#include "source/compiler.hpp"

#include <algorithm>
#include <set>

#include "common/failure.hpp"
#include "common/refusal.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/reader.hpp"
#include "source/compiler_options.hpp"
#include "source/standard_headers.hpp"
#include "system/file.hpp"
#include "system/nvrtc.hpp"

namespace cudacompat::load {
namespace {

std::vector<std::string> nvrtc_options(const format::source_package& source,
                                       const specialisation& extra, const candidate& candidate) {
  std::vector<std::string> options =
      format::options_for_nvrtc(source.options, candidate.code.toolkit);
  options.push_back("--gpu-architecture=" + target_name(candidate.code));

  std::vector<std::string> definitions = source.definitions;
  definitions.insert(definitions.end(), extra.definitions.begin(), extra.definitions.end());
  for (const std::string& each : format::last_of_each(definitions)) options.push_back("-D" + each);

  if (!source.carries_includes) {
    const auto root = std::filesystem::u8path(candidate.nvrtc).parent_path().parent_path();
    for (const auto& folder : {root / "include", root / "include" / "cccl"}) {
      if (system::is_present(folder / "cuda_fp16.h") || system::is_present(folder / "cub")) {
        options.push_back("-I" + folder.u8string());
      }
    }
  }
  return options;
}

/// The first header of each name, so that the user's own comes before ours.
std::vector<const source_file*> headers_of(const format::source_package& source,
                                           const std::vector<source_file>& standard) {
  std::vector<const source_file*> headers;
  std::set<std::string_view> names = {source.files.front().name};
  for (const auto* list : {&source.files, &source.toolkit_headers, &standard}) {
    for (const source_file& header : *list) {
      if (names.insert(header.name).second) headers.push_back(&header);
    }
  }
  return headers;
}

}  // namespace

format::build compile_source(const format::source_package& source, const specialisation& extra,
                             const candidate& candidate, const progress* watcher) {
  const std::vector<source_file> standard = standard_headers();
  system::nvrtc_job job{&source.files.front(), headers_of(source, standard),
                        nvrtc_options(source, extra, candidate), source.instantiations,
                        candidate.code.kind == code_kind::cubin};
  if (watcher != nullptr) job.cancelled = &watcher->cancelled;
  if (!extra.late_kernel.empty()) job.name_expressions.push_back(extra.late_kernel);

  system::nvrtc_output out =
      system::compile_with_nvrtc(std::filesystem::u8path(candidate.nvrtc), job);
  if (watcher != nullptr) watcher->check();
  if (out.status == out.out_of_memory) fail(errc::out_of_memory, "NVRTC ran out of memory.");
  if (out.status != 0) throw refusal{std::string(trim(out.log)), 0, errc::compile_failed};

  if (candidate.restamped)
    out.code = format::restamp(format::clean_ptx(out.code), candidate.code.isa);
  format::build made =
      job.wants_cubin
          ? format::build_from_cubin(std::move(out.code))
          : format::build_from_ptx(
                out.code, {extra.late_kernel.empty() ? std::string_view() : out.symbols.back()});
  made.code.toolkit = candidate.code.toolkit;
  const int max_registers = format::compiler_options(source.options).max_registers;
  for (format::part& piece : made.parts) {
    piece.max_registers = max_registers;
    for (format::kernel_symbol& kernel : piece.symbols.kernels) {
      for (std::size_t i = 0; i < out.symbols.size(); ++i) {
        if (out.symbols[i] == kernel.symbol) kernel.aliases.push_back(job.name_expressions[i]);
      }
    }
  }
  return made;
}

void check_instantiation(std::string_view name) {
  int depth = 0;
  const auto belongs = [&](char c) {
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    return depth >= 0 && (is_word(c) || contains(" <>,:*&+-()[].", {&c, 1}));
  };
  if (trim(name).empty() || !std::all_of(name.begin(), name.end(), belongs) || depth != 0) {
    fail(errc::invalid_argument, in_quotes(name),
         " is not the name of a template kernel: write it as \"k<3, float>\".");
  }
}

}  // namespace cudacompat::load
