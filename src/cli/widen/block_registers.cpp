#include "cli/widen/block_registers.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "format/ptx/lexer.hpp"

namespace cudacompat::cli {
namespace {

/// The new registers are %A0, %B0 and so on; nvcc has %SP.
constexpr char first_letter = 'A';
constexpr char last_letter = 'R';

/// One function's body, from behind its opening brace.
class body_renaming {
 public:
  explicit body_renaming(format::ptx_lexer& lexer) : start_(lexer.position()) {
    begin_block(start_);
    for (std::string_view first; depth_ >= 0 && !(first = lexer.next()).empty();) {
      if (first == "{" || first == "}") {
        depth_ += first == "{" ? 1 : -1;
      } else {
        read_statement(first, lexer);
      }
      if (depth_ == 0) blocks_.back().end = lexer.position();
    }
    end_ = lexer.position();
  }

  void append_to(std::string& text) {
    constexpr std::size_t fewest_uses = 16;  // Below that, the declarations cost more.
    const char* done = start_;
    for (std::size_t i = 0; i < blocks_.size() && is_understood_; ++i) {
      const std::size_t last = i + 1 < blocks_.size() ? blocks_[i + 1].first_use : uses_.size();
      if (last - blocks_[i].first_use < fewest_uses || blocks_[i].end < uses_[last - 1].name.data())
        continue;
      text.append(done, blocks_[i].start);
      append_block(i, last, text);
      done = blocks_[i].end;
    }
    text.append(done, end_);
  }

 private:
  static constexpr int none = -1;
  static constexpr int many = -2;

  struct register_state {
    int block = none;
    int first_statement = none;
    int new_number = none;
  };
  /// From ".reg .b32 %r<100>;".
  struct register_class {
    std::string_view type;
    std::string_view prefix;
    std::size_t count;
    std::vector<register_state> registers = {};
  };
  struct use {
    std::string_view name;
    std::size_t of_class;
    std::size_t number;
  };
  struct block {
    const char* start;
    const char* end;
    std::size_t first_use;
  };

  void begin_block(const char* at) { blocks_.push_back({at, at, uses_.size()}); }

  void read_statement(std::string_view first, format::ptx_lexer& lexer) {
    ++statement_;
    if (first == ".reg") declare(lexer);
    // A register is local only if the block writes it before any read.
    bool is_result = first != "@" && first.front() != '.';
    int braces = 0;
    std::string_view token = first;
    for (; !token.empty() && token != ";" && token != ":"; token = lexer.next()) {
      braces += token == "{" ? 1 : token == "}" ? -1 : 0;
      is_result &= token != "[" && (token != "," || braces != 0);
      if (token.front() != '%') continue;
      // A name that hides one of the body's, or that we would give.
      if ((depth_ > 0 && first.starts_with(".reg") && class_of(token) != classes_.end()) ||
          (token.size() > 1 && token[1] >= first_letter && token[1] <= last_letter))
        is_understood_ = false;
      if (first.front() != '.') note_use(token, is_result);
    }
    // A label or a declaration must stay visible to the whole body.
    if (depth_ == 0 && (token == ":" || first.front() == '.')) begin_block(lexer.position());
  }

  void declare(format::ptx_lexer ahead) {
    constexpr int most_registers = 1 << 22;
    const std::string_view type = ahead.next();
    const std::string_view prefix = ahead.next();
    if (depth_ > 0 || !prefix.starts_with('%') || is_digit(prefix.back()) || ahead.next() != "<")
      return;
    std::string_view number = ahead.next();
    const int count = take_number(number);
    if (count > 0 && count <= most_registers && classes_.size() <= last_letter - first_letter)
      classes_.push_back({type, prefix, static_cast<std::size_t>(count)});
  }

  std::vector<register_class>::iterator class_of(std::string_view name) {
    return std::ranges::find(classes_, name.substr(0, name.find_last_not_of("0123456789") + 1),
                             &register_class::prefix);
  }

  void note_use(std::string_view token, bool is_result) {
    const std::string_view name = token.substr(0, token.find('.'));
    const auto found = class_of(name);
    std::size_t number = 0;
    if (found == classes_.end() ||
        std::from_chars(name.data() + found->prefix.size(), name.data() + name.size(), number).ec !=
            std::errc() ||
        number >= found->count)
      return;
    found->registers.resize(std::max(found->registers.size(), number + 1));
    register_state& state = found->registers[number];
    const int here = static_cast<int>(blocks_.size() - 1);
    if (state.block == none && is_result) {
      state = {here, statement_};
    } else if (state.block != here || state.first_statement == statement_) {
      state.block = many;
    }
    uses_.push_back({name, static_cast<std::size_t>(found - classes_.begin()), number});
  }

  void append_block(std::size_t index, std::size_t last_use, std::string& text) {
    std::vector<int> counts(classes_.size());
    std::string code;
    const char* done = blocks_[index].start;
    for (std::size_t i = blocks_[index].first_use; i < last_use; ++i) {
      const use& each = uses_[i];
      register_state& state = classes_[each.of_class].registers[each.number];
      if (state.block != static_cast<int>(index)) continue;
      if (state.new_number == none) state.new_number = counts[each.of_class]++;
      code.append(done, each.name.data()) += '%';
      code += static_cast<char>(first_letter + each.of_class);
      code += std::to_string(state.new_number);
      done = each.name.data() + each.name.size();
    }
    text += '{';
    for (std::size_t i = 0; i < counts.size(); ++i) {
      // A round number repeats more often than the exact one.
      if (counts[i] != 0)
        text += cat(".reg ", classes_[i].type, " %", static_cast<char>(first_letter + i), "<1",
                    std::string(std::to_string(counts[i]).size(), '0'), ">;");
    }
    text.append(code).append(done, blocks_[index].end) += '}';
  }

  const char* start_;
  const char* end_ = nullptr;
  int depth_ = 0;
  int statement_ = 0;
  bool is_understood_ = true;
  std::vector<register_class> classes_;
  std::vector<use> uses_;
  std::vector<block> blocks_;
};

}  // namespace

std::string with_block_registers(std::string_view ptx) {
  std::string text;
  text.reserve(ptx.size());
  format::ptx_lexer lexer(ptx);
  const char* done = ptx.data();
  bool is_in_initialiser = false;
  for (std::string_view token; !(token = lexer.next()).empty();) {
    is_in_initialiser = token == "=" || (is_in_initialiser && token != ";");
    if (token != "{" || is_in_initialiser) continue;
    text.append(done, lexer.position());
    body_renaming(lexer).append_to(text);
    done = lexer.position();
  }
  return text.append(done, ptx.data() + ptx.size());
}

}  // namespace cudacompat::cli
