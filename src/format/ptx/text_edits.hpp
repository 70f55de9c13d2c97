#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

namespace cudacompat::format {

/// Replaces pieces of a text, given in any order as views into it.
class text_edits {
 public:
  explicit text_edits(std::string_view text) : text_(text) {}

  void replace(std::string_view piece, std::string_view with) {
    edit& change = edits_[static_cast<std::size_t>(piece.data() - text_.data())];
    change.removed = std::max(change.removed, piece.size());
    change.added += with;
  }
  void insert(const char* place, std::string_view added) {
    replace(std::string_view(place, 1).substr(0, 0), added);
  }

  std::string result() const {
    std::string edited;
    std::size_t done = 0;
    for (const auto& [offset, change] : edits_) {
      edited.append(text_.substr(done, offset - done)).append(change.added);
      done = offset + change.removed;
    }
    return edited.append(text_.substr(done));
  }

 private:
  struct edit {
    std::size_t removed = 0;
    std::string added;
  };
  std::string_view text_;
  std::map<std::size_t, edit> edits_;
};

}  // namespace cudacompat::format
