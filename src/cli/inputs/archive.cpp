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
  fail(errc::invalid_image, "the archive is damaged or encrypted (",
       reason != nullptr ? trim(reason) : "", ").");
}

}  // namespace

bool is_archive(std::string_view start) {
  constexpr std::string_view magics[] = {
      "PK\3\4", "!<arch>\ndebian-binary", gzip_magic, zstd_magic, "\3757zXZ", "BZh"};
  constexpr std::size_t tar_magic_at = 257;
  return std::ranges::any_of(magics, [&](auto each) { return start.starts_with(each); }) ||
         start.substr(std::min(tar_magic_at, start.size())).starts_with("ustar");
}

bool is_archive_name(std::string_view name) {
  constexpr std::string_view endings[] = {".whl", ".conda", ".deb", ".zip", ".jar", ".nupkg",
                                          ".tar", ".tgz",   ".gz",  ".zst", ".xz",  ".bz2"};
  const std::string lower = lower_case(name);
  return std::ranges::any_of(endings, [&](auto each) { return lower.ends_with(each); });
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

std::uint32_t archive_reader::mode() const { return archive_entry_mode(member_); }

std::time_t archive_reader::time() const { return archive_entry_mtime(member_); }

std::string archive_reader::link_target() const {
  const char* const target = archive_entry_symlink_utf8(member_);
  return target != nullptr ? target : "";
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

}  // namespace cudacompat::cli
