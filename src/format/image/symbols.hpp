#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cudacompat::format {

struct kernel_symbol {
  std::string symbol;
  std::string parameters = {};            ///< See parameters.hpp.
  std::vector<std::string> aliases = {};  ///< How the author spelt it when instantiating it.
};

enum class memory_space : std::uint32_t { constant, device };

struct variable_symbol {
  std::string symbol;
  memory_space space;
  std::uint64_t size;
};

/// What a cubin or a piece of PTX offers to the host.
struct symbol_table {
  std::vector<kernel_symbol> kernels;
  std::vector<variable_symbol> variables;
};

/// Data that is declared like a user's variable, but that the compiler made and nothing writes.
bool is_compiler_data(std::string_view symbol, std::uint64_t size);

/// A kernel that including CUB adds to every source.
bool is_toolkit_artefact(std::string_view kernel);

}  // namespace cudacompat::format
