#include "format/ptx/blame.hpp"

#include <algorithm>
#include <vector>

#include "common/text.hpp"
#include "format/ptx/graph.hpp"

namespace cudacompat::format {
namespace {

/// "ptxas input, line 4; error : Feature 'bmsk' requires PTX ISA .version 7.6 or later", or without
/// a line, "ptxas fatal : Unresolved extern function 'f'".
struct complaint {
  explicit complaint(std::string_view message) {
    const std::size_t severity = std::min(message.find("error "), message.find("fatal "));
    if (severity == std::string_view::npos) return;
    words = trim(text_after(message.substr(severity), ": "));
    std::string_view number = text_after(message.substr(0, severity), ", line ");
    line = take_number(number);
    const std::string_view quoted = text_after(words, "'");
    name = quoted.substr(0, quoted.find('\''));
  }

  std::string_view words;
  int line = -1;
  std::string_view name;
};

/// The line itself, with its end; empty beyond the last.
std::string_view line_at(std::string_view text, int number) {
  for (; number > 1; --number) take_line(text);
  return take_line(text);
}

bool overlap(std::string_view a, std::string_view b) {
  return a.data() < b.data() + b.size() && b.data() < a.data() + a.size();
}

/// For each node, why it must go; empty if it stays.
std::vector<std::string_view> blame_nodes(const ptx_graph& graph, std::string_view ptx,
                                          std::string_view log) {
  std::vector<std::string_view> causes(graph.nodes.size());
  std::vector<std::size_t> pending;
  const auto blame = [&](std::size_t node, std::string_view cause) {
    if (!causes[node].empty() || cause.empty()) return;
    causes[node] = cause;
    pending.push_back(node);
  };
  for (const std::string_view message : split(log, "\n")) {
    const complaint found(message);
    const std::string_view line = found.line > 0 ? line_at(ptx, found.line) : std::string_view();
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      const ptx_statement& defined = graph.nodes[i].definition;
      if (found.line > 0 ? overlap(line, defined.text) : defined.name == found.name)
        blame(i, found.words);
    }
  }
  while (!pending.empty()) {
    const std::size_t node = pending.back();
    pending.pop_back();
    for (const std::size_t user : graph.nodes[node].used_by) blame(user, causes[node]);
  }
  return causes;
}

}  // namespace

bool remove_blamed(std::string& ptx, std::string_view log, blamed_code& removed) {
  const ptx_graph graph(ptx);
  const std::vector<std::string_view> causes = blame_nodes(graph, ptx, log);
  for (std::size_t i = 0; i < causes.size(); ++i) {
    const ptx_statement& defined = graph.nodes[i].definition;
    if (causes[i].empty() || !defined.is_data() || !defined.defines) continue;
    for (const ptx_node& each : graph.nodes) {
      if (each.definition.kind == ptx_statement::kernel)
        removed.emplace(each.definition.name, causes[i]);
    }
    return false;
  }
  blamed_code found;
  std::vector<bool> goes(graph.statements.size());
  for (std::size_t i = 0; i < causes.size(); ++i) {
    const ptx_node& node = graph.nodes[i];
    if (causes[i].empty()) continue;

    if (node.definition.defines) found.emplace(node.definition.name, causes[i]);
    for (const std::size_t statement : node.statements) goes[statement] = true;
  }
  if (std::ranges::count(goes, true) == 0) return false;

  std::string kept;
  const char* done = ptx.data();
  for (std::size_t i = 0; i < goes.size(); ++i) {
    if (!goes[i]) continue;
    const std::string_view text = graph.statements[i].text;
    kept.append(done, text.data());
    done = text.data() + text.size();
  }
  kept.append(done);
  removed.merge(found);
  ptx = std::move(kept);
  return true;
}

void spread_blame(const std::vector<std::string*>& sources, std::string_view log,
                  blamed_code& removed) {
  for (bool has_changed = !log.empty() || !removed.empty(); has_changed;) {
    std::string all = cat(log, '\n');
    for (const auto& [name, cause] : removed)
      all += cat("error : it calls '", name, "': ", cause, '\n');
    has_changed = false;
    for (std::string* ptx : sources) has_changed |= remove_blamed(*ptx, all, removed);
  }
}

}  // namespace cudacompat::format
