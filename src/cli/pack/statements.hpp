#pragma once

#include <string_view>
#include <vector>

#include "cli/pack/preprocess.hpp"

namespace cudacompat::cli {

using token_list = std::vector<std::string_view>;

/// The tokens of C++ up to a semicolon or brace, without attributes and access labels.
struct statement {
  token_list tokens;
  char end = '}';  ///< ';', '{' or '}'. The text's end counts as the last.
  bool is_kernel = false;
  file_owner owner = file_owner::system;
};

/// Cuts preprocessed C++ into statements.
class statement_reader {
 public:
  explicit statement_reader(const preprocessed_source& source)
      : source_(source), rest_(source.text) {}

  statement next();
  /// Passes over the rest of the braces that the last statement has opened.
  void skip_block() { skip_through("{", "}"); }

 private:
  std::string_view next_token();
  /// Returns whether a token in between marks a kernel.
  bool skip_through(std::string_view open, std::string_view close);

  const preprocessed_source& source_;
  std::string_view rest_;
  file_owner owner_ = file_owner::system;
};

}  // namespace cudacompat::cli
