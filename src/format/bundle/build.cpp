#include "format/bundle/build.hpp"

#include "format/image/cubin.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::format {

build build_from_cubin(std::string bytes) {
  build made{describe_cubin(bytes), {}};
  symbol_table symbols = read_cubin_symbols(bytes);
  made.parts.push_back({std::move(bytes), std::move(symbols)});
  return made;
}

build build_from_ptx(std::string_view text, split_options options) {
  const std::string clean = clean_ptx(text);
  build made{describe_ptx(clean), {}};
  for (ptx_piece& piece : split_ptx(clean, options)) {
    part& added = made.parts.emplace_back(part{std::move(piece.text), std::move(piece.symbols)});
    added.isa = made.code.isa;
    added.line_info = has_line_info(added.bytes);
    added.debug = is_debug_build(added.bytes);
    added.held_by = std::move(piece.held_by);
  }
  return made;
}

}  // namespace cudacompat::format
