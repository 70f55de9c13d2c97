#include "format/bundle/build.hpp"

#include "common/text.hpp"
#include "format/image/cubin.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::format {

part cubin_part(std::string bytes, symbol_table symbols) {
  driver_need need = read_cubin_need(bytes);
  return {std::move(bytes), std::move(symbols), need.isa, std::move(need.feature)};
}

build build_from_cubin(std::string bytes, artefacts toolkits) {
  build made{describe_cubin(bytes), {}};
  symbol_table symbols = read_cubin_symbols(bytes, toolkits);
  made.parts.push_back(cubin_part(std::move(bytes), std::move(symbols)));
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

build build_from_entry(const fatbin_entry& entry, artefacts toolkits) {
  if (entry.code.kind == code_kind::cubin) return build_from_cubin(entry.unpack(), toolkits);
  split_options options;
  options.toolkits = toolkits;
  build made = build_from_ptx(entry.unpack(), options);
  const jit_options jit = jit_options_in(entry.ptxas_options());
  for (part& piece : made.parts) piece.jit = jit;
  return made;
}

}  // namespace cudacompat::format
