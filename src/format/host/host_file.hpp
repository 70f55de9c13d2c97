#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/image/fatbin.hpp"

namespace cudacompat::format {

/// Where code lies, which tells who hands it to the driver.
enum class code_place : unsigned char {
  section,  ///< In one of nvcc's, from which the runtime registers it.
  file,     ///< In a file of its own.
  data,     ///< Among the data of a program, which loads it by itself.
};

/// The images among which the driver picks one: a fatbin's, or a bare cubin or PTX alone.
struct code_group {
  std::string_view member;      ///< The object that holds it, in an archive.
  fatbin images;                ///< For a bare image, `bytes` and the entry's `header` are empty.
  bool is_relocatable = false;  ///< In the section for the inputs of the device linker.
  code_place place = code_place::section;
};

/// Of all of `bytes`, which are the cubin or PTX that `code` describes.
code_group bare_image(const image& code, std::string_view bytes, code_place place);

/// The GPU code in a file, and what the file asks of the machine. All views point into the file.
struct file_contents {
  std::vector<code_group> groups;
  bool is_linked = false;                   ///< A program or a shared library.
  std::string_view soname;                  ///< By which others ask for it, if it says so.
  std::vector<std::string_view> libraries;  ///< That it needs in order to start.
  /// This and `exports` have only the symbols that could be CUDA's.
  std::vector<std::string_view> imports;
  std::vector<std::string_view> exports;
  std::vector<std::string_view> data;  ///< Where strings, bundles and further code may be.
  std::size_t device_links = 0;        ///< How many of its fatbins a device link has made.

  bool has_in_data(std::string_view text) const;
};

/// Whether it is spelt as a function of the runtime is: "cudaMalloc", "__cudaRegisterVar".
bool is_named_like_runtime_call(std::string_view symbol);

/// No other ELF file can hold code for a current driver.
bool is_64_bit_elf(std::string_view bytes);

/// Whether `read_contents` knows this kind of file.
bool is_known_file(std::string_view bytes);

enum class depth { code_only, with_imports };

/// An ELF or PE program, library or object; an archive; a fatbin, cubin, PTX or bundle.
/// Nothing is decompressed, and its data is not searched.
file_contents read_contents(std::string_view bytes, depth wanted = depth::with_imports);

}  // namespace cudacompat::format
