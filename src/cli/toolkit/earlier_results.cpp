#include "cli/toolkit/earlier_results.hpp"

#include <nlohmann/json.hpp>
#include <optional>

#include "common/checksum.hpp"
#include "common/failure.hpp"
#include "common/utf8.hpp"
#include "system/file.hpp"

// An entry is the digest of the rest, then the log and the output as CBOR.

namespace cudacompat::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::string_view extension = ".ccstep";
constexpr std::size_t digest_size = 32;

std::string encode(const tool_result& made) {
  std::string bytes;
  json::to_cbor(json::array({made.log, made.output}), bytes);
  return digest(bytes) + bytes;
}

/// Nothing if the entry is damaged.
std::optional<tool_result> decode(std::string_view entry) {
  const std::string_view bytes = entry.substr(std::min(digest_size, entry.size()));
  if (!entry.starts_with(digest(bytes))) return std::nullopt;
  const json fields = json::from_cbor(bytes);
  return tool_result{true, fields.at(0), fields.at(1)};
}

}  // namespace

earlier_results::earlier_results(fs::path folder) : folder_(std::move(folder)) {
  std::error_code problem;
  if (!folder_.empty()) fs::create_directories(folder_, problem);
  if (problem)
    fail(errc::io_error, "Cannot create ", in_quotes(utf8(folder_)), ": ", problem.message(), ".");
}

tool_result earlier_results::get(std::string_view recipe, const std::function<tool_result()>& run) {
  if (folder_.empty()) return run();
  const fs::path entry = folder_ / cat(digest(recipe), extension);
  {
    const std::lock_guard lock(mutex_);
    used_.insert(entry);
  }
  std::optional<tool_result> kept;
  ignoring_failure([&] { kept = decode(system::read_file(entry)); });
  if (kept) return std::move(*kept);

  tool_result made = run();
  if (made.succeeded) ignoring_failure([&] { system::replace_file(entry, encode(made)); });
  return made;
}

void earlier_results::drop_unused() const {
  for (const fs::path& file : system::list_folder(folder_)) {
    if (file.extension() == extension && !used_.contains(file))
      ignoring_failure([&] { fs::remove(file); });
  }
}

std::string stamp_of(const fs::path& tool) {
  std::error_code missing;
  return cat(utf8(tool), ' ', fs::file_size(tool, missing), ' ',
             fs::last_write_time(tool, missing).time_since_epoch().count(), '\n');
}

}  // namespace cudacompat::cli
