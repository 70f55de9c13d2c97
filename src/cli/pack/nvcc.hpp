#pragma once

#include <map>

#include "cli/pack/declarations.hpp"
#include "cli/pack/project.hpp"

namespace cudacompat::cli {

struct compiled_source {
  std::string ptx;
  std::string lto;  ///< A fatbin of LTO-IR, if that was wanted.
  declarations declared;
  std::multimap<std::string, std::string>
      instantiations;  ///< From symbol to the author's spelling.
};

/// The PTX does not depend on where the project or the toolkit is.
compiled_source compile_to_ptx(const project& work, const source_unit& source, const toolkit& tools,
                               architecture target, bool wants_lto);

}  // namespace cudacompat::cli
