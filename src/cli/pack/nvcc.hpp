#pragma once

#include <map>

#include "cli/pack/declarations.hpp"
#include "cli/pack/project.hpp"

namespace cudacompat::cli {

struct compiled_source {
  std::string ptx;
  declarations declared;
  std::multimap<std::string, std::string>
      instantiations;  ///< From symbol to the author's spelling.
};

/// The PTX does not depend on where the project or the toolkit is.
compiled_source compile_to_ptx(const project& work, const source_unit& source, const toolkit& tools,
                               architecture target);

}  // namespace cudacompat::cli
