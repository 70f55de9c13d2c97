#pragma once

#include <map>

#include "cli/pack/project.hpp"
#include "format/bundle/source_package.hpp"

namespace cudacompat::cli {

/// Gathers a source with all that it may include, whichever way its `#if`s go: the GPU and the
/// definitions are not known until run time. Each file gets one name without a build path, and
/// every `#include` of it is rewritten to that name, since NVRTC finds headers by name alone.
class include_collector {
 public:
  /// With no toolkit, only the user's files are gathered.
  include_collector(const project& work, const source_unit& source, const toolkit* tools);

  /// For an `#include` whose name came from a macro. False if there is no such file.
  bool add_named(const std::string& name);

  format::source_package package;

 private:
  struct found_file {
    std::filesystem::path path;
    bool is_toolkits;
  };

  std::optional<found_file> resolve(std::string_view name, const found_file* from,
                                    bool is_quoted) const;
  std::string name_for(const found_file& file);
  void read_pending();
  std::string rewritten(std::string_view line, const found_file& from);

  const project& work_;
  found_file source_;
  std::vector<std::filesystem::path> toolkit_folders_;
  std::set<std::string> supplied_;
  std::map<std::filesystem::path, std::string> names_;
  std::set<std::string> taken_;
  std::vector<found_file> pending_;
};

/// Gives each instantiation to the source that declares its template.
void assign_instantiations(project& work, const std::vector<std::string>& instantiations);

}  // namespace cudacompat::cli
