#pragma once

#include <filesystem>
#include <string_view>

// For the cudacompat program only: nothing here is linked into an app.
namespace cudacompat::system {

/// Writes a file that the user has named, as a careful `cp` would. Fails with `errc::io_error`.
///
/// A link is followed, and a pipe or device is written through. A file that exists keeps its owner,
/// mode, extended attributes and hard links, and is replaced in one step wherever that allows it.
/// It stays setuid or setgid only if it is `model`, the file that the bytes were made from. A new
/// file gets the permissions of `model`, without those two.
void write_output(const std::filesystem::path& named, std::string_view bytes,
                  const std::filesystem::path& model = {});

}  // namespace cudacompat::system
