#include "cli/widen/widen.hpp"

#include "cli/console.hpp"
#include "cli/inputs/archive.hpp"
#include "cli/machine_names.hpp"
#include "cli/widen/summary.hpp"
#include "cli/widen/wheel.hpp"
#include "system/output_file.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

enum class input_kind { file, folder, zip };

input_kind kind_of(const std::string& name) {
  if (fs::is_directory(utf8_path(name))) return input_kind::folder;
  const std::string start = system::file(utf8_path(name), system::file::mode::read).read(0, 4096);
  if (!is_archive(start)) return input_kind::file;
  if (start.starts_with("PK") && !name.ends_with(".conda")) return input_kind::zip;
  fail(errc::invalid_argument, "Cannot widen ", in_quotes(name),
       ": of archives, only wheels and zip files can be written. Widen the folder that it is made "
       "from.");
}

void copy_folder(const fs::path& from, const fs::path& to) {
  if (lies_within(to, from) && lies_within(from, to)) return;
  if (lies_within(to, from) || (fs::exists(to) && !(fs::is_directory(to) && fs::is_empty(to)))) {
    fail(errc::invalid_argument, "Cannot write ", in_quotes(utf8(to)),
         ": the output for a folder must be that folder itself, or a new one outside it.");
  }
  fs::create_directories(to);
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
}

void write_zip(const widen_arguments& arguments, std::vector<widened_file>& files) {
  std::map<std::string, std::string> members;
  for (widened_file& each : files) {
    if (each.bytes) members[each.name.substr(arguments.file.size() + 1)] = std::move(*each.bytes);
  }
  std::string zip = system::read_file(utf8_path(arguments.file));
  if (!members.empty()) zip = with_members_replaced(zip, members);
  system::write_output(utf8_path(arguments.output), zip, utf8_path(arguments.file));
}

}  // namespace

int widen(const widen_arguments& arguments) {
  const widening_goal goal{parse_any_driver(arguments.min_driver.value_or(usual_min_driver)),
                           arguments.min_driver.has_value()};
  const input_kind kind = kind_of(arguments.file);
  const std::vector<toolkit> toolkits = open_assemblers(arguments.toolkits);
  if (toolkits.empty())
    fail(errc::invalid_argument,
         "Widening needs ptxas: put nvcc on PATH, or name a toolkit with --toolkit.");

  // All is made before anything is written, and no input is mapped by then, as Windows demands.
  std::vector<widened_file> files;
  for (const input_file& input : open_inputs({arguments.file})) {
    std::string_view obstacle;
    if (input.archives_around != (kind == input_kind::zip ? 1 : 0)) {
      obstacle = "it is inside an archive or a compressed file";
    } else if (kind == input_kind::folder && fs::is_symlink(utf8_path(input.name))) {
      obstacle = "it is a link to a file outside the folder";
    }
    files.push_back(widen_file(input, goal, toolkits, obstacle));
  }
  const fs::path from = utf8_path(arguments.file);
  const fs::path to = utf8_path(arguments.output);
  if (kind == input_kind::zip) {
    write_zip(arguments, files);
  } else if (kind == input_kind::file) {
    std::optional<std::string>& bytes = files.front().bytes;
    system::write_output(to, bytes ? std::move(*bytes) : system::read_file(from), from);
  } else {
    copy_folder(from, to);
    for (const widened_file& each : files) {
      const fs::path copy = to / utf8_path(each.name).lexically_relative(from);
      if (each.bytes) system::write_output(copy, *each.bytes, copy);
    }
  }
  const bool is_done = print_widening(arguments, files) == 0;
  return is_done || arguments.is_best_effort ? exit_status::yes : exit_status::no;
}

}  // namespace cudacompat::cli
