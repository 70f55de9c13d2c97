#include "cli/pack/compile.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/pack/nvcc.hpp"
#include "cli/pack/widening.hpp"
#include "common/failure.hpp"
#include "format/names.hpp"
#include "load/workers.hpp"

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

void compile(const project& work, job& task) {
  const source_unit& source = work.sources[task.source];
  const compiled_source made =
      compile_to_ptx(work, source, *task.target->tools, task.target->target);
  task.ptx = format::build_from_ptx(made.ptx);
  task.ptx.code.toolkit = task.target->tools->version;
  task.ptx.definitions = work.definitions;
  for (part& piece : task.ptx.parts) {
    piece.max_registers = work.max_registers;
    for (format::kernel_symbol& kernel : piece.symbols.kernels) {
      const auto [first, last] = made.instantiations.equal_range(kernel.symbol);
      for (auto each = first; each != last; ++each) kernel.aliases.push_back(each->second);
    }
    if (!piece.held_by.empty()) {
      work.notes.warn(cat("cudacompat: note: in ", source.path.filename().u8string(), ", ",
                          count_of(piece.symbols.kernels.size(), "kernel"),
                          " load together because of ", piece.held_by, "."));
    }
  }
  const architecture target = task.target->target;
  task.cubin = {
      {code_kind::cubin, target, task.ptx.code.toolkit, {}, target.sm}, {}, work.definitions};
  if (task.target->cubin) task.cubin.parts.resize(task.ptx.parts.size());
}

/// The symbols stay those of the PTX, which also tell floats from integers.
void assemble(const project& work, job& task, std::size_t index) {
  const part& piece = task.ptx.parts[index];
  std::string log;
  task.cubin.parts[index] = {
      about(in_quotes(work.sources[task.source].path.u8string()),
            [&] { return task.target->tools->assemble(piece.bytes, task.target->target, log); }),
      piece.symbols};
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
  const auto in_parallel = [&](const char* label, std::size_t count, const auto& step) {
    progress_line progress(label, count);
    load::parallel_for(
        count,
        [&](std::size_t i) {
          step(i);
          progress.step();
        },
        work.jobs);
  };
  in_parallel("compiling", jobs.size(), [&](std::size_t i) { compile(work, jobs[i]); });

  compiled_targets done;
  done.kernels.resize(work.sources.size());
  std::vector<std::pair<job*, std::size_t>> pieces;
  for (job& task : jobs) {
    note_kernels(work, task.source, task.ptx, done.kernels);
    for (std::size_t i = 0; i < task.cubin.parts.size(); ++i) pieces.emplace_back(&task, i);
  }
  std::stable_sort(pieces.begin(), pieces.end(), [](const auto& a, const auto& b) {
    return a.first->ptx.parts[a.second].bytes.size() > b.first->ptx.parts[b.second].bytes.size();
  });
  in_parallel("assembling", pieces.size(),
              [&](std::size_t i) { assemble(work, *pieces[i].first, pieces[i].second); });

  for (job& task : jobs) {
    if (task.target->cubin) done.builds.push_back(std::move(task.cubin));
    if (task.target->ptx) done.builds.push_back(std::move(task.ptx));
  }
  jobs.clear();
  widen_builds(done.builds, work);
  return done;
}

}  // namespace cudacompat::cli
