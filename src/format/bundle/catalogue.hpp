#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "format/bundle/build.hpp"
#include "format/names/normal_form.hpp"

namespace cudacompat::format {

/// Sorts builds into sources, kernels and variants. It points into the builds.
struct catalogue {
  explicit catalogue(const std::vector<build>& builds);
  /// Of one build, in which each kernel goes by its symbol alone.
  explicit catalogue(const build& only);

  bool has_readable_names = true;

  struct kernel {
    std::string name;
    format::linkage linkage;
    std::string source;  ///< Empty if several sources share the kernel.
    std::string_view template_parameters = {};
    std::string_view glossary = {};
    std::set<std::string> symbols = {};
    std::set<std::string> aliases = {};
    std::vector<lookup_key> keys = {};  ///< The ways to write its name, but for its symbols.
  };

  struct placed_part {
    const part* piece;
    std::uint32_t unit;
    std::vector<std::uint32_t> kernels;  ///< One for each kernel of the piece.
  };

  struct variant {
    image code;
    std::vector<std::string> definitions;
    std::vector<placed_part> parts = {};
    std::set<std::uint32_t> units = {};
    std::set<std::uint32_t> kernels = {};
  };

  std::vector<std::string> sources;  ///< The name of each unit. No two are equal.
  std::vector<kernel> kernels;
  std::vector<variant> variants;
};

}  // namespace cudacompat::format
