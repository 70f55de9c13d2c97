#include "module/variant_loader.hpp"

#include <cudacompat/driver_table.hpp>

#include <algorithm>

#include "format/image/cubin.hpp"
#include "format/names/names.hpp"
#include "format/ptx/imports.hpp"
#include "format/ptx/reader.hpp"
#include "module/device_link.hpp"

namespace cudacompat::load {
namespace {

std::vector<std::string_view> borrowed_symbols(const needed_part& needed) {
  std::vector<std::string_view> symbols;
  symbols.reserve(needed.borrowed.size());
  for (const format::variable_record& each : needed.borrowed)
    symbols.push_back(needed.loader->reader().text(each.symbol));
  return symbols;
}

bool defines_managed(const needed_part& needed) {
  const std::vector<format::variable_record> all = needed.variables();
  return std::ranges::any_of(all, [](const format::variable_record& each) {
    return each.space == format::memory_space::managed && each.is_imported == 0;
  });
}

bool is_relocatable(const needed_part& needed) {
  return (needed.loader->reader().part(needed.part).flags & format::part_record::relocatable) != 0;
}

/// More than the splitter puts into a part unless the kernels must stay together.
bool has_much_to_compile(std::string_view ptx) {
  constexpr std::size_t usual_bytes = 128 << 10;
  return ptx.size() > usual_bytes && text_after(ptx, ".entry").contains(".entry");
}

}  // namespace

std::vector<format::variable_record> needed_part::variables() const {
  return loader->reader().variables(loader->reader().part(part));
}

std::string needed_part::code_key() const {
  return cat(loader->unit_of(part), ' ', loader->reader().part(part).checksum, ' ',
             loader->location.restamp_to, ' ', join(borrowed_symbols(*this), " "),
             is_relocatable(*this) ? cat(" linked for ", loader->gpu()) : "");
}

std::shared_ptr<const loaded_part> variant_loader::load(const needed_part& needed,
                                                        std::optional<part_code> code) {
  std::unique_lock all(mutex_);
  cell& own = cells_[{needed.part, join(borrowed_symbols(needed), " ")}];
  all.unlock();

  const std::lock_guard lock(own.mutex);
  if (own.refused) throw refusal(*own.refused);
  std::shared_ptr<const loaded_part> loaded = own.loaded.lock();
  if (loaded) return loaded;
  if (!code) code = unpack(needed);
  const system::driver& cuda = context_->cuda;
  const bool is_shared = defines_managed(needed) && library::is_offered_by(cuda);
  while (!loaded) {
    try {
      if (is_relocatable(needed)) code = link(*code);
      loaded = std::make_shared<const loaded_part>(
          context_, *code,
          is_shared ? managed_.library_of(cuda, needed.code_key(), *code) : nullptr);
    } catch (const refusal& refused) {
      // A kernel that needs a newer driver must not take the others of its part with it.
      const bool is_lowered = location.restamp_to.known() && !is_relocatable(needed);
      if (is_lowered && format::remove_blamed(code->bytes, refused.log, code->left_out)) continue;
      own.refused = refused;
      throw;
    }
  }
  own.loaded = loaded;
  return loaded;
}

part_code variant_loader::unpack(const needed_part& needed, format::part_unpacker* series) const {
  try {
    const format::part_record record = reader().part(needed.part);
    part_code code{series != nullptr ? std::string(series->unpack(reader(), needed.part))
                                     : format::unpack_part(reader(), needed.part),
                   is_ptx(), false, record};
    if (!code.needs_jit) {
      format::check_cubin_extents(code.bytes);
      return code;
    }
    code.ptxas_options = reader().text(reader().details_of_part(needed.part).ptxas_options);
    if (is_relocatable(needed)) {
      if (!needed.borrowed.empty())
        throw second_copy_of(reader().text(needed.borrowed.front().name));
      return code;
    }
    fit_to_driver(code);
    if (!needed.borrowed.empty()) {
      std::optional<std::string> ptx =
          format::borrow_variables(code.bytes, borrowed_symbols(needed));
      if (!ptx) throw second_copy_of(reader().text(needed.borrowed.front().name));
      code.bytes = std::move(*ptx);
    }
    code.has_much_to_compile = has_much_to_compile(code.bytes);
    return code;
  } catch (const failure& cause) {
    // The bundle's own file may be readable again later; a cache entry is simply given up.
    if (cause.error.code() == errc::io_error && !location.unit) throw;
    throw refusal{cause.error.message(), 0, errc::invalid_image};
  }
}

void variant_loader::fit_to_driver(part_code& ptx) const {
  const ptx_version readable = release_of(context_->cuda.version()).ptx;
  if (location.restamp_to.known()) {
    ptx.restamp_to(location.restamp_to);
  } else if (format::version_from<ptx_version>(ptx.record.isa) <= readable &&
             format::describe_ptx(ptx.bytes).isa > readable) {
    ptx.lower_to(readable);
  }
}

part_code variant_loader::link(const part_code& sources) const {
  std::vector<part_code> inputs;
  for (const std::string_view each : split(sources.bytes, format::between_linked_sources))
    fit_to_driver(inputs.emplace_back(
        part_code{std::string(each), true, false, sources.record, sources.ptxas_options}));
  return link_device_code(*context_, std::move(inputs));
}

variable_key variant_loader::key_of(std::uint32_t part,
                                    const format::variable_record& variable) const {
  return {unit_of(part),
          format::variable_identity(reader().text(variable.name), reader().text(variable.symbol))};
}

auto variant_loader::definitions() -> const std::map<variable_key, definition>& {
  const std::lock_guard lock(mutex_);
  if (definitions_) return *definitions_;
  std::map<variable_key, definition> found;
  const format::variant_record variant = reader().variant(location.variant);
  for (std::uint32_t part = variant.first_part; part - variant.first_part < variant.part_count;
       ++part) {
    for (const format::variable_record& each : reader().variables(reader().part(part))) {
      if (each.is_imported == 0)
        found.try_emplace(key_of(part, each), definition{each, {}})
            .first->second.parts.push_back(part);
    }
  }
  return definitions_.emplace(std::move(found));
}

refusal second_copy_of(std::string_view variable) {
  return {cat("it would get a second copy of variable ", in_quotes(variable)), 0,
          errc::duplicate_variable};
}

}  // namespace cudacompat::load
