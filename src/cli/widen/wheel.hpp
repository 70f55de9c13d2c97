#pragma once

#include <map>
#include <string>
#include <string_view>

namespace cudacompat::cli {

/// The zip archive with these members replaced. If it is a wheel, its RECORD gets their new hashes
/// and sizes. Fails with `errc::invalid_image` if it is damaged.
std::string with_members_replaced(std::string_view zip,
                                  const std::map<std::string, std::string>& members);

}  // namespace cudacompat::cli
