#include "cli/pack/compile.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/in_parallel.hpp"
#include "cli/pack/nvcc.hpp"
#include "cli/pack/widening.hpp"
#include "common/failure.hpp"
#include "format/names/names.hpp"

namespace cudacompat::cli {
namespace {

using format::build;
using format::part;

struct job {
  const build_target* target;
  std::size_t source;
  build ptx = {};
  build cubin = {};
};

build split(const project& work, const job& task, const compiled_source& made, format::grain size) {
  build pieces = format::build_from_ptx(made.ptx, {{}, size, work.sources.size()});
  pieces.code.toolkit = task.target->tools->version;
  pieces.definitions = work.definitions;
  for (part& piece : pieces.parts) {
    piece.max_registers = work.max_registers;
    for (format::kernel_symbol& kernel : piece.symbols.kernels) {
      const auto [first, last] = made.instantiations.equal_range(kernel.symbol);
      for (auto each = first; each != last; ++each) kernel.aliases.push_back(each->second);
    }
    if (!piece.held_by.empty()) {
      work.notes.warn(cat("cudacompat: note: in ",
                          work.sources[task.source].path.filename().u8string(), ", ",
                          count_of(piece.symbols.kernels.size(), "kernel"),
                          " load together because of ", piece.held_by, "."));
    }
  }
  return pieces;
}

/// Until they are assembled, the parts of the cubin hold their PTX.
void compile(const project& work, job& task) {
  const build_target& wanted = *task.target;
  const compiled_source made =
      compile_to_ptx(work, work.sources[task.source], *wanted.tools, wanted.target);
  if (wanted.ptx) task.ptx = split(work, task, made, format::grain::for_jit);
  if (wanted.cubin) task.cubin = split(work, task, made, format::grain::for_cubins);
  task.cubin.code = {code_kind::cubin, wanted.target, wanted.tools->version, {}, wanted.target.sm};
}

/// The symbols stay those of the PTX, which also tell floats from integers.
void assemble(const project& work, const job& task, part& piece) {
  std::string log;
  std::string cubin = with_subject(in_quotes(work.sources[task.source].path.u8string()), [&] {
    return task.target->tools->assemble(piece.bytes, task.target->target, log);
  });
  piece = {std::move(cubin), std::move(piece.symbols)};
  work.notes.warn(log);
}

}  // namespace

void note_kernels(const project& work, std::size_t source, const build& made,
                  std::vector<std::vector<format::kernel_symbol>>& kernels) {
  kernels.resize(work.sources.size());
  std::map<std::string, std::size_t> source_of;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    for (const format::kernel_symbol& kernel : kernels[i])
      source_of[format::readable_name(kernel.symbol)] = i;
  }
  for (const part& piece : made.parts) {
    for (const format::kernel_symbol& kernel : piece.symbols.kernels) {
      const auto [known, is_new] = source_of.emplace(format::readable_name(kernel.symbol), source);
      if (is_new) kernels[source].push_back(kernel);
      if (known->second == source) continue;
      fail(errc::ambiguous_name, "Kernel ", in_quotes(known->first), " is defined by both ",
           in_quotes(work.sources[known->second].path.u8string()), " and ",
           in_quotes(work.sources[source].path.u8string()), "; rename one, or make two bundles.");
    }
  }
}

compiled_targets compile_targets(const project& work, const std::vector<build_target>& targets) {
  std::vector<job> jobs;
  for (const build_target& target : targets) {
    for (std::size_t source = 0; source < work.sources.size(); ++source)
      jobs.push_back({&target, source});
  }
  in_parallel("compiling", jobs.size(), work.jobs, [&](std::size_t i) { compile(work, jobs[i]); });

  compiled_targets done;
  done.kernels.resize(work.sources.size());
  std::vector<std::pair<job*, part*>> pieces;
  for (job& task : jobs) {
    note_kernels(work, task.source, task.target->ptx ? task.ptx : task.cubin, done.kernels);
    for (part& piece : task.cubin.parts) pieces.emplace_back(&task, &piece);
  }
  std::stable_sort(pieces.begin(), pieces.end(), [](const auto& a, const auto& b) {
    return a.second->bytes.size() > b.second->bytes.size();
  });
  in_parallel("assembling", pieces.size(), work.jobs,
              [&](std::size_t i) { assemble(work, *pieces[i].first, *pieces[i].second); });

  for (job& task : jobs) {
    if (task.target->cubin) done.builds.push_back(std::move(task.cubin));
    if (task.target->ptx) done.builds.push_back(std::move(task.ptx));
  }
  jobs.clear();
  widen_builds(done.builds, work);
  return done;
}

}  // namespace cudacompat::cli
