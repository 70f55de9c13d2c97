#include "format/names/demangled_size.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "common/text.hpp"

namespace cudacompat::format {
namespace {

/// Follows the Itanium ABI's table of substitutions, keeping only the sizes of its entries.
class size_estimate {
 public:
  explicit size_estimate(std::string_view symbol) : rest_(symbol) {
    while (!rest_.empty()) step();
  }

  double total = 0;

 private:
  struct open_group {
    char kind;
    double start;    ///< `total` where the type that it belongs to began.
    int qualifiers;  ///< Before that type. Each makes one more entry.
  };

  void step() {
    const char letter = rest_.front();
    if (is_digit(letter)) return identifier();
    rest_.remove_prefix(1);
    if (letter == 'S' || letter == 'T') return reference(letter);
    if (letter == 'E') return close();
    if (std::string_view("PRKOV").contains({&letter, 1})) {
      ++qualifiers_;
    } else if (letter == 'L' && !rest_.empty() && rest_.front() >= 'a') {  // A number.
      rest_.remove_prefix(std::min(rest_.find('E'), rest_.size() - 1) + 1);
      total += 1;
    } else if (std::string_view("INFJXL").contains({&letter, 1})) {
      open_.push_back({letter, letter == 'I' ? name_start_ : total, std::exchange(qualifiers_, 0)});
    } else {
      total += 1;
      end_type(1);
    }
  }

  void identifier() {
    const auto stated = static_cast<std::size_t>(take_number(rest_));
    const std::size_t size = std::min(stated, rest_.size());
    rest_.remove_prefix(size);
    begin_name(static_cast<double>(size));
    add_entry(total - name_start_);
    end_type(total - name_start_);
  }

  void reference(char letter) {
    const std::size_t end = rest_.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (end == std::string_view::npos || rest_[end] != '_') {  // As "St" for std::.
      rest_.remove_prefix(std::min<std::size_t>(1, rest_.size()));
      return;
    }
    double number = end == 0 ? -1 : 0;
    for (const char digit : rest_.substr(0, end))
      number = number * 36 + (is_digit(digit) ? digit - '0' : digit - 'A' + 10);
    rest_.remove_prefix(end + 1);
    // A template parameter may be any of the arguments.
    const bool is_listed = letter == 'S' && number + 1 < static_cast<double>(largest_.size());
    const double size = is_listed          ? largest_[static_cast<std::size_t>(number + 1)]
                        : largest_.empty() ? 1
                                           : largest_.back();
    begin_name(size);
    if (letter == 'T') add_entry(size);
    end_type(size);
  }

  void close() {
    if (open_.empty()) return;
    const open_group ended = open_.back();
    open_.pop_back();
    if (ended.kind == 'I' || ended.kind == 'F') add_entry(total - ended.start);
    qualifiers_ = ended.qualifiers;
    end_type(total - ended.start);
  }

  void begin_name(double size) {
    name_start_ = !open_.empty() && open_.back().kind == 'N' ? open_.back().start : total;
    total += size;
  }

  void end_type(double size) {
    if (rest_.starts_with("I")) return;
    for (; qualifiers_ > 0; --qualifiers_) add_entry(size);
  }

  void add_entry(double size) {
    largest_.push_back(std::max(size, largest_.empty() ? 0 : largest_.back()));
  }

  std::string_view rest_;
  std::vector<open_group> open_;
  /// The largest entry up to each, so that miscounting the entries changes little.
  std::vector<double> largest_;
  double name_start_ = 0;
  int qualifiers_ = 0;
};

}  // namespace

double estimate_demangled_size(std::string_view symbol) { return size_estimate(symbol).total; }

}  // namespace cudacompat::format
