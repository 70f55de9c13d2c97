#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "format/host/host_file.hpp"

namespace cudacompat::format {

/// Looks through a program's data for the things that start with, or hold, some mark.
class data_search {
 public:
  explicit data_search(std::vector<std::string_view> data) : rest_(std::move(data)) {}

  /// Is given the bytes before a mark and those from it on, and returns the stretch of them that it
  /// has recognised. That is empty, or it fails, if the mark is there by chance.
  using reader = std::function<std::string_view(std::string_view before, std::string_view from)>;

  /// What `read` recognises is not searched again.
  void take(std::string_view mark, const reader& read);

  /// To be taken first, since they hold code.
  std::vector<std::string_view> take_bundles();

  /// The fatbins, the cubins and the PTX.
  std::vector<code_group> take_code();

 private:
  std::vector<std::string_view> rest_;
};

}  // namespace cudacompat::format
