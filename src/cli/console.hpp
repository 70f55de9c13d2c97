#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "common/text.hpp"

// All that the program shows goes through here, so that it fits 100 columns and that no name from a
// file reaches the terminal as an escape.
namespace cudacompat::cli {

enum exit_status : int { yes = 0, no = 1, bad_input = 2, uncertain = 3 };

enum class colour { none, green, cyan, yellow, red, bold };

/// Marks text for `print`, which colours it only on a terminal and without NO_COLOR.
struct styled {
  std::string text;
  colour style = colour::none;
};

/// One line to stdout, wrapped; later lines are indented a little more than the first.
void print(std::string_view line = {});
void print(const std::vector<styled>& pieces);

/// As it is: for JSON, whose own escaping makes it safe.
void print_raw(std::string_view text);

/// To stderr. A compiler's log keeps its lines.
void complain(std::string_view text);

/// Padded with spaces to `width`, and always followed by one.
std::string column(std::string_view text, std::size_t width);

/// "1 kernel", "2 kernels".
std::string count_of(std::size_t count, std::string_view noun);

/// "a, b and 3 more", with at most `most` of them.
std::string some_of(const std::vector<std::string>& names, std::size_t most);

/// "1.5 MB".
std::string size_text(std::uint64_t bytes);

/// A counter on stderr, once work has taken half a second and only on a terminal. Safe to share.
class progress_line {
 public:
  progress_line(std::string label, std::size_t total) : label_(std::move(label)), total_(total) {}
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;
  ~progress_line();

  void step();

 private:
  std::string label_;
  std::size_t total_;
  std::mutex mutex_;
  std::size_t done_ = 0;
  std::chrono::steady_clock::time_point next_ =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  bool is_shown_ = false;
};

}  // namespace cudacompat::cli
