#include "cli/widen/wheel.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>

#include "cli/inputs/archive.hpp"
#include "cli/widen/zip_writer.hpp"
#include "common/text.hpp"

namespace cudacompat::cli {
namespace {

/// In base64 as URLs have it, without padding.
std::string record_hash(std::string_view bytes) {
  unsigned char hash[SHA256_DIGEST_LENGTH];
  unsigned char letters[2 * sizeof hash];
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), hash);
  std::string text(letters, letters + EVP_EncodeBlock(letters, hash, sizeof hash));
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return "sha256=" + text;
}

/// The file that the first field of a line of CSV names.
std::string unquoted(std::string_view field) {
  if (field.size() < 2 || !field.starts_with('"')) return std::string(field);
  std::string name;
  for (std::size_t i = 1; i + 1 < field.size(); i += field[i] == '"' ? 2 : 1) name += field[i];
  return name;
}

std::string updated_record(std::string_view record,
                           const std::map<std::string, std::string>& members) {
  std::string updated;
  while (!record.empty()) {
    const std::string_view line = take_line(record);
    std::string_view field =
        line.substr(0, line.rfind(','));  // Neither of the last two has a comma.
    field = field.substr(0, field.rfind(','));
    const auto member = members.find(unquoted(field));
    if (member == members.end()) {
      updated += line;
    } else {
      updated += cat(field, ',', record_hash(member->second), ',', member->second.size(),
                     line.substr(line.find_last_not_of("\r\n") + 1));
    }
  }
  return updated;
}

}  // namespace

std::string with_members_replaced(std::string_view zip,
                                  const std::map<std::string, std::string>& members) {
  archive_reader in(zip);
  zip_writer out;
  while (in.next()) {
    const std::string name = in.name();
    std::string bytes = in.link_target();
    if (const auto found = members.find(name); found != members.end()) {
      bytes = found->second;
    } else if (in.is_regular_file()) {
      for (std::string_view piece; !(piece = in.read(1 << 20)).empty();) bytes += piece;
    }
    if (name.ends_with(".dist-info/RECORD") && std::ranges::count(name, '/') == 1)
      bytes = updated_record(bytes, members);
    out.add(name, in.mode(), in.time(), bytes);
  }
  return std::move(out).finish();
}

}  // namespace cudacompat::cli
