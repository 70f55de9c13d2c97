#include "format/bundle/storage.hpp"

namespace cudacompat::format {

shared_reader reader_owning(std::string bytes) {
  const auto owned = std::make_shared<const std::string>(std::move(bytes));
  const auto read = [owned](std::uint64_t offset, std::uint64_t size, std::string&) {
    return slice(*owned, offset, size);
  };
  return std::make_shared<const bundle_reader>(read, owned->size());
}

// Read, not mapped: a mapped file that someone truncates would crash the app.
shared_reader reader_owning(const std::shared_ptr<const system::file>& file) {
  const auto read = [file](std::uint64_t offset, std::uint64_t size, std::string& buffer) {
    buffer = file->read(offset, size);
    return slice(buffer, 0, size);
  };
  return std::make_shared<const bundle_reader>(read, file->size());
}

}  // namespace cudacompat::format
