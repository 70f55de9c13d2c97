#include <algorithm>

#include "cli/audit/findings.hpp"
#include "cli/console.hpp"

namespace cudacompat::cli {
namespace {

/// The branches at which something changes, or that many machines stay on.
constexpr cuda_version columns[] = {{10, 1}, {11, 0}, {11, 4}, {12, 0}, {12, 2},
                                    {12, 4}, {12, 8}, {13, 0}, {13, 2}, newest_release.cuda};
constexpr std::size_t label_width = 20;
constexpr std::size_t cell_width = 8;

/// GPUs before this are left out unless the code names them: their toolkits are long retired.
constexpr int oldest_usual_gpu = 50;

struct grid_row {
  std::string generation;
  std::vector<int> gpus;
  std::vector<styled> cells;
};

styled cell_of(const judgement& verdict, char letter) {
  switch (verdict.runs) {
    case answer::no: return {cat("fails ", letter), colour::red};
    case answer::uncertain:
      // A doubt that every cell has would otherwise hide what tells them apart.
      if (!verdict.code.empty() &&
          std::ranges::all_of(verdict.problems, &problem::is_on_every_machine))
        return {verdict.needs_jit ? "JIT?" : "native?", colour::yellow};
      return {cat("? ", letter), colour::yellow};
    default: return {verdict.summary(), verdict.needs_jit ? colour::cyan : colour::green};
  }
}

void print_rows(const std::vector<grid_row>& rows) {
  std::string branches = column("driver", label_width);
  std::string versions = column("CUDA", label_width);
  for (const cuda_version driver : columns) {
    branches += column(cat(release_of(driver).branch), cell_width);
    versions += column(cat(driver), cell_width);
  }
  print({{branches, colour::bold}});
  print(versions);
  for (const grid_row& row : rows) {
    std::vector<styled> line = {{column(
        cat(row.generation, ' ', row.gpus.front(),
            row.gpus.size() == 1 ? "" : cat(row.gpus.size() == 2 ? ' ' : '-', row.gpus.back())),
        label_width)}};
    for (const styled& cell : row.cells)
      line.push_back({column(cell.text, cell_width), cell.style});
    print(line);
  }
  print("? is uncertain; a dot marks a driver that does not support the GPU.");
}

}  // namespace

void print_grid(const subject& audited, bool with_details, bool as_json) {
  const std::set<int> targets = audited.targets();
  const int oldest =
      std::min(oldest_usual_gpu, targets.empty() ? oldest_usual_gpu : *targets.begin());
  finding_list problems(finding_list::scope::grid, with_details);
  load::json machines = load::json::array();
  std::vector<grid_row> rows;
  progress_line progress("judging", std::size(gpu_table));
  for (const gpu_model& model : gpu_table) {
    progress.step();
    if (model.sm < oldest || (model.tegra && !targets.contains(model.sm))) continue;
    grid_row row{model.generation, {model.sm}, {}};
    for (const cuda_version driver : columns) {
      if (!driver_supports(driver, model.sm)) {
        row.cells.push_back({"."});
        continue;
      }
      const machine host{driver, {model.sm}};
      const judged_machine judged{host, audited.on(host)};
      row.cells.push_back(cell_of(judged.verdict, problems.add(judged)));
      if (as_json) machines.push_back(to_json(judged));
    }
    const auto same_text = [](const styled& a, const styled& b) { return a.text == b.text; };
    const bool is_like_last =
        !rows.empty() && rows.back().generation == row.generation &&
        std::equal(row.cells.begin(), row.cells.end(), rows.back().cells.begin(), same_text);
    if (is_like_last) {
      rows.back().gpus.push_back(model.sm);
    } else {
      rows.push_back(std::move(row));
    }
  }
  if (as_json)
    return print_raw(
        load::dump({{"machines", std::move(machines)}, {"remedies", problems.remedies()}}));
  print_rows(rows);
  problems.print();
}

}  // namespace cudacompat::cli
