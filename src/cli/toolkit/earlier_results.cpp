#include "cli/toolkit/earlier_results.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "common/checksum.hpp"
#include "common/failure.hpp"
#include "system/file.hpp"

// An entry is the digest of the rest, then the result as CBOR.

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::string_view extension = ".ccstep";
constexpr std::size_t digest_size = 32;

std::string encode(const tool_result& made) {
  json files = json::object();
  for (const fs::path& file : made.files_read) files[file.u8string()] = stamp_of(file);
  std::string bytes;
  json::to_cbor({{"output", made.output}, {"log", made.log}, {"files", files}}, bytes);
  return digest(bytes) + bytes;
}

/// Nothing if the entry is damaged or out of date.
std::optional<tool_result> decode(std::string_view entry) {
  const std::string_view bytes = entry.substr(std::min(digest_size, entry.size()));
  if (!starts_with(entry, digest(bytes))) return std::nullopt;
  const json fields = json::from_cbor(bytes);
  tool_result kept{fields.at("output"), fields.at("log")};
  for (const auto& [name, stamp] : fields.at("files").items()) {
    if (stamp != stamp_of(kept.files_read.emplace_back(fs::u8path(name)))) return std::nullopt;
  }
  return kept;
}

}  // namespace

earlier_results::earlier_results(fs::path folder) : folder_(std::move(folder)) {
  if (!folder_.empty()) fs::create_directories(folder_);
}

tool_result earlier_results::get(std::string_view recipe, const std::function<tool_result()>& run) {
  if (folder_.empty()) return run();
  const fs::path entry = folder_ / cat(digest(recipe), extension);
  {
    const std::lock_guard lock(mutex_);
    used_.insert(entry);
  }
  std::optional<tool_result> kept;
  at_best([&] { kept = decode(system::read_file(entry)); });
  if (kept) return std::move(*kept);

  const fs::file_time_type start = fs::file_time_type::clock::now();
  tool_result made = run();
  at_best([&] {
    const std::string bytes = encode(made);
    // A file that was saved during the run may have been read before that.
    const auto is_older = [&](const fs::path& file) { return fs::last_write_time(file) < start; };
    if (std::all_of(made.files_read.begin(), made.files_read.end(), is_older))
      system::replace_file(entry, bytes);
  });
  return made;
}

void earlier_results::drop_unused() const {
  for (const fs::path& file : system::list_folder(folder_)) {
    if (file.extension() == extension && used_.count(file) == 0) at_best([&] { fs::remove(file); });
  }
}

std::string stamp_of(const fs::path& file) {
  std::error_code missing;
  return cat(fs::file_size(file, missing), ' ',
             fs::last_write_time(file, missing).time_since_epoch().count());
}

}  // namespace cudacompat::cli
