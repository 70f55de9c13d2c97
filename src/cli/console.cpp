#include "cli/console.hpp"

#include <cstdio>
#include <span>

#include "system/process.hpp"
#include "system/subprocess.hpp"

namespace cudacompat::cli {
namespace {

constexpr std::size_t width = 100;

void write(std::FILE* to, std::string_view text) { std::fwrite(text.data(), 1, text.size(), to); }

std::string wrapped(std::string_view line) {
  const std::size_t margin = std::min(line.find_first_not_of(' '), width / 4) + 2;
  std::string lines;
  for (std::size_t room = width; line.size() > room; room = width - margin) {
    std::size_t cut = line.rfind(' ', room);
    if (cut == std::string_view::npos || cut < room / 3) {
      for (cut = room; cut > room - 3 && (line[cut] & 0xC0) == 0x80;)
        --cut;  // Not within a letter.
    }
    lines += cat(line.substr(0, cut), '\n', std::string(margin, ' '));
    line = trim(line.substr(cut));
  }
  return cat(lines, line.substr(0, line.find_last_not_of(' ') + 1), '\n');
}

/// A name with a line end in it must not pass for a line of ours.
std::string one_line(std::string_view text) {
  const std::string quoted = in_quotes(text);
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

void print(std::string_view line) { write(stdout, wrapped(one_line(line))); }

void print(const std::vector<styled>& pieces) {
  static const bool has_colour = system::is_terminal(1) && system::environment("NO_COLOR").empty();
  constexpr const char* codes[] = {"0", "32", "36", "33", "31", "1"};
  std::string plain;
  std::string coloured;
  for (const styled& piece : pieces) {
    plain += piece.text;
    coloured +=
        cat("\033[", codes[static_cast<int>(piece.style)], 'm', one_line(piece.text), "\033[0m");
  }
  if (has_colour && plain.size() <= width) {
    write(stdout, coloured + '\n');
  } else {
    print(plain);
  }
}

void print_raw(std::string_view text) { write(stdout, cat(text, '\n')); }

void complain(std::string_view text) {
  std::fflush(stdout);
  const std::string safe = printable(trim(text));
  std::string_view rest = safe;
  // Editors find a compiler's file and line by the start of a line, so those are not wrapped.
  const std::string_view first = trim(take_line(rest));
  write(stderr, cat(first.starts_with("cudacompat") ? wrapped(first) : cat(first, '\n'), rest,
                    rest.empty() ? "" : "\n"));
}

std::string column(std::string_view text, std::size_t width) {
  return cat(text, std::string(width > text.size() ? width - text.size() : 1, ' '));
}

std::string count_of(std::size_t count, std::string_view noun) {
  return cat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string some_of(const std::vector<std::string>& names, std::size_t most) {
  if (names.size() <= most) return join(names, ", ");
  return cat(join(std::span(names).first(most), ", "), " and ", names.size() - most, " more");
}

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1000) return cat(bytes, " B");
  const bool is_large = bytes >= 1000000;
  const std::uint64_t tenths = (bytes + (is_large ? 50000 : 50)) / (is_large ? 100000 : 100);
  return cat(tenths / 10, '.', tenths % 10, is_large ? " MB" : " KB");
}

progress_line::~progress_line() {
  if (is_shown_) write(stderr, "\r\033[K");
}

void progress_line::step() {
  const std::lock_guard lock(mutex_);
  ++done_;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_ || !system::is_terminal(2)) return;
  next_ = now + std::chrono::milliseconds(100);
  is_shown_ = true;
  write(stderr, cat('\r', one_line(label_.substr(0, width / 2)), ' ', done_, '/', total_));
}

}  // namespace cudacompat::cli
