#include "module/variant_loader.hpp"

#include "format/image/cubin.hpp"
#include "format/names/names.hpp"
#include "format/ptx/edit.hpp"

namespace cudacompat::load {

std::shared_ptr<const loaded_part> variant_loader::load(std::uint32_t part, std::string code) {
  std::unique_lock all(mutex_);
  cell& own = cells_[part];
  all.unlock();

  const std::lock_guard lock(own.mutex);
  if (own.refused) throw refusal(*own.refused);
  std::shared_ptr<const loaded_part> loaded = own.loaded.lock();
  if (loaded) return loaded;
  try {
    if (code.empty()) code = unpack(part);
    format::part_record record = reader().part(part);
    if (location.restamp_to.known()) record.flags = 0;
    loaded = std::make_shared<const loaded_part>(context_, code.c_str(), is_ptx(), record);
  } catch (const refusal& refused) {
    own.refused = refused;
    throw;
  }
  own.loaded = loaded;
  return loaded;
}

std::string variant_loader::identity_of(const format::variable_record& variable) const {
  return format::variable_identity(reader().text(variable.name), reader().text(variable.symbol));
}

std::string variant_loader::unpack(std::uint32_t part) const {
  try {
    std::string code = reader().unpack(reader().part(part));
    if (location.restamp_to.known()) code = format::restamp(code, location.restamp_to);
    if (!is_ptx()) format::check_cubin_extents(code);
    return code;
  } catch (const failure& cause) {
    // The bundle's own file may be readable again later; a cache entry is simply given up.
    if (cause.error.code() == errc::io_error && !location.unit) throw;
    throw refusal{cause.error.message(), 0, errc::invalid_image};
  }
}

}  // namespace cudacompat::load
