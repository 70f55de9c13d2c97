#include "module/variable_table.hpp"

#include <algorithm>

#include "format/ptx/imports.hpp"

namespace cudacompat::load {
namespace {

using format::variable_record;
using system::device_address;

bool is_borrowed(const needed_part& needed, const variable_record& record) {
  return std::ranges::any_of(
      needed.borrowed, [&](const variable_record& each) { return each.symbol == record.symbol; });
}

/// Copies on a stream of its own: the default one would wait for the app's streams, or break their
/// capture.
void upload(const system::driver& cuda,
            const std::vector<std::pair<device_address, std::vector<device_address>>>& tables) {
  constexpr unsigned non_blocking = 1;
  const outside_capture relaxed(cuda);
  CUstream_st* stream = nullptr;
  cuda.check(cuda.stream_create(&stream, non_blocking), "create a stream");
  const auto destroy = [&](CUstream_st* made) { cuda.stream_destroy(made); };
  const std::unique_ptr<CUstream_st, decltype(destroy)> owner(stream, destroy);
  for (const auto& [table, addresses] : tables) {
    cuda.check(cuda.copy(table, system::address_of(addresses.data()),
                         addresses.size() * sizeof(device_address), stream),
               "link the code to its variables");
  }
  cuda.check(cuda.stream_synchronize(stream), "link the code to its variables");
}

}  // namespace

std::vector<variable_record> variable_table::to_borrow(const needed_part& needed) const {
  needed_part decided{needed.loader, needed.part};
  std::vector<std::pair<variable_record, const managed_variables::variable*>> shared;
  for (const variable_record& record : needed.variables()) {
    const variable_key key = needed.loader->key_of(needed.part, record);
    if (const auto known = variables_.find(key); known != variables_.end()) {
      if (known->second.size != record.size) throw second_copy_of(key.second);
      if (record.is_imported == 0 && known->second.origin != needed.loader)
        decided.borrowed.push_back(record);
    } else if (record.space == format::memory_space::managed && record.is_imported == 0) {
      const managed_variables::variable* other = managed_.find(key);
      if (other != nullptr && other->size != record.size) throw second_copy_of(key.second);
      if (other != nullptr) shared.emplace_back(record, other);
    }
  }
  // The library that holds them in another context gives them to this one too.
  const bool is_same_library = std::ranges::all_of(shared, [&](const auto& each) {
    return each.second->its_library && each.second->code_key == decided.code_key();
  });
  for (const auto& each : shared) {
    if (!is_same_library) decided.borrowed.push_back(each.first);
  }
  if (!decided.borrowed.empty() && !needed.loader->is_ptx())
    throw second_copy_of(needed.loader->reader().text(decided.borrowed.front().name));
  return std::move(decided.borrowed);
}

std::vector<std::uint32_t> variable_table::to_import_from(const needed_part& needed) const {
  std::vector<std::uint32_t> parts;
  for (const variable_record& record : needed.variables()) {
    if (record.is_imported == 0) continue;
    const variable_key key = needed.loader->key_of(needed.part, record);
    if (variables_.contains(key)) continue;
    const auto& defined = needed.loader->definitions();
    const auto found = defined.find(key);
    if (found == defined.end())
      throw refusal{cat("no part defines ", in_quotes(key.second)), 0, errc::invalid_image};
    parts.push_back(found->second.parts.front());
  }
  return parts;
}

void variable_table::add(const std::vector<const needed_part*>& parts) {
  variable_map added;
  std::map<variable_key, managed_variables::variable> added_managed;
  std::uint64_t managed_context = managed_context_;
  for (const needed_part* needed : parts) {
    for (const variable_record& record : needed->variables()) {
      if (record.is_imported != 0) continue;
      const variable_key key = needed->loader->key_of(needed->part, record);
      const bool borrows = is_borrowed(*needed, record);
      if (borrows && variables_.contains(key)) continue;
      copy own{needed->loaded.get(), needed->loader->reader().text(record.symbol).data()};
      const bool is_managed = record.space == format::memory_space::managed;
      const managed_variables::variable* shared = is_managed ? managed_.find(key) : nullptr;
      if (borrows && shared == nullptr)
        throw second_copy_of(key.second);  // Its context just ended.
      if (borrows) {
        own.known_address = shared->address;
        // A handle can watch the life of one lender.
        const std::uint64_t lender = shared->its_library ? 0 : shared->its_context->id;
        if (lender != 0 && managed_context != 0 && lender != managed_context)
          throw second_copy_of(key.second);
        if (lender != 0) managed_context = lender;

      } else if (is_managed && shared == nullptr) {
        const auto& library = needed->loaded->its_library();
        added_managed[key] = {own.address(), record.size, needed->code_key(), library,
                              library ? nullptr : context_};
      }
      added.try_emplace(key, variable{needed->loader, record.size, {}})
          .first->second.copies.push_back(own);
    }
  }
  fill_address_tables(parts, added);

  // The driver has no say from here on.
  variables_.merge(added);
  for (const auto& [key, more] : added) {
    std::vector<copy>& copies = variables_.at(key).copies;
    copies.insert(copies.end(), more.copies.begin(), more.copies.end());
  }
  for (auto& [key, each] : added_managed) managed_.add(key, std::move(each));
  managed_context_ = managed_context;
}

void variable_table::fill_address_tables(const std::vector<const needed_part*>& parts,
                                         const variable_map& added) const {
  std::vector<std::pair<device_address, std::vector<device_address>>> tables;
  for (const needed_part* needed : parts) {
    const auto add_table = [&](const char* name, const std::vector<variable_record>& records) {
      if (records.empty()) return;
      std::vector<device_address> addresses;
      for (const variable_record& record : records) {
        const variable_key key = needed->loader->key_of(needed->part, record);
        const variable& used = (variables_.contains(key) ? variables_ : added).at(key);
        addresses.push_back(used.copies.front().address());
      }
      tables.emplace_back(needed->loaded->address_of(name), std::move(addresses));
    };
    std::vector<variable_record> imports = needed->variables();
    std::erase_if(imports, [](const variable_record& each) { return each.is_imported == 0; });
    add_table(format::imported_addresses, imports);
    add_table(format::borrowed_addresses, needed->borrowed);
  }
  if (!tables.empty()) upload(context_->cuda, tables);
}

variant_loader* variable_table::origin_of(const variable_key& key) const {
  const auto found = variables_.find(key);
  return found != variables_.end() ? found->second.origin : nullptr;
}

detail::variable_place variable_table::place_of(const variable_key& key) const {
  const variable& found = variables_.at(key);
  detail::variable_place place{found.size, {}};
  for (const copy& each : found.copies) place.copies.push_back(system::pointer_to(each.address()));
  return place;
}

}  // namespace cudacompat::load
