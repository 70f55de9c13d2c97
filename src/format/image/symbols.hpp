#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

/// What it means that two sources have a kernel of one name.
enum class linkage : std::uint32_t {
  external,  ///< They cannot: both are builds of one source.
  instance,  ///< It is one kernel: an instance of a template, which names no variable.
  internal,  ///< They are two: it is `static`, anonymous, or an instance with its own variables.
};

struct kernel_symbol {
  std::string symbol;
  std::string parameters = {};            ///< See parameters.hpp.
  std::vector<std::string> aliases = {};  ///< How the author spelt it when instantiating it.
  format::linkage linkage = linkage::external;
  std::string template_parameters = {};  ///< See names/declarations.hpp.
  bool names_no_source = false;  ///< In the bundle that it was read from, as when several share it.
  std::string source = {};       ///< Its file, if its build was linked from several.
};

enum class memory_space : std::uint32_t { constant, device, managed, literal };

struct variable_symbol {
  std::string symbol;
  /// The same in every build: the readable name in normal form, or a digest of a literal's text.
  std::string name;
  memory_space space;
  std::uint64_t size;
  bool is_imported = false;  ///< Another part defines it, and this one has a slot for its address.
};

/// Whether code hands out addresses that mean something only in its own module of the driver:
/// function pointers, offsets into the constant bank, or variables declared inside functions.
enum class local_addresses : unsigned char { unknown, none, some };

/// What a cubin or a piece of PTX offers to the host, and what it needs.
struct symbol_table {
  std::vector<kernel_symbol> kernels;
  std::vector<variable_symbol> variables;  ///< The imported ones are in the order of their slots.
  format::local_addresses local_addresses = local_addresses::unknown;
};

linkage linkage_of(std::string_view kernel, bool is_visible, bool names_variables);

bool is_string_literal(std::string_view symbol);
/// A read-only table of the math library or of a local array's initialiser. No program can take
/// its address.
bool is_compiler_table(std::string_view symbol);
/// Those two, and the empty function objects that cuda::std and Thrust add to every source.
bool is_compiler_data(std::string_view symbol, std::uint64_t size);

/// A kernel that including CUB adds to every source.
bool is_toolkit_artefact(std::string_view kernel);

/// Nobody selects such a kernel by name, but CUB asks the runtime about it to learn its target.
enum class artefacts : unsigned char { dropped, kept };

inline bool is_offered(std::string_view kernel, artefacts toolkits) {
  return toolkits == artefacts::kept || !is_toolkit_artefact(kernel);
}

}  // namespace cudacompat::format
