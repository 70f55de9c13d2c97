#include "system/output_file.hpp"

#include <fstream>

#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "system/file.hpp"

namespace cudacompat::system {

// A new file would get its folder's access list, and lose its hard links and other streams.
void write_output(const std::filesystem::path& named, std::string_view bytes,
                  const std::filesystem::path& /*model*/) {
  if (!is_present(named)) return replace_file(named, bytes);
  std::fstream out(named, std::ios::in | std::ios::out | std::ios::binary);
  out.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  out.close();
  if (!out) fail(errc::io_error, "Cannot write ", in_quotes(utf8(named)), ".");
  if (std::filesystem::is_regular_file(named)) std::filesystem::resize_file(named, bytes.size());
}

}  // namespace cudacompat::system
