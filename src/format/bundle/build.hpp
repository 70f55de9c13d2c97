#pragma once

#include <cudacompat/image.hpp>

#include <string>
#include <vector>

#include "format/bundle/layout.hpp"
#include "format/image/fatbin.hpp"
#include "format/ptx/jit_options.hpp"
#include "format/ptx/split.hpp"

namespace cudacompat::format {

/// A few kernels with all that they reach, on their way into a bundle.
struct part {
  std::string bytes;
  symbol_table symbols;

  /// What it needs, as `image::isa`. PTX has a higher `.version` if it takes rewrites to get here.
  ptx_version isa = {};
  std::string floor_feature = {};  ///< What keeps the ISA from being lower.

  // The rest is for PTX.
  cuda_version verified_by = {};  ///< The oldest toolkit whose ptxas took it.
  jit_options jit = {};
  bool line_info = false;
  bool debug = false;
  bool is_relocatable = false;  ///< It is the PTX of several sources, to be linked at load.
  std::string held_by = {};     ///< What kept it from being smaller. Not stored.
};

/// One source, compiled for one target.
struct build {
  image code;
  std::vector<part> parts;
  std::vector<std::string> definitions = {};  ///< NAME=VALUE, sorted.
  std::string source = {};    ///< The name of its file, with no more of the path than is needed.
  std::string glossary = {};  ///< See names/declarations.hpp.
};

part cubin_part(std::string bytes, symbol_table symbols);

build build_from_cubin(std::string bytes, artefacts toolkits = artefacts::dropped);

build build_from_ptx(std::string_view text, split_options options = {});

/// From a cubin or PTX, whose options for the JIT it keeps.
build build_from_entry(const fatbin_entry& entry, artefacts toolkits = artefacts::dropped);

}  // namespace cudacompat::format
