#include "source/compiler.hpp"

#include <algorithm>
#include <optional>

#include "common/failure.hpp"
#include "common/refusal.hpp"
#include "common/utf8.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/reader.hpp"
#include "source/compiler_options.hpp"
#include "source/nvrtc_input.hpp"
#include "source/one_kernel.hpp"
#include "system/nvrtc.hpp"

namespace cudacompat::load {
namespace {

system::nvrtc_job job_for(const format::source_package& source, const nvrtc_input& input,
                          const specialisation& extra, const image& wanted) {
  const bool wants_cubin = wanted.kind == code_kind::cubin;
  system::nvrtc_job job{&input.files.front(),
                        {},
                        options_for_nvrtc(source.options, wanted.toolkit, wants_cubin),
                        source.instantiations,
                        wants_cubin};
  for (auto header = input.files.begin() + 1; header != input.files.end(); ++header)
    job.headers.push_back(&*header);

  std::vector<std::string> definitions = source.definitions;
  definitions.insert(definitions.end(), extra.definitions.begin(), extra.definitions.end());
  for (const std::string& each : last_of_each(definitions)) {
    // NVRTC would let an earlier -U win.
    const std::string undone = cat("--undefine-macro=", macro_in(each));
    std::erase(job.options, undone);
    job.options.push_back("-D" + each);
  }
  job.options.push_back("--gpu-architecture=" + target_name(wanted));
  job.options.insert(job.options.end(), input.options.begin(), input.options.end());
  return job;
}

/// A cubin cannot tell what its code does with addresses, but the PTX that it was made from can.
format::build build_from(system::nvrtc_output& out, const candidate& candidate,
                         std::string_view late_symbol) {
  if (candidate.code.kind == code_kind::cubin) {
    format::build made = format::build_from_cubin(std::move(out.cubin));
    made.parts.front().symbols = std::move(
        format::build_from_ptx(out.ptx, {{}, format::grain::whole}).parts.front().symbols);
    return made;
  }
  if (candidate.restamped) out.ptx = format::lower(format::clean_ptx(out.ptx), candidate.code.isa);
  return format::build_from_ptx(out.ptx, {late_symbol});
}

void require_separable(const std::string& kernel, const std::vector<std::string>& separable) {
  if (std::ranges::count(separable, kernel) == 0)
    throw refusal{"it cannot be compiled without the other kernels", 0, errc::compile_failed};
}

}  // namespace

format::build compile_source(const format::source_package& whole, const specialisation& extra,
                             const candidate& candidate, const progress* watcher) {
  std::optional<format::source_package> narrowed;
  if (!extra.only_kernel.empty()) {
    require_separable(extra.only_kernel, whole.separable_kernels);
    narrowed = with_only_kernel(whole, extra.only_kernel);
  }
  const format::source_package& source = narrowed ? *narrowed : whole;
  const nvrtc_input input(source, extra.definitions, utf8_path(candidate.nvrtc),
                          candidate.code.toolkit);
  system::nvrtc_job job = job_for(source, input, extra, candidate.code);
  if (watcher != nullptr) job.cancelled = &watcher->cancelled;
  if (!extra.late_kernel.empty()) job.name_expressions.push_back(extra.late_kernel);

  system::nvrtc_output out = system::compile_with_nvrtc(utf8_path(candidate.nvrtc), job);
  if (watcher != nullptr) watcher->check();
  if (out.status == out.out_of_memory) fail(errc::out_of_memory, "NVRTC ran out of memory.");
  if (out.status != 0) throw refusal{std::string(trim(out.log)), 0, errc::compile_failed};
  // `pack` may have checked the source for another target.
  if (narrowed)
    require_separable(
        extra.only_kernel,
        separable_kernels(format::clean_ptx(out.ptx)).value_or(std::vector<std::string>()));

  format::build made = build_from(
      out, candidate, extra.late_kernel.empty() ? std::string_view() : out.symbols.back());
  made.code.toolkit = candidate.code.toolkit;
  const format::jit_options jit =
      job.wants_cubin ? format::jit_options{} : options_for_jit(source.options);
  for (format::part& piece : made.parts) {
    piece.jit = jit;
    if (narrowed) piece.symbols.variables.clear();  // They are unused, and the whole has them too.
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
    return depth >= 0 && (is_word(c) || std::string_view(" <>,:*&+-()[].'").contains({&c, 1}));
  };
  if (trim(name).empty() || !std::ranges::all_of(name, belongs) || depth != 0) {
    fail(errc::invalid_argument, in_quotes(name),
         " is not the name of a template kernel: write it as \"k<3, float>\".");
  }
}

}  // namespace cudacompat::load
