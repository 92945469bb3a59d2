// A hash map whose copies share all that they do not change.

#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <memory>

namespace uptier::edge {

// `Map` is one of Abseil's hash maps. The keys are split among 256 of them by their hash, and an
// edit copies only the one that it touches, the first time. A copy may be edited while other
// threads read the original, which must outlive the edits.
template <typename Map>
class ShardedMap {
 public:
  using Value = typename Map::mapped_type;

  // Returns the value of `key`, or null.
  const Value* Find(const auto& key) const {
    const size_t hash = typename Map::hasher()(key);
    const Map* shard = shards_[hash >> kShift].get();
    if (shard == nullptr) return nullptr;
    const auto found = shard->find(key, hash);
    return found == shard->end() ? nullptr : &found->second;
  }

  bool empty() const { return size_ == 0; }

  Value& operator[](const auto& key) {
    const auto [entry, is_new] = OwnShardOf(key).try_emplace(key);
    size_ += is_new ? 1 : 0;
    return entry->second;
  }

  void Erase(const auto& key) {
    if (Find(key) != nullptr) size_ -= OwnShardOf(key).erase(key);
  }

 private:
  static constexpr int kShardBits = 8;
  static constexpr int kShift = std::numeric_limits<size_t>::digits - kShardBits;

  Map& OwnShardOf(const auto& key) {
    std::shared_ptr<Map>& shard = shards_[typename Map::hasher()(key) >> kShift];
    if (shard == nullptr) shard = std::make_shared<Map>();
    if (shard.use_count() > 1) shard = std::make_shared<Map>(*shard);
    return *shard;
  }

  std::array<std::shared_ptr<Map>, size_t{1} << kShardBits> shards_;
  size_t size_ = 0;
};

}  // namespace uptier::edge
