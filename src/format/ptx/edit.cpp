#include "format/ptx/edit.hpp"

#include "format/base/bytes.hpp"
#include "format/ptx/lexer.hpp"
#include "format/ptx/reader.hpp"
#include "format/ptx/rewrites.hpp"

namespace cudacompat::format {
namespace {

void append_without_locations(std::string& out, std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (ptx_lexer(line).next() != ".loc" || line.contains(";")) out += line;
  }
}

/// The ", debug" of the `.target` directive; empty if it has none.
std::string_view debug_modifier(std::string_view text) {
  ptx_lexer lexer(text);
  for (int i = 0; i < 4; ++i) lexer.next();  // .version 9.0 .target sm_75
  for (std::string_view comma = lexer.next(); comma == ","; comma = lexer.next()) {
    if (lexer.next() == "debug") {
      return {comma.data(), static_cast<std::size_t>(lexer.position() - comma.data())};
    }
  }
  return {};
}

std::size_t offset_in(std::string_view text, std::string_view piece) {
  return static_cast<std::size_t>(piece.data() - text.data());
}

}  // namespace

std::string with_isa(std::string_view text, ptx_version isa) {
  ptx_lexer lexer(text);
  require(lexer.next() == ".version", "the PTX does not start with .version");
  const std::string_view old = lexer.next();
  return std::string(text).replace(offset_in(text, old), old.size(), to_string(isa));
}

bool has_line_info(std::string_view text) {
  return text.contains(".loc\t") || text.contains(".loc ") || is_debug_build(text);
}

bool is_debug_build(std::string_view text) { return !debug_modifier(text).empty(); }

std::string without_line_info(std::string_view text) {
  if (!has_line_info(text)) return std::string(text);
  std::string kept;
  std::size_t done = 0;
  const auto leave_out = [&](std::string_view piece) {
    if (offset_in(text, piece) < done) return;
    append_without_locations(kept, text.substr(done, offset_in(text, piece) - done));
    done = offset_in(text, piece) + piece.size();
  };
  if (is_debug_build(text)) leave_out(debug_modifier(text));
  for (const ptx_statement& statement : read_ptx_statements(text)) {
    if (statement.kind == ptx_statement::line_info) leave_out(statement.text);
  }
  leave_out(text.substr(text.size()));
  return kept;
}

std::string lower(std::string_view text, ptx_version isa) {
  return with_isa(rewrite_for(without_line_info(text), isa), isa);
}

}  // namespace cudacompat::format
