#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace simulated {

/// A cubin or PTX, as the simulated driver understands it.
struct code {
  bool is_ptx = false;
  int sm = 0;
  char suffix = 0;
  int isa = 0;      ///< 74 for 7.4.
  int toolkit = 0;  ///< 129 for 12.9.
  int needs_isa = 0;
  int line_that_needs_it = 0;
  std::set<std::string> declared_functions, defined_functions;
  bool is_opaque = false;  ///< An entry of a fatbin, which is taken to have every kernel.
  std::set<std::string> kernels;
  std::map<std::string, std::vector<char>> variables;
  std::set<std::string> managed;
  std::string ptxas_options;  ///< From its fatbin.
  std::string text;           ///< Of PTX.

  std::string target() const;
  /// What a JIT that has refused it would write to its log.
  std::string complaint() const;
};

/// How many bytes an image has, by its own account.
std::size_t size_of(const char* image);

/// Reads an image as the driver does, with no size, and returns the CUresult of loading it.
int accept(const void* image, int driver, int gpu, code& loaded);

}  // namespace simulated
