#include "cli/pack/headers_read.hpp"

#include <cudacompat/gpu_table.hpp>

#include <algorithm>

#include "common/failure.hpp"
#include "common/refusal.hpp"
#include "common/text.hpp"
#include "source/compiler.hpp"
#include "source/host_types.hpp"
#include "source/standard_headers.hpp"

// Only NVRTC knows which way each #if goes. It is shown the directives alone, which takes little
// time, with a variable before each #include; the variables in its output are the includes reached.
namespace cudacompat::cli {
namespace {

constexpr std::string_view marker_prefix = "cudacompat_reached_";

class include_probe {
 public:
  include_probe(const project& work, const source_unit& source, const toolkit& tools,
                const nvrtc_info& nvrtc, const std::vector<std::string>& host_macros)
      : work_(work),
        tools_(tools),
        nvrtc_(nvrtc),
        host_macros_(host_macros),
        all_(work, source, &tools) {}

  /// An SM that the toolkit no longer builds is feigned, since an older NVRTC may get the source.
  void ask(architecture target, const std::vector<std::string>& definitions) {
    candidate compiler;
    compiler.nvrtc = nvrtc_.path;
    compiler.code = {code_kind::ptx, tools_.builds(target) ? target : tools_.targets().at(0),
                     nvrtc_.version};
    for (;;) {
      format::source_package directives = skeleton();
      if (compiler.code.target != target) {
        directives.files.push_back(
            {"cudacompat/target.h",
             cat("#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ ", target.sm * 10, '\n')});
        directives.pre_includes.insert(directives.pre_includes.begin(),
                                       directives.files.back().name);
      }
      try {
        return note_markers(load::compile_source(directives, {definitions}, compiler));
      } catch (const load::refusal& refused) {
        std::string_view name = text_after(refused.detail, "open source file \"");
        name = name.substr(0, name.find('"'));
        // The check of the whole source meets any other error too, and reports it.
        if (name.empty() || !all_.add_named(std::string(name))) return;
        named_by_macros.emplace_back(name);
      }
    }
  }

  /// Whether any directive in the user's files is such.
  template <class Predicate>
  bool has_directive(const Predicate& is_such) const {
    const std::vector<source_file>& files = all_.package.files;
    return std::ranges::any_of(files, [&](const source_file& file) {
      const std::vector<load::directive> found = load::directives_in(file.text);
      return std::ranges::any_of(found, is_such);
    });
  }
  bool has_reached_all() const { return reached.size() == sites_.size(); }

  std::set<include_site> reached;
  std::vector<std::string> named_by_macros;

 private:
  format::source_package skeleton() {
    format::source_package bare = all_.package;
    bare.options = load::keep_for_source(work_.options);
    bare.definitions = work_.options.definitions;
    bare.host_macros = load::macros_named_by(bare, host_macros_);
    std::set<std::string> gathered;
    for (const auto* list : {&bare.files, &bare.toolkit_headers}) {
      for (const source_file& file : *list) gathered.insert(file.name);
    }
    for (const source_file& each : load::standard_headers()) gathered.insert(each.name);
    sites_.clear();
    for (std::size_t i = 0; i < bare.files.size(); ++i)
      bare.files[i].text = directives_of(bare.files[i].text, all_.paths[i], gathered);
    for (source_file& header : bare.toolkit_headers)
      header.text = directives_of(header.text, {}, gathered);
    bare.files.front().text += "__global__ void cudacompat_probe() {}\n";
    return bare;
  }

  /// Without those that would stop the compile. With a path, its includes get markers.
  std::string directives_of(std::string_view text, const std::filesystem::path& path,
                            const std::set<std::string>& gathered) {
    std::string kept = "\n";
    std::size_t place = 0;
    for (const load::directive& each : load::directives_in(text)) {
      const include_site site{path, place++};
      const bool is_missing =
          !each.included.empty() && !gathered.contains(std::string(each.header()));
      if (is_missing || each.keyword == "error" ||
          (each.keyword == "pragma" && !each.text.contains("once") &&
           !each.text.contains("_macro")))
        continue;
      if (!each.included.empty() && !path.empty()) {
        const std::string marker = cat(marker_prefix, sites_.size());
        kept += cat("#ifndef has_", marker, "\n#define has_", marker, "\n__device__ int ", marker,
                    ";\n#endif\n");
        sites_.push_back(site);
      }
      kept.append(each.text) += '\n';
    }
    return kept;
  }

  void note_markers(const format::build& made) {
    for (const format::part& piece : made.parts) {
      for (const format::variable_symbol& variable : piece.symbols.variables) {
        std::string_view number = variable.name;
        if (take_prefix(number, marker_prefix))
          reached.insert(sites_.at(static_cast<std::size_t>(take_number(number))));
      }
    }
  }

  const project& work_;
  const toolkit& tools_;
  const nvrtc_info& nvrtc_;
  const std::vector<std::string>& host_macros_;
  include_collector all_;
  std::vector<include_site> sites_;
};

std::vector<architecture> every_target(const toolkit& tools) {
  std::vector<architecture> targets;
  for (const gpu_model& model : gpu_table) {
    targets.push_back({model.sm});
    for (const feature_set features : {feature_set::family, feature_set::exact}) {
      if (tools.builds({model.sm, features})) targets.push_back({model.sm, features});
    }
  }
  return targets;
}

}  // namespace

format::source_package package_for_nvrtc(const project& work, const source_unit& source,
                                         const toolkit& tools, const nvrtc_info& nvrtc,
                                         const std::vector<std::string>& host_macros) {
  include_probe probe(work, source, tools, nvrtc, host_macros);
  std::vector<std::vector<std::string>> definition_sets = {{}};
  for (const std::string& each : work.run_time_definitions) definition_sets.push_back({each});
  if (work.run_time_definitions.size() > 1) definition_sets.push_back(work.run_time_definitions);
  const std::vector<architecture> targets =
      probe.has_directive([](const load::directive& each) { return each.text.contains("_ARCH"); })
          ? every_target(tools)
          : std::vector{tools.targets().at(0)};
  const bool has_computed_include = probe.has_directive([](const load::directive& each) {
    return each.keyword == "include" && each.included.empty();
  });
  bool is_done =
      work.options.pre_includes.empty() &&
      !probe.has_directive([](const load::directive& each) { return each.keyword == "include"; });
  for (const architecture target : targets) {
    for (const std::vector<std::string>& definitions : definition_sets) {
      if (is_done) break;
      probe.ask(target, definitions);
      is_done = probe.has_reached_all() && !has_computed_include;
    }
  }

  include_collector files(work, source, &tools, &probe.reached);
  for (const std::string& name : probe.named_by_macros) files.add_named(name);
  format::source_package package = std::move(files.package);
  package.options = load::keep_for_source(work.options);
  package.definitions = work.options.definitions;
  package.instantiations = source.instantiations;
  package.host_macros = load::macros_named_by(package, host_macros);
  return package;
}

}  // namespace cudacompat::cli
