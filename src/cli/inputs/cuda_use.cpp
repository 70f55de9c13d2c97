#include "cli/inputs/cuda_use.hpp"

#include <algorithm>

#include "format/host/linked_runtime.hpp"
#include "format/host/nvidia_libraries.hpp"

namespace cudacompat::cli {
namespace {

/// Calls `visit(before, after)` with the data on both sides of each `text`.
template <class Visit>
void for_each_string(const input_file& input, std::string_view text, const Visit& visit) {
  for (const std::string_view data : input.contents.data) {
    for (std::size_t at = 0; (at = data.find(text, at)) != std::string_view::npos; ++at)
      visit(data.substr(0, at), data.substr(at + text.size()));
  }
}

bool is_drivers_or_runtimes(std::string_view symbol) {
  return format::is_named_like_runtime_call(symbol) ||
         (take_prefix(symbol, "cu") && !symbol.empty() && symbol[0] >= 'A' && symbol[0] <= 'Z');
}

}  // namespace

bool is_nvidias(const input_file& input) {
  return input.contents.is_linked && !format::family_of(input.file_name()).empty();
}

bool loads_code(const input_file& input) {
  constexpr std::string_view loaders[] = {"cuModuleLoad", "cuLibraryLoad", "cuLinkAdd",
                                          "cudaLibraryLoad"};
  const auto is_loader = [&](std::string_view symbol) {
    return std::ranges::any_of(loaders, [&](auto each) { return symbol.starts_with(each); });
  };
  // A static runtime names every entry point of the driver, whatever the program uses.
  return std::ranges::any_of(input.contents.imports, is_loader) ||
         ((input.contents.has_in_data(loaders[0]) || input.contents.has_in_data(loaders[1])) &&
          !format::linked_runtime(input.contents).known());
}

bool uses_cuda(const input_file& input) {
  const auto is_known = [](std::string_view library) {
    return !format::family_of(library).empty();
  };
  return is_nvidias(input) || std::ranges::any_of(input.contents.libraries, is_known) ||
         std::ranges::any_of(input.contents.imports, is_drivers_or_runtimes) ||
         format::linked_runtime(input.contents).known() || loads_code(input) ||
         !libraries_opened_by_name(input).empty();
}

std::set<std::string_view> libraries_opened_by_name(const input_file& input) {
  constexpr std::size_t longest_stem = 64;
  std::set<std::string_view> found;
  const auto add = [&](std::string_view before, const char* end) {
    std::size_t stem = 0;
    for (; stem < std::min(before.size(), longest_stem); ++stem) {
      const char letter = before[before.size() - 1 - stem];
      if (!is_word(letter) && letter != '.' && letter != '-') break;
    }
    const std::string_view name(before.data() + before.size() - stem, end);
    const std::string family = format::family_of(name);
    const auto is_same = [&](std::string_view library) {
      return format::family_of(library) == family;
    };
    if (!family.empty() && name != input.file_name() &&
        std::ranges::none_of(input.contents.libraries, is_same))
      found.insert(name);
  };
  // Without a number, such a name is more often a word in a message.
  for_each_string(input, ".so.", [&](std::string_view before, std::string_view after) {
    std::string_view number = after.substr(0, after.find_first_not_of("0123456789."));
    while (number.ends_with('.')) number.remove_suffix(1);
    if (!number.empty()) add(before, number.data() + number.size());
  });
  for_each_string(input, ".dll", [&](std::string_view before, std::string_view after) {
    if (!before.empty() && is_digit(before.back())) add(before, after.data());
  });
  return found;
}

}  // namespace cudacompat::cli
