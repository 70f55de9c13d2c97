#pragma once

#include <string>
#include <vector>

namespace test {

/// A source whose kernels share things in random ways, with a run of them to compare.
///
/// Each kernel is `void(unsigned* out, unsigned long long* mail, unsigned argument)`, for one
/// thread. `mail` starts as zeros and carries addresses from kernel to kernel; no address reaches
/// `out`.
struct generated_module {
  explicit generated_module(unsigned seed);

  static constexpr std::size_t mail_slots = 32;

  struct step {
    enum { launch, write, read } action;
    std::string name;  ///< Of a kernel, or of a variable of four `unsigned`s.
    unsigned argument;
  };

  /// `late<3>` and `late<4>` are templates that only -DINSTANTIATE builds ahead.
  std::string source;
  std::vector<step> steps;
};

}  // namespace test
