#pragma once

#include <memory>

#include "common/memo.hpp"
#include "fatbin/fatbin_plan.hpp"
#include "fatbin/split_entry.hpp"
#include "format/image/cubin.hpp"
#include "module/part_code.hpp"

namespace cudacompat::load {

using shared_code = std::shared_ptr<const part_code>;

/// A fatbin of the program, with what has been made of its entries. Safe to share.
class opened_fatbin {
 public:
  explicit opened_fatbin(const void* start) : entries(format::read_fatbin_at(start).entries) {}

  fatbin_plan plan_on(const machine& host, const fatbin_policy& policy) {
    return {entries, host, policy, [&](std::size_t entry) { return describe(entry); }};
  }

  image describe(std::size_t entry) { return format::describe_cubin(cubin(entry)->in_place); }

  /// It lives as long as this does.
  shared_code cubin(std::size_t entry) {
    return cubins_.get(entry, [&] {
      const format::fatbin_entry& stored = entries[entry];
      auto made = std::make_shared<part_code>();
      if (stored.code.codec != compression::none) made->bytes = stored.unpack();
      made->in_place = made->bytes.empty() ? stored.payload : made->bytes;
      return made;
    });
  }

  split_entry& parts(std::size_t entry) {
    return *parts_.get(entry, [&] { return std::make_shared<split_entry>(entries[entry]); });
  }

  const std::vector<format::fatbin_entry> entries;

 private:
  memo<std::size_t, shared_code> cubins_;
  memo<std::size_t, std::shared_ptr<split_entry>> parts_;
};

}  // namespace cudacompat::load
