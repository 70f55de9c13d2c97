#include "cli/pack/compile.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/in_parallel.hpp"
#include "cli/pack/linking.hpp"
#include "cli/pack/nvcc.hpp"
#include "cli/pack/widening.hpp"
#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "format/names/names.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/needs.hpp"

namespace cudacompat::cli {
namespace {

using format::build;
using format::part;

struct job {
  const build_target* target;
  std::size_t source;
  build ptx = {};
  build cubin = {};
  std::set<std::string> templates = {};
  std::string lto = {};
};

/// "ns::k" for "ns::k<3>(int*)"; empty if it is no instance of a template.
std::string_view template_of(std::string_view kernel) {
  const std::string_view name = format::without_parameters(kernel);
  return name.ends_with(">") ? format::without_arguments(name) : "";
}

build split_into_parts(const project& work, const job& task, const compiled_source& made,
                       format::grain size) {
  build pieces = format::build_from_ptx(made.ptx, {{}, size, work.sources.size()});
  pieces.code.toolkit = task.target->tools->version;
  pieces.definitions = work.options.definitions;
  pieces.source = work.sources[task.source].name;
  const std::vector<std::string>& for_ptxas = task.target->tools->ptxas_options;
  const format::jit_options jit =
      format::jit_options_in(std::vector<std::string_view>(for_ptxas.begin(), for_ptxas.end()));
  std::vector<std::string> names;
  for (part& piece : pieces.parts) {
    piece.jit = jit;
    for (format::kernel_symbol& kernel : piece.symbols.kernels) {
      const auto [first, last] = made.instantiations.equal_range(kernel.symbol);
      for (auto each = first; each != last; ++each) kernel.aliases.push_back(each->second);
      names.push_back(format::readable_name(kernel.symbol));
      const auto declared = made.declared.templates.find(std::string(template_of(names.back())));
      if (declared != made.declared.templates.end())
        kernel.template_parameters = declared->second.parameters;
    }
    if (!piece.held_by.empty() && size != format::grain::whole) {
      work.notes.warn(cat("cudacompat: note: in ", pieces.source, ", ",
                          count_of(piece.symbols.kernels.size(), "kernel"),
                          " load together because of ", piece.held_by, "."));
    }
  }
  pieces.glossary = made.declared.glossary_for(names);
  return pieces;
}

/// A kernel that needs more than the first driver of its toolkit's major must not take others with
/// it. Only in CUDA 12 can it.
format::grain grain_of_cubins(std::string_view ptx, const toolkit& tools) {
  const bool is_demanding =
      tools.version.major == 12 &&
      !format::needs_beyond_version(format::with_isa(ptx, release_of({12, 0}).ptx)).empty();
  return is_demanding ? format::grain::kernel : format::grain::for_cubins;
}

/// Until they are assembled, the parts of the cubin hold their PTX.
void compile(const project& work, job& task) {
  const build_target& wanted = *task.target;
  const load::device_linking linking = work.options.linking;
  compiled_source made =
      compile_to_ptx(work, work.sources[task.source], *wanted.tools, wanted.target,
                     wanted.cubin && linking == load::device_linking::optimising);
  for (const auto& [name, declared] : made.declared.templates) {
    if (declared.owner == file_owner::user) task.templates.insert(name);
  }
  if (linking != load::device_linking::none) {
    task.ptx = split_into_parts(work, task, made, format::grain::whole);
    task.lto = std::move(made.lto);
    if (task.lto.empty()) task.cubin = task.ptx;
    return;
  }
  if (wanted.ptx) task.ptx = split_into_parts(work, task, made, format::grain::for_jit);
  if (wanted.cubin)
    task.cubin = split_into_parts(work, task, made, grain_of_cubins(made.ptx, *wanted.tools));
  check_is_linked(task.ptx, work.toolkits);
  task.cubin.code = {code_kind::cubin, wanted.target, wanted.tools->version, {}, wanted.target.sm};
}

/// The symbols stay those of the PTX, which also tell floats from integers.
void assemble(const project& work, const job& task, part& piece) {
  std::string log;
  std::string cubin = with_subject(in_quotes(utf8(work.sources[task.source].path)), [&] {
    return task.target->tools->assemble(piece.bytes, task.target->target, log);
  });
  piece = format::cubin_part(std::move(cubin), std::move(piece.symbols));
  work.notes.warn(log);
}

/// `jobs` has the sources of one target after those of another.
std::vector<build> link_targets(const project& work, std::vector<job>& jobs) {
  const std::size_t count = work.sources.size();
  std::vector<std::vector<build>> linked(jobs.size() / count);
  in_parallel("linking", linked.size(), work.jobs, [&](std::size_t target) {
    std::vector<relocatable_source> sources;
    for (std::size_t i = target * count; i < (target + 1) * count; ++i) {
      job& task = jobs[i];
      sources.push_back({std::move(task.ptx),
                         std::move(task.lto.empty() ? task.cubin.parts.front().bytes : task.lto)});
    }
    linked[target] = link_sources(work, *jobs[target * count].target, sources);
  });
  std::vector<build> builds;
  for (std::vector<build>& each : linked)
    std::move(each.begin(), each.end(), std::back_inserter(builds));
  return builds;
}

}  // namespace

void note_kernels(const project& work, std::size_t source, const build& made,
                  std::vector<source_contents>& sources) {
  std::set<std::string> own;
  std::map<std::string_view, std::size_t> defined_by;
  for (const format::kernel_symbol& kernel : sources[source].kernels)
    own.insert(format::readable_name(kernel.symbol));
  for (std::size_t other = 0; other < sources.size(); ++other) {
    for (const format::kernel_symbol& kernel : sources[other].kernels) {
      if (other != source && kernel.linkage == format::linkage::external)
        defined_by[kernel.symbol] = other;
    }
  }
  for (const part& piece : made.parts) {
    for (const format::kernel_symbol& kernel : piece.symbols.kernels) {
      const auto [name, is_new] = own.insert(format::readable_name(kernel.symbol));
      if (is_new) sources[source].kernels.push_back(kernel);
      const auto other = defined_by.find(kernel.symbol);
      if (other == defined_by.end() || kernel.linkage != format::linkage::external) continue;
      fail(errc::ambiguous_name, "Kernel ", in_quotes(*name), " is defined by both ",
           in_quotes(utf8(work.sources[other->second].path)), " and ",
           in_quotes(utf8(work.sources[source].path)),
           "; rename one, make it static, or make two bundles.");
    }
  }
  if (sources[source].glossary.empty()) sources[source].glossary = made.glossary;
}

void note_unbuilt_templates(const project& work, const compiled_targets& built,
                            bool embeds_source) {
  std::set<std::string> unbuilt;
  for (const source_contents& each : built.sources)
    unbuilt.insert(each.templates.begin(), each.templates.end());
  for (const source_contents& each : built.sources) {
    for (const format::kernel_symbol& kernel : each.kernels)
      unbuilt.erase(std::string(template_of(format::readable_name(kernel.symbol))));
  }
  if (unbuilt.empty()) return;
  work.notes.warn(
      cat("cudacompat: note: nothing instantiates the kernel template",
          unbuilt.size() > 1 ? "s " : " ", join(unbuilt, ", "), ", so ",
          embeds_source ? "only NVRTC can supply such a kernel" : "no such kernel is built",
          "; list what you need under INSTANTIATE (--instantiate)."));
}

compiled_targets compile_targets(const project& work, const std::vector<build_target>& targets) {
  std::vector<job> jobs;
  for (const build_target& target : targets) {
    for (std::size_t source = 0; source < work.sources.size(); ++source)
      jobs.push_back({&target, source});
  }
  in_parallel("compiling", jobs.size(), work.jobs, [&](std::size_t i) { compile(work, jobs[i]); });

  compiled_targets done;
  done.sources.resize(work.sources.size());
  std::vector<std::pair<job*, part*>> pieces;
  for (job& task : jobs) {
    note_kernels(work, task.source, task.ptx.parts.empty() ? task.cubin : task.ptx, done.sources);
    done.sources[task.source].templates.merge(task.templates);
    for (part& piece : task.cubin.parts) pieces.emplace_back(&task, &piece);
  }
  std::ranges::stable_sort(pieces, [](const auto& a, const auto& b) {
    return a.second->bytes.size() > b.second->bytes.size();
  });
  in_parallel("assembling", pieces.size(), work.jobs,
              [&](std::size_t i) { assemble(work, *pieces[i].first, *pieces[i].second); });

  if (work.options.linking != load::device_linking::none && !jobs.empty()) {
    done.builds = link_targets(work, jobs);
  } else {
    for (job& task : jobs) {
      if (task.target->cubin) done.builds.push_back(std::move(task.cubin));
      if (task.target->ptx) done.builds.push_back(std::move(task.ptx));
    }
  }
  jobs.clear();
  widen_builds(done.builds, work);
  return done;
}

}  // namespace cudacompat::cli
