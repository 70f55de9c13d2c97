#include "cli/inputs/input_files.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "cli/inputs/archive.hpp"
#include "cli/inputs/cuda_use.hpp"
#include "cli/inputs/streams.hpp"
#include "format/image/elf.hpp"
#include "format/ptx/lexer.hpp"

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t telling_bytes = 4096;
constexpr int deepest_nesting = 4;
constexpr std::uint64_t most_unpacked_bytes = std::uint64_t{32} << 30;

std::string cannot_read(const std::string& name) { return cat("Cannot read ", in_quotes(name)); }

/// An archive must also be named as one: documents and models are zip archives too.
bool is_worth_opening(std::string_view start, const std::string& name) {
  if (start.starts_with(format::elf_magic) && !format::is_64_bit_elf(start)) return false;
  if (start.starts_with("MZ") && !start.contains(std::string_view("PE\0\0", 4))) return false;
  if (is_archive(start)) return is_archive_name(name);
  const bool is_all_comment =
      start.size() == telling_bytes && format::ptx_lexer(start).next().empty();
  return format::is_known_file(start) || (is_all_comment && name.contains(".ptx"));
}

class input_search {
 public:
  explicit input_search(const damage_handler& on_damaged) : on_damaged_(on_damaged) {}

  void add_named(const std::string& name) {
    const fs::path path = utf8_path(name);
    if (fs::is_directory(path)) return add_folder(path);
    system::file file(path, system::file::mode::read);
    if (is_archive(file.read(0, telling_bytes))) return add_members(file.map(), name, 1);
    found.emplace_back(path);
  }

  std::vector<input_file> found;

 private:
  void add_folder(const fs::path& folder) {
    std::vector<fs::path> paths;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file() && !(entry.is_symlink() && lies_within(entry.path(), folder)))
        paths.push_back(entry.path());
    }
    std::ranges::sort(paths);
    progress_line progress("reading", paths.size());
    for (const fs::path& path : paths) {
      progress.step();
      const std::string start = system::file(path, system::file::mode::read).read(0, telling_bytes);
      if (is_worth_opening(start, utf8(path))) add_found(path, generic_utf8(path), 0);
    }
  }

  /// Returns whether the file is still needed.
  bool add_found(const fs::path& path, const std::string& name, int archives_around) {
    try {
      return add_whole(path, name, archives_around);
    } catch (const failure& cause) {
      if (!on_damaged_ || cause.error.code() != errc::invalid_image) throw;
      on_damaged_(name, cause.error);
      return false;
    }
  }

  bool add_whole(const fs::path& path, const std::string& name, int archives_around) {
    if (system::file file(path, system::file::mode::read);
        is_archive(file.read(0, telling_bytes))) {
      add_members(file.map(), name, archives_around + 1);
      return false;
    }
    input_file input(path, name);
    if (!input.has_gpu_code() && !uses_cuda(input)) return false;
    input.archives_around = archives_around;
    if (archives_around != 0) input.scratch = scratch_;
    found.push_back(std::move(input));
    return true;
  }

  void add_members(std::string_view bytes, const std::string& name, int depth) {
    if (depth > deepest_nesting) {
      fail(errc::unsupported_format, cannot_read(name), ": archives may nest only ",
           deepest_nesting, " deep.");
    }
    const auto reading = [&](const auto& work) { return with_subject(cannot_read(name), work); };
    archive_reader members = reading([&] { return archive_reader(bytes); });
    while (reading([&] { return members.next(); })) {
      if (!members.is_regular_file()) continue;
      const std::string inner = members.is_one_stream() ? name : cat(name, '/', members.name());
      const std::string_view start = reading([&] { return members.read(telling_bytes); });
      if (!is_worth_opening(start, inner)) continue;
      const fs::path copy = reading([&] { return unpack(start, members); });
      if (!add_found(copy, inner, depth)) fs::remove(copy);
    }
  }

  fs::path unpack(std::string_view start, archive_reader& member) {
    if (!scratch_) scratch_ = std::make_shared<scratch_folder>();
    fs::path path = scratch_->path() / cat(++copies_);
    system::file copy(path, system::file::mode::create_private);
    for (std::string_view piece = start; !piece.empty(); piece = member.read(1 << 20)) {
      if ((unpacked_bytes_ += piece.size()) > most_unpacked_bytes)
        fail(errc::unsupported_format, "it unpacks to more than the limit of 32 GiB.");
      copy.write(piece);
    }
    return path;
  }

  const damage_handler& on_damaged_;
  std::shared_ptr<scratch_folder> scratch_;
  std::size_t copies_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
};

}  // namespace

bool lies_within(const fs::path& path, const fs::path& folder) {
  const fs::path way = system::real_path(fs::absolute(path))
                           .lexically_relative(system::real_path(fs::absolute(folder)));
  return !way.empty() && *way.begin() != "..";
}

input_file::input_file(const fs::path& from, std::string shown_as)
    : name(std::move(shown_as)),
      file(std::make_unique<system::file>(from, system::file::mode::read)),
      bytes(file->map()) {
  with_subject(cannot_read(name), [&] {
    contents = format::read_contents(bytes);
    format::data_search data(contents.data);
    for (const std::string_view bundle : data.take_bundles())
      bundles.push_back(std::make_unique<format::bundle_reader>(bundle));
    in_data = data.take_code();
    streams = take_code_streams(data);
    std::ranges::move(format::data_search({streams.begin(), streams.end()}).take_code(),
                      std::back_inserter(in_data));
  });
}

bool input_file::is_in_stream(const format::code_group& group) const {
  const char* const start = group.images.entries.front().payload.data();
  return std::less()(start, bytes.data()) || std::less()(bytes.data() + bytes.size(), start);
}

std::vector<input_file> open_inputs(const std::vector<std::string>& names,
                                    const damage_handler& on_damaged) {
  input_search search(on_damaged);
  for (const std::string& name : names) search.add_named(name);
  return std::move(search.found);
}

}  // namespace cudacompat::cli
