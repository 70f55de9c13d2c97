#include "cli/inputs/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>

#include "cli/inputs/streams.hpp"
#include "common/failure.hpp"
#include "system/process.hpp"

namespace cudacompat::cli {
namespace {

/// A warning is about a name or a time that cannot be converted, which does no harm.
template <class Status>
Status checked(archive* state, Status status) {
  if (status >= 0 || status == ARCHIVE_WARN) return status;
  const char* const reason = archive_error_string(state);
  fail(errc::invalid_image, "the archive is damaged (", reason != nullptr ? trim(reason) : "",
       ").");
}

}  // namespace

bool is_archive(std::string_view start) {
  constexpr std::string_view magics[] = {
      "PK\3\4", "!<arch>\ndebian-binary", gzip_magic, zstd_magic, "\3757zXZ", "BZh"};
  constexpr std::size_t tar_magic_at = 257;
  return std::ranges::any_of(magics, [&](auto each) { return start.starts_with(each); }) ||
         start.substr(std::min(tar_magic_at, start.size())).starts_with("ustar");
}

archive_reader::archive_reader(std::string_view bytes)
    : state_(archive_read_new(), archive_read_free) {
  // libarchive gives names in the locale's encoding, and none that this cannot spell.
  [[maybe_unused]] static const char* const locale =
      std::setlocale(LC_CTYPE, system::is_windows ? ".UTF8" : "C.UTF-8");
  if (!state_) throw std::bad_alloc();
  // Not all filters, since some of them start other programs.
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_zstd,
                             archive_read_support_filter_xz, archive_read_support_filter_bzip2,
                             archive_read_support_format_zip, archive_read_support_format_tar,
                             archive_read_support_format_raw, archive_read_support_format_empty})
    checked(state_.get(), support(state_.get()));
  // A static library is one input, whether it is compressed or not.
  if (bytes.starts_with("!<arch>"))
    checked(state_.get(), archive_read_support_format_ar(state_.get()));
  checked(state_.get(), archive_read_open_memory(state_.get(), bytes.data(), bytes.size()));
}

bool archive_reader::next() {
  return checked(state_.get(), archive_read_next_header(state_.get(), &member_)) != ARCHIVE_EOF;
}

bool archive_reader::is_one_stream() const {
  return archive_format(state_.get()) == ARCHIVE_FORMAT_RAW;
}

bool archive_reader::is_regular_file() const {
  const auto type = archive_entry_filetype(member_);
  return type == AE_IFREG || type == 0;  // Some writers give only the permissions.
}

std::string archive_reader::name() const {
  const char* name = archive_entry_pathname_utf8(member_);
  if (name == nullptr) name = archive_entry_pathname(member_);
  return name != nullptr ? name : "";
}

std::string_view archive_reader::read(std::size_t size) {
  buffer_.resize(std::max(size, buffer_.size()));
  std::size_t done = 0;
  while (done < size) {
    const la_ssize_t count = archive_read_data(state_.get(), &buffer_[done], size - done);
    // Here a warning is a wrong checksum.
    if (checked(state_.get(), count == ARCHIVE_WARN ? ARCHIVE_FAILED : count) == 0) break;
    done += count;
  }
  return {buffer_.data(), done};
}

std::string rewrite_zip(std::string_view bytes,
                        const std::function<void(const std::string&, std::string&)>& edit) {
  archive_reader in(bytes);
  std::string made;
  const std::unique_ptr<archive, int (*)(archive*)> out(archive_write_new(), archive_write_free);
  if (!out) throw std::bad_alloc();
  const auto append = [](archive*, void* to, const void* piece, std::size_t size) {
    const auto done = guarded(
        [&] { static_cast<std::string*>(to)->append(static_cast<const char*>(piece), size); });
    return done ? static_cast<la_ssize_t>(size) : -1;
  };
  checked(out.get(), archive_write_set_format_zip(out.get()));
  checked(out.get(), archive_write_set_bytes_in_last_block(out.get(), 1));
  checked(out.get(), archive_write_open(out.get(), &made, nullptr, append, nullptr));
  while (in.next()) {
    std::string contents;
    for (std::string_view piece; !(piece = in.read(1 << 20)).empty();) contents += piece;
    if (in.is_regular_file()) {
      edit(in.name(), contents);
      archive_entry_set_size(in.member_, static_cast<la_int64_t>(contents.size()));
    }
    checked(out.get(), archive_write_header(out.get(), in.member_));
    checked(out.get(), archive_write_data(out.get(), contents.data(), contents.size()));
  }
  checked(out.get(), archive_write_close(out.get()));
  return made;
}

}  // namespace cudacompat::cli
