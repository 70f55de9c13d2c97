#include "cli/pack/linking.hpp"

#include <algorithm>

#include "cli/toolkit/scratch.hpp"
#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "format/names/names.hpp"
#include "format/ptx/blame.hpp"
#include "format/ptx/needs.hpp"
#include "format/ptx/reader.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

std::string run_linker(const project& work, const build_target& target,
                       const std::vector<relocatable_source>& sources) {
  const bool has_lto = target.cubin && work.options.linking == load::device_linking::optimising;
  const scratch_folder scratch;
  const std::filesystem::path output = scratch.path() / "linked.cubin";
  std::vector<std::string> arguments = {
      "--device-link",
      "--cubin",
      "-Wno-deprecated-gpu-targets",
      "-o",
      utf8(output),
      cat("-gencode=arch=", to_string(target.target, "compute_"), ",code=", target.target)};
  if (has_lto) arguments.emplace_back("-dlto");
  arguments.insert(arguments.end(), work.options.others.begin(), work.options.others.end());
  for (std::size_t i = 0; i < sources.size(); ++i)
    arguments.push_back(
        utf8(scratch.add(cat("source", i, has_lto ? ".fatbin" : ".cubin"), sources[i].object)));
  const system::finished_process done = system::run(target.tools->nvcc, arguments);
  // The log names the scratch file that each symbol came from.
  std::string log;
  for (const std::string_view line : split(done.output, "\r\n")) {
    const std::size_t file = line.rfind(" in '");
    std::string_view number = line.substr(std::min(line.rfind("source"), line.size()));
    const auto index = take_prefix(number, "source") ? static_cast<std::size_t>(take_number(number))
                                                     : sources.size();
    log += file != std::string_view::npos && index < sources.size()
               ? cat(line.substr(0, file), " in ", sources[index].ptx.source, '\n')
               : cat(line, '\n');
  }
  if (done.status != 0)
    fail(errc::compile_failed, "The sources cannot be linked for ", target.target, ":\n", log);
  work.notes.warn(log);
  return system::read_file(output);
}

/// The sources' one part each, as one. What several of them define weakly is there once.
format::build joined(const std::vector<relocatable_source>& sources) {
  format::build all = sources.front().ptx;
  format::part& whole = all.parts.front();
  whole.is_relocatable = true;
  whole.symbols = {{}, {}, format::local_addresses::some};
  std::vector<std::string_view> texts;
  std::set<std::string_view> symbols;
  std::set<std::string_view> glossary;
  for (const relocatable_source& each : sources) {
    const format::part& piece = each.ptx.parts.front();
    texts.push_back(piece.bytes);
    for (const format::kernel_symbol& kernel : piece.symbols.kernels) {
      if (symbols.insert(kernel.symbol).second)
        whole.symbols.kernels.emplace_back(kernel).source = each.ptx.source;
    }
    for (const format::variable_symbol& variable : piece.symbols.variables) {
      if (variable.space != format::memory_space::literal && symbols.insert(variable.symbol).second)
        whole.symbols.variables.push_back(variable);
    }
    for (const std::string_view line : split(each.ptx.glossary, "\n")) glossary.insert(line);
  }
  whole.bytes = join(texts, format::between_linked_sources);
  all.glossary = join(glossary, "\n");
  return all;
}

/// A symbol that a kernel needs and no source defines; empty if there is none.
std::string needed_from_library(const std::vector<relocatable_source>& sources) {
  std::vector<std::string> texts;
  std::set<std::string_view> undefined;
  for (const relocatable_source& each : sources) {
    texts.push_back(each.ptx.parts.front().bytes);
    for (const std::string_view symbol : format::unresolved_symbols(each.ptx.parts.front().bytes))
      undefined.insert(symbol);
  }
  std::vector<std::string*> all;
  for (std::string& text : texts) {
    all.push_back(&text);
    for (const format::ptx_statement& statement : format::read_ptx_statements(text)) {
      if (statement.defines) undefined.erase(statement.name);
    }
  }
  // The link at load does without code that needs them, so only a kernel counts.
  std::string log;
  for (const std::string_view symbol : undefined) log += cat("error : undefined '", symbol, "'\n");
  format::blamed_code lost;
  format::spread_blame(all, log, lost);
  for (const relocatable_source& each : sources) {
    for (const format::kernel_symbol& kernel : each.ptx.parts.front().symbols.kernels) {
      if (const auto found = lost.find(kernel.symbol); found != lost.end())
        return std::string(split(found->second, "'").back());
    }
  }
  return {};
}

}  // namespace

std::vector<format::build> link_sources(const project& work, const build_target& target,
                                        const std::vector<relocatable_source>& sources) {
  // PTX alone is linked here too, so that the customer's driver meets no mistake.
  std::string cubin = run_linker(work, target, sources);
  format::build ptx = joined(sources);
  std::vector<format::build> builds;
  if (target.cubin) {
    builds.push_back(
        {{code_kind::cubin, target.target, target.tools->version, {}, target.target.sm},
         {format::cubin_part(std::move(cubin), ptx.parts.front().symbols)},
         ptx.definitions,
         ptx.source,
         ptx.glossary});
  }
  if (!target.ptx) return builds;
  const std::string needed = needed_from_library(sources);
  if (needed.empty()) {
    builds.push_back(std::move(ptx));
    return builds;
  }
  const std::string cause = cat("the code needs ", in_quotes(format::readable_name(needed)),
                                " from a library, which only a cubin can hold");
  if (!target.cubin)
    fail(errc::compile_failed, "There can be no PTX for ", target.target, ": ", cause, ".");
  work.notes.warn(cat("cudacompat: note: there is no PTX, since ", cause, "."));
  return builds;
}

void check_is_linked(const format::build& code, const std::vector<toolkit>& toolkits) {
  if (code.code.kind != code_kind::ptx) return;
  for (const format::part& piece : code.parts) {
    if (piece.is_relocatable) continue;
    const std::vector<std::string_view> symbols = format::unresolved_symbols(piece.bytes);
    if (symbols.empty()) continue;
    // A driver that is newer than our table may supply it, and then its toolkit's ptxas knows.
    const auto resolves = [&](const toolkit& tools) {
      std::string log;
      return guarded([&] { tools.assemble(piece.bytes, code.code.target, log); }).has_value();
    };
    if (std::ranges::none_of(toolkits, resolves)) {
      fail(errc::compile_failed, in_quotes(code.source), " needs ",
           in_quotes(format::readable_name(symbols.front())),
           ", which it does not define; pack it as a source, with the source that does and "
           "-rdc=true.");
    }
  }
}

}  // namespace cudacompat::cli
