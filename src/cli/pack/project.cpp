#include "cli/pack/project.hpp"

#include "cli/console.hpp"

namespace cudacompat::cli {

void build_notes::depends_on(const std::filesystem::path& file) {
  const std::lock_guard lock(mutex_);
  dependencies_.insert(file);
}

void build_notes::warn(const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (!trim(text).empty() && warnings_.insert(text).second) complain(text);
}

std::set<std::filesystem::path> build_notes::dependencies() const {
  const std::lock_guard lock(mutex_);
  return dependencies_;
}

}  // namespace cudacompat::cli
