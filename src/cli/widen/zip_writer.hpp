#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

namespace cudacompat::cli {

/// Makes a zip archive whose sizes and checksums stand before the data. libarchive puts them behind
/// it, and PyPI refuses such a wheel. Fails with `errc::unsupported_format` beyond 4 GiB or 65,534
/// members.
class zip_writer {
 public:
  void add(std::string_view name, std::uint32_t mode, std::time_t time, std::string_view bytes);
  std::string finish() &&;

 private:
  std::string members_;
  std::string directory_;
  std::size_t count_ = 0;
};

}  // namespace cudacompat::cli
