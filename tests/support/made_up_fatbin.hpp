#pragma once

#include <cudacompat/driver_table.hpp>

#include "common/spelling.hpp"
#include "format/base/bytes.hpp"
#include "format/image/fatbin.hpp"
#include "support/support.hpp"

namespace test {

/// A test image, made out to be for another SM and from another toolkit. Cubins have ABI 7.
inline std::string relabelled(bool is_ptx, int sm, cc::cuda_version toolkit) {
  if (is_ptx) {
    return cat(".version ", cc::release_of(toolkit).ptx, "\n.target sm_", sm,
               "\n.entry saxpy()\n{\nret;\n}\n");
  }
  std::string cubin = image_bytes("nvrtc11.8.sm_50.cubin");
  cubin[20] = static_cast<char>(toolkit.major * 10 + toolkit.minor);
  cubin[48] = cubin[50] = static_cast<char>(sm);
  return cubin;
}

/// From a list such as "sm_52 sm_90a compute_52", without compression.
inline std::string made_up_fatbin(std::string_view targets, cc::cuda_version toolkit) {
  using header = cc::format::fatbin_entry_header;
  std::string entries;
  for (const std::string_view name : cc::split(targets, " ")) {
    const bool is_ptx = name.starts_with("compute");
    const cc::architecture target = cc::parse_architecture(name);
    const cc::ptx_version isa = cc::release_of(toolkit).ptx;
    std::string payload = relabelled(is_ptx, target.sm, toolkit);
    payload.resize(cc::format::round_up(payload.size() + 1, 8));
    const header entry{is_ptx ? header::ptx : header::cubin,
                       0x101,
                       sizeof(header),
                       payload.size(),
                       0,
                       0,
                       static_cast<std::uint16_t>(isa.minor),
                       static_cast<std::uint16_t>(isa.major),
                       static_cast<std::uint32_t>(target.sm),
                       0,
                       0,
                       target.features == cc::feature_set::exact ? header::exact + 0 : 0,
                       0,
                       0};
    entries += cat(cc::format::bytes_of(entry), payload);
  }
  return cat(std::string_view("\x50\xED\x55\xBA\1\0\x10\0", 8),
             cc::format::bytes_of(std::uint64_t{entries.size()}), entries);
}

}  // namespace test
