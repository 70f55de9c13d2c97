#pragma once

#include <map>
#include <optional>

#include "cli/pack/project.hpp"
#include "format/bundle/source_package.hpp"
#include "source/directives.hpp"

namespace cudacompat::cli {

/// An `#include` in one of the user's files: the file, and its place among that file's directives.
using include_site = std::pair<std::filesystem::path, std::size_t>;

/// Gathers a source with what it includes. Each file gets one name without a build path, and every
/// `#include` of it is rewritten to that name, since NVRTC finds headers by name alone.
class include_collector {
 public:
  /// With no toolkit, only the user's files are gathered. In those, only the sites in `followed`
  /// are followed, or all if it is null; in the toolkit's, all are.
  include_collector(const project& work, const source_unit& source, const toolkit* tools,
                    const std::set<include_site>* followed = nullptr);

  /// For an `#include` whose name came from a macro. False if there is no such file.
  bool add_named(const std::string& name);

  /// The path of each of the package's own files; empty for one that only leads to another.
  std::vector<std::filesystem::path> paths;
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
  std::string with_answers(std::string_view condition, const found_file& from) const;

  const project& work_;
  const toolkit* tools_;
  found_file source_;
  const std::set<include_site>* followed_;
  std::vector<std::filesystem::path> toolkit_folders_;
  std::set<std::string> supplied_;
  std::map<std::filesystem::path, std::string> names_;
  std::set<std::string> taken_;
  std::vector<found_file> pending_;
};

/// The source with all the user's files that it may include, whichever way its `#if`s go.
format::source_package users_files(const project& work, const source_unit& source);

/// Gives each instantiation to the source that declares its template.
void assign_instantiations(project& work, const std::vector<std::string>& instantiations);

}  // namespace cudacompat::cli
