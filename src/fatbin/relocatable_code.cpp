#include "fatbin/relocatable_code.hpp"

#include "common/text.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/jit_options.hpp"
#include "format/ptx/reader.hpp"

namespace cudacompat::load {

part_code relocatable_code(const format::fatbin_entry& entry, const candidate& planned) {
  if (entry.code.kind == code_kind::cubin) return {entry.unpack()};
  part_code code{format::clean_ptx(entry.unpack()), true};
  const format::jit_options jit = format::jit_options_in(entry.ptxas_options());
  code.record.max_registers = static_cast<std::uint16_t>(jit.max_registers);
  code.ptxas_options = jit.others;
  if (format::has_line_info(code.bytes)) code.record.flags |= format::part_record::line_info;
  if (format::is_debug_build(code.bytes)) code.record.flags |= format::part_record::debug;
  if (planned.restamped) code.restamp_to(planned.code.isa);
  return code;
}

}  // namespace cudacompat::load
