#pragma once

#include <cudacompat/image.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

/// One statement at the top level of a PTX module.
struct ptx_statement {
  enum kind_type : unsigned char {
    header,     ///< .version, .target, .address_size, or a module-wide .pragma.
    line_info,  ///< .file, or a debug section.
    kernel,
    function,
    constant,
    variable,  ///< In global memory, or a texture or surface reference.
    shared,
    unknown,
  };

  kind_type kind = unknown;
  std::string_view text;  ///< Points into the module, as `name` does.
  std::string_view name = {};
  bool defines = true;     ///< False for a prototype, or for what is declared `.extern`.
  std::uint64_t size = 0;  ///< Of a variable.
  bool is_visible = false;
  bool is_managed = false;
  bool is_opaque = false;  ///< A texture, sampler or surface reference, which has no address.

  bool is_code() const { return kind == kernel || kind == function; }
  bool is_data() const { return kind == constant || kind == variable; }
};

bool is_ptx(std::string_view bytes);

/// Plain ASCII with Unix line ends, which every JIT reads; cut at the first zero byte.
std::string clean_ptx(std::string_view bytes);

/// The ISA and the target, and the toolkit if the opening comment names it.
image describe_ptx(std::string_view text);

std::vector<ptx_statement> read_ptx_statements(std::string_view text);

/// Of a kernel, encoded as image/parameters.hpp says.
std::string read_ptx_parameters(std::string_view kernel);

/// The symbols of its kernels.
std::vector<std::string_view> read_ptx_kernels(std::string_view text);

}  // namespace cudacompat::format
