#include "cli/audit/alternatives.hpp"

#include <ranges>
#include <regex>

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
  const std::string starred = std::regex_replace(name, version, "$1*");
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

std::optional<alternative> alternative_of(const input_file& input,
                                          const std::vector<std::string>& patterns) {
  const std::vector<std::string_view> parts = split(input.name, "/");
  const auto up_to = [&](std::string_view part) {
    return std::string(input.name.data(), part.data());
  };
  for (const std::string& pattern : patterns) {
    for (const std::string_view part : parts | std::views::reverse) {
      if (matches(pattern, part)) return alternative{up_to(part) + pattern, cat(up_to(part), part)};
    }
  }
  const bool is_only_code =
      !input.contents.groups.empty() && input.contents.groups[0].place == format::code_place::file;
  for (const std::string_view part : parts | std::views::reverse) {
    const bool is_file = part.data() == parts.back().data();
    std::string starred = with_stars(std::string(part), is_file ? only_target(input) : 0);
    if (starred == part) continue;
    // A cubin for each SM, and PTX for the rest.
    if (const std::size_t dot = starred.find('.', starred.rfind('*'));
        is_file && is_only_code && dot != std::string::npos)
      starred = starred.substr(0, dot) + ".*";
    return alternative{up_to(part) + starred, cat(up_to(part), part)};
  }
  return std::nullopt;
}

}  // namespace cudacompat::cli
