#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "format/image/fatbin.hpp"

namespace cudacompat::format {

/// The images among which the driver picks one: a fatbin's, or a bare cubin or PTX alone.
struct code_group {
  std::string_view member;      ///< The object that holds it, in an archive.
  fatbin images;                ///< For a bare image, `bytes` and the entry's `header` are empty.
  bool is_relocatable = false;  ///< Input for the device linker, which the driver never loads.
};

/// The GPU code in a file, and what the file asks of the machine. All views point into the file.
struct file_contents {
  std::vector<code_group> groups;
  std::vector<std::string_view> libraries;       ///< That it needs in order to start.
  std::vector<std::string_view> imports;         ///< Undefined symbols that start with "cu".
  std::vector<std::string_view> read_only_data;  ///< Where bundles may be.
  std::size_t device_links = 0;  ///< How many of its fatbins a device link has made.
};

/// Whether `read_contents` knows this kind of file.
bool is_known_file(std::string_view bytes);

enum class depth { code_only, with_imports };

/// An ELF or PE program, library or object; an archive; a fatbin, cubin, PTX or bundle.
/// Nothing is decompressed.
file_contents read_contents(std::string_view bytes, depth wanted = depth::with_imports);

/// The readable names of the kernels in an unpacked cubin or PTX.
std::vector<std::string> kernel_names(code_kind kind, std::string_view bytes);

/// Whether an unpacked cubin or PTX defines a variable that the host could ask for.
bool has_variables(code_kind kind, std::string_view bytes);

/// The bundle that the file is, or those that it embeds.
std::vector<std::string_view> bundles_in(const file_contents& file);

}  // namespace cudacompat::format
