#pragma once

#include <set>

#include "format/bundle/part_unpacker.hpp"
#include "format/ptx/edit.hpp"
#include "format/ptx/reader.hpp"
#include "matrix/components.hpp"

namespace test {

inline const old_driver& driver_470 = old_drivers[0];
inline const old_driver& driver_535 = old_drivers[1];

inline std::string source_of(const char* name) { return utf8(source_path(cat("matrix/", name))); }

/// Has the real JIT compile each part that the bundle promises it, as the loader would give it.
/// Returns the kernels that are not promised.
inline std::string kernels_left_out(const packing& work, const old_driver& driver, int sm) {
  const std::string bytes = work.read("out.ccb");
  const cc::format::bundle_reader reader(bytes);
  const cc::bundle code = must(cc::bundle::open(work.bundle));
  std::set<std::uint32_t> compiled;
  std::set<std::string> left_out;
  for (std::uint32_t kernel = 0; kernel < reader.kernel_count(); ++kernel) {
    const std::string name(reader.text(reader.kernel(kernel).name));
    const std::string_view source = reader.text(reader.details_of_kernel(kernel).source);
    const cc::report planned =
        must(cc::plan(code, source.empty() ? name : cat(source, ':', name), {driver.cuda, {sm}}));
    if (!planned.error.empty()) {
      left_out.insert(name);
      continue;
    }
    const std::uint32_t index =
        reader.entry(static_cast<std::uint32_t>(planned.candidates.front().variant), kernel).part;
    if (!compiled.insert(index).second) continue;
    const cc::format::part_record part = reader.part(index);
    const std::string options = cat(reader.text(reader.details_of_part(index).ptxas_options),
                                    (part.flags & part.relocatable) != 0 ? " --compile-only" : "");
    const std::string sources = cc::format::unpack_part(reader, index);
    for (const std::string_view ptx : cc::split(sources, cc::format::between_linked_sources)) {
      const bool is_too_new = cc::format::describe_ptx(ptx).isa > driver.isa();
      const program_run jit = driver.compile(
          {sm}, work.write("part.ptx", is_too_new ? cc::format::lower(ptx, driver.isa()) : ptx),
          options);
      CHECK_MESSAGE(jit.status == 0,
                    cat("a false promise for ", name, " on CUDA ", driver.cuda, ": ", jit.output));
    }
  }
  MESSAGE(cat(reader.kernel_count() - left_out.size(), " of ", reader.kernel_count(),
              " kernels reach CUDA ", driver.cuda, " on sm_", sm));
  return cc::join(left_out, " ");
}

}  // namespace test
