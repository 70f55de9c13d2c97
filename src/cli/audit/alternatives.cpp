#include "cli/audit/alternatives.hpp"

#include <algorithm>
#include <regex>

#include "cli/inputs/archive.hpp"

namespace cudacompat::cli {
namespace {

/// The SM that all the code of a cubin, PTX or fatbin file is for; 0 for any other file.
int only_target(const input_file& input) {
  int sm = 0;
  for (const format::code_group& group : input.contents.groups) {
    for (const format::fatbin_entry& entry : group.images.entries) {
      if (group.place != format::code_place::file || (sm != 0 && sm != entry.code.target.sm))
        return 0;
      sm = entry.code.target.sm;
    }
  }
  return sm;
}

std::string with_stars(const std::string& name, int sm) {
  static const std::regex version(
      R"((^|[^a-z])(?:(?:sm|compute|cc)[-_]?\d{2,3}[af]?|(?:cuda|cu)[-_]?v?\d+(?:[._]\d)?x?)(?![a-z\d]))",
      std::regex::icase);
  constexpr std::size_t longest = 255;
  if (name.size() > longest) return name;
  std::string starred = std::regex_replace(name, version, "$1*");
  if (sm == 0 || starred != name) return starred;
  return std::regex_replace(name, std::regex(cat(R"((^|\D))", sm, R"([af]?(?![a-z\d]))")), "$1*");
}

}  // namespace

bool matches(std::string_view pattern, std::string_view name) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  if (!take_prefix(name, pattern.substr(0, star))) return false;
  for (std::size_t skipped = 0; skipped <= name.size(); ++skipped) {
    if (matches(pattern.substr(star + 1), name.substr(skipped))) return true;
  }
  return false;
}

std::vector<alternative> alternatives_of(const input_file& input,
                                         const std::vector<std::string>& patterns) {
  const std::vector<std::string_view> parts = split(input.name, "/");
  const auto last = std::prev(parts.end());
  const auto package = std::find_if(parts.begin(), last, is_archive_name);
  const bool is_only_code =
      !input.contents.groups.empty() && input.contents.groups[0].place == format::code_place::file;
  std::vector<alternative> found;
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    const auto pattern =
        std::ranges::find_if(patterns, [&](auto& each) { return matches(each, *part); });
    std::string starred(*part);
    if (pattern != patterns.end()) {
      starred = *pattern;
    } else if (package == last || part > package) {
      starred = with_stars(starred, part == last ? only_target(input) : 0);
      // A cubin for each SM, and PTX for the rest.
      if (const std::size_t dot = starred.find('.', starred.rfind('*'));
          part == last && is_only_code && dot != std::string::npos)
        starred = starred.substr(0, dot) + ".*";
    }
    const std::string above(input.name.data(), part->data());
    if (starred != *part) found.push_back({above + starred, cat(above, *part)});
  }
  return found;
}

}  // namespace cudacompat::cli
