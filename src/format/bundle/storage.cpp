#include "format/bundle/storage.hpp"

namespace cudacompat::load {

shared_reader reader_of(const bundle& code) {
  if (const void* storage = detail::bundle_access::storage(code).get()) {
    return static_cast<const bundle_storage*>(storage)->reader;
  }
  return with_subject("The embedded bundle cannot be used", [&] {
    return std::make_shared<const format::bundle_reader>(detail::bundle_access::bytes(code));
  });
}

shared_reader reader_owning(std::string bytes) {
  const auto owned = std::make_shared<const std::string>(std::move(bytes));
  const auto read = [owned](std::uint64_t offset, std::uint64_t size, std::string&) {
    return format::slice(*owned, offset, size);
  };
  return std::make_shared<const format::bundle_reader>(read, owned->size());
}

// Read, not mapped: a mapped file that someone truncates would crash the app.
shared_reader reader_owning(const std::shared_ptr<const system::file>& file) {
  const auto read = [file](std::uint64_t offset, std::uint64_t size, std::string& buffer) {
    buffer = file->read(offset, size);
    return format::slice(buffer, 0, size);
  };
  return std::make_shared<const format::bundle_reader>(read, file->size());
}

}  // namespace cudacompat::load
