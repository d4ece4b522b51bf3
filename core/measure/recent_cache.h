#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <memory>
#include <string>

namespace hone {

// Keeps the most recently used values whose costs fit the capacity, and always the newest.
template <typename Value>
class RecentCache {
 public:
  explicit RecentCache(int64_t capacity) : capacity_(capacity) {}

  // Null if `key` is absent. Otherwise it counts as used.
  std::shared_ptr<Value> find(const std::string& key) {
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) {
      return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, found);
    return found->value;
  }

  // `make` returns a std::shared_ptr<Value>. It is called only if `key` is absent, after room has been made.
  template <typename Make>
  std::shared_ptr<Value> get(const std::string& key, int64_t cost, const Make& make) {
    if (std::shared_ptr<Value> found = find(key)) {
      return found;
    }
    while (!entries_.empty() && used_ + cost > capacity_) {
      used_ -= entries_.back().cost;
      entries_.pop_back();
    }
    entries_.push_front({key, cost, make()});
    used_ += cost;
    return entries_.front().value;
  }

 private:
  struct Entry {
    std::string key;
    int64_t cost;
    std::shared_ptr<Value> value;
  };

  int64_t capacity_;
  int64_t used_ = 0;
  std::list<Entry> entries_;  // Most recent first.
};

}  // namespace hone
