#pragma once

#include <map>
#include <mutex>

namespace cudacompat {

/// Remembers answers. Safe to share.
template <class Key, class Value>
class memo {
 public:
  /// `find()` runs outside the lock, so two threads may both run it; the first answer stands. If it
  /// fails, nothing is remembered.
  template <class Find>
  Value get(const Key& key, const Find& find) {
    std::unique_lock lock(mutex_);
    if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
    lock.unlock();
    Value answer = find();
    lock.lock();
    return answers_.emplace(key, std::move(answer)).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<Key, Value> answers_;
};

}  // namespace cudacompat
