#include "common/utf8.hpp"

namespace cudacompat {
namespace {

std::string as_chars(std::u8string_view text) {
  return {reinterpret_cast<const char*>(text.data()), text.size()};
}

}  // namespace

std::string utf8(const std::filesystem::path& path) { return as_chars(path.u8string()); }

std::string generic_utf8(const std::filesystem::path& path) {
  return as_chars(path.generic_u8string());
}

std::filesystem::path utf8_path(std::string_view text) {
  return std::u8string_view(reinterpret_cast<const char8_t*>(text.data()), text.size());
}

}  // namespace cudacompat
