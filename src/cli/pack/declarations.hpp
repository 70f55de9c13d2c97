#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/pack/preprocess.hpp"

namespace cudacompat::cli {

/// What a source declares outside functions and templates, as far as kernels' names need it.
/// Whatever is not plain is left out, so a name is either given its true meaning or none.
struct declarations {
  struct meaning {
    std::string text;  ///< As the demangler would write it, in normal form.
    file_owner owner;
  };
  struct kernel_template {
    std::string parameters;  ///< See format/names/declarations.hpp.
    file_owner owner;
  };

  /// The glossary that these kernels, given by their readable names, can use.
  std::string glossary_for(const std::vector<std::string>& kernels) const;

  /// Both by qualified name.
  std::map<std::string, meaning> meanings;
  std::map<std::string, kernel_template> templates;
};

declarations read_declarations(const preprocessed_source& source);

}  // namespace cudacompat::cli
