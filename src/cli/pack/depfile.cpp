#include "cli/pack/depfile.hpp"

#include "common/text.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

std::string for_make(const fs::path& path) {
  std::string escaped;
  for (const char c : path.generic_u8string()) {
    if (c == ' ' || c == '#') escaped += '\\';
    if (c == '$') escaped += '$';
    escaped += c;
  }
  return escaped;
}

}  // namespace

std::string write_depfile(const fs::path& target, const std::set<fs::path>& prerequisites) {
  std::string rule = for_make(target) + ':';
  for (const fs::path& file : prerequisites) rule += " \\\n  " + for_make(file);
  return rule + '\n';
}

std::vector<fs::path> read_depfile(std::string_view rule) {
  std::vector<fs::path> files;
  for (rule = text_after(rule, ": "); !(rule = trim(rule)).empty();) {
    std::string name;
    for (; !rule.empty() && !is_space(rule.front()); rule.remove_prefix(1)) {
      if (starts_with(rule, "\\ ") || starts_with(rule, "\\#") || starts_with(rule, "$$"))
        rule.remove_prefix(1);
      name += rule.front();
    }
    if (name != "\\") files.push_back(fs::u8path(name));
  }
  return files;
}

}  // namespace cudacompat::cli
