#include "fatbin/split_entry.hpp"

#include "common/checksum.hpp"
#include "common/failure.hpp"
#include "format/bundle/writer.hpp"

namespace cudacompat::load {
namespace {

constexpr std::uint64_t least_worth_caching = 128 << 10;
/// Raise it whenever the splitter would cut the same PTX in another way.
constexpr int splitter_version = 2;

}  // namespace

split_entry::split_entry(const format::fatbin_entry& entry) : entry_(entry) {
  const auto open = [&](std::uint64_t size) {
    reader_ = std::make_shared<const format::bundle_reader>(
        [this](auto&&... range) { return read(range...); }, size);
  };
  if (entry.plain_size >= least_worth_caching && !cache_.folder().empty()) {
    key_ = digest(cat(splitter_version, entry.header, digest(entry.payload)));
    if (const auto file = cache_.open(key_)) ignoring_failure([&] { open(file->size()); });
    if (reader_ && reader_->label() == key_) return;
  }
  split();
  open(bundle_.size());
}

void split_entry::split() {
  bundle_ = format::write_bundle_of_symbols(
      format::build_from_entry(entry_, format::artefacts::kept), key_);
  if (!key_.empty()) cache_.store(key_, bundle_);
}

void split_entry::repair() {
  const std::lock_guard lock(mutex_);
  if (bundle_.empty()) split();
}

std::string_view split_entry::read(std::uint64_t offset, std::uint64_t size,
                                   std::string& buffer) const {
  std::unique_lock lock(mutex_);
  if (!bundle_.empty()) return format::slice(bundle_, offset, size);
  lock.unlock();
  buffer.clear();
  if (const auto file = cache_.open(key_))
    ignoring_failure([&] { buffer = file->read(offset, size); });
  return format::slice(buffer, 0, size);
}

}  // namespace cudacompat::load
