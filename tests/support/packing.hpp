#pragma once

#include "support/program.hpp"
#include "system/file.hpp"

namespace test {

inline constexpr const char* one_kernel = "__global__ void k(int* p) { *p = 1; }\n";

inline constexpr const char* program_with_kernel =
    "__global__ void k(int* p) { *p = 1; }\nint main() { k<<<1, 1>>>(nullptr); }\n";

/// The program wraps its lines.
inline std::string unwrapped(std::string_view text) {
  return cc::join(cc::split(text, " \r\n"), " ");
}

/// A folder in which to run `pack` and nvcc.
struct packing : sandbox {
  program_run pack(int status, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"pack", "--name", "b", "-o", bundle});
    return cudacompat_exits(status, arguments);
  }

  /// The bytes of each cubin and PTX.
  std::vector<std::string> extract() const {
    const fs::path folder = utf8_path(*this / "extracted");
    fs::remove_all(folder);
    cudacompat_exits(0, {"inspect", bundle, "--extract", utf8(folder)});
    std::vector<std::string> images;
    for (const fs::path& file : cc::system::list_folder(folder))
      images.push_back(cc::system::read_file(file));
    REQUIRE_FALSE(images.empty());
    return images;
  }

  /// Builds `source` into the file `name`.
  std::string nvcc(const char* name, std::string_view source, std::vector<std::string> options,
                   const std::string& compiler = toolkit_program("nvcc")) const {
    options.insert(options.end(), {write(cat(name, ".cu"), source), "-w", "-o", *this / name});
    expect(0, compiler, options);
    return *this / name;
  }

  const std::string bundle = *this / "out.ccb";
};

}  // namespace test
