// A sorted map whose copies share all that they have not changed. A copy takes constant time, and
// a change logarithmic time, so each plan version can have a map of its own.
//
//   PersistentMap<std::string, int> before = {{"a", 1}};
//   PersistentMap<std::string, int> after = before;
//   after.Set("b", 2);  // `before` still has one entry.
//
// Debian 12 packages no library of persistent containers.

#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <ranges>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/inlined_vector.h"

namespace uptier {

// A copy-on-write B+ tree. Threads may read one map at once, and each may change its own copy while
// the map that it copied is alive. A change invalidates the changed map's iterators and pointers.
template <typename Key, typename Value = std::monostate>
class PersistentMap {
  struct Node;

 public:
  using value_type = std::pair<Key, Value>;

  class const_iterator {
   public:
    using value_type = PersistentMap::value_type;
    using difference_type = ptrdiff_t;
    using iterator_category = std::forward_iterator_tag;

    const value_type& operator*() const { return path_.back().first->entries[path_.back().second]; }
    const value_type* operator->() const { return &**this; }
    bool operator==(const const_iterator&) const = default;

    const_iterator& operator++() {
      ++path_.back().second;
      Settle();
      return *this;
    }
    const_iterator operator++(int) { return std::exchange(*this, ++const_iterator(*this)); }

   private:
    friend PersistentMap;

    // Moves on to the first entry at or after the position.
    void Settle() {
      while (!path_.empty()) {
        const auto [node, index] = path_.back();
        if (index < node->entries.size()) return;
        if (index < node->children.size()) {
          path_.emplace_back(node->children[index].second.get(), 0);
          continue;
        }
        path_.pop_back();
        if (!path_.empty()) ++path_.back().second;
      }
    }

    // A node and an index into it, for each level from the root down. Empty at the end.
    absl::InlinedVector<std::pair<const Node*, size_t>, 5> path_;
  };

  PersistentMap() = default;
  PersistentMap(std::initializer_list<value_type> entries) {
    for (const auto& [key, value] : entries) Set(key, value);
  }

  size_t size() const { return root_ == nullptr ? 0 : size_; }
  bool empty() const { return size() == 0; }

  const_iterator end() const { return {}; }
  const_iterator begin() const {
    const_iterator first;
    if (root_ != nullptr) first.path_.emplace_back(root_.get(), 0);
    first.Settle();
    return first;
  }

  // Returns the entry with the greatest key. The map must not be empty.
  const value_type& back() const {
    const Node* node = root_.get();
    while (!node->is_leaf()) node = node->children.back().second.get();
    return node->entries.back();
  }

  // Returns the entries whose keys are not less than `key`.
  std::ranges::subrange<const_iterator> From(const Key& key) const {
    const_iterator first;
    for (const Node* node = root_.get(); node != nullptr;) {
      const size_t index = node->IndexFor(key);
      first.path_.emplace_back(node, index);
      node = node->is_leaf() ? nullptr : node->children[index].second.get();
    }
    first.Settle();
    return {first, end()};
  }

  // Returns the value of `key`, or null if it has none.
  const Value* Find(const Key& key) const {
    const Node* node = root_.get();
    if (node == nullptr) return nullptr;
    while (!node->is_leaf()) node = node->children[node->IndexFor(key)].second.get();
    const size_t index = node->IndexFor(key);
    return node->HasAt(index, key) ? &node->entries[index].second : nullptr;
  }
  bool contains(const Key& key) const { return Find(key) != nullptr; }

  // Adds or replaces the value of `key`. An equal key that is already there is kept.
  void Set(const Key& key, Value value = {}) {
    size_ = size();
    if (root_ == nullptr) root_ = std::make_shared<Node>();
    if (std::shared_ptr<Node> upper = Insert(root_, key, std::move(value))) {
      root_ = std::make_shared<Node>(
          Node{.children = {{root_->first_key(), root_}, {upper->first_key(), upper}}});
    }
  }

  void Erase(const Key& key) {
    if (!contains(key)) return;
    --size_;
    if (Remove(root_, key)) root_ = nullptr;
  }

 private:
  static constexpr size_t kMostPerNode = 32;

  // A leaf has entries, and any other node has children. Nodes are never merged, only dropped when
  // they are empty, which keeps the height logarithmic in the number of insertions.
  struct Node {
    std::vector<value_type> entries;
    // Each child but the first holds no key that is less than its own key here.
    std::vector<std::pair<Key, std::shared_ptr<Node>>> children;

    bool is_leaf() const { return children.empty(); }
    const Key& first_key() const { return is_leaf() ? entries[0].first : children[0].first; }
    bool HasAt(size_t index, const Key& key) const {
      return index < entries.size() && entries[index].first == key;
    }

    // Returns the index of the entry or child where `key` is, or would go.
    size_t IndexFor(const Key& key) const {
      const auto before = [&](const auto& entry) { return entry.first < key; };
      const auto not_after = [&](const auto& child) { return !(key < child.first); };
      if (is_leaf())
        return std::partition_point(entries.begin(), entries.end(), before) - entries.begin();
      return std::partition_point(children.begin() + 1, children.end(), not_after) -
             children.begin() - 1;
    }
  };

  // Returns `node` for writing, after replacing it with a copy if another map shares it.
  static Node& Own(std::shared_ptr<Node>& node) {
    if (node.use_count() > 1) node = std::make_shared<Node>(*node);
    return *node;
  }

  template <typename Items>
  static Items TakeUpperHalf(Items& items) {
    const auto middle = items.begin() + std::ssize(items) / 2;
    Items upper(std::make_move_iterator(middle), std::make_move_iterator(items.end()));
    items.erase(middle, items.end());
    items.shrink_to_fit();
    return upper;
  }

  // Returns the upper half of `shared` if it had to be split, and otherwise null.
  std::shared_ptr<Node> Insert(std::shared_ptr<Node>& shared, const Key& key, Value&& value) {
    Node& node = Own(shared);
    const size_t index = node.IndexFor(key);
    if (node.HasAt(index, key)) {
      node.entries[index].second = std::move(value);
    } else if (node.is_leaf()) {
      node.entries.emplace(node.entries.begin() + index, key, std::move(value));
      ++size_;
    } else if (auto upper = Insert(node.children[index].second, key, std::move(value))) {
      node.children.emplace(node.children.begin() + index + 1, upper->first_key(), upper);
    }
    if (node.entries.size() + node.children.size() <= kMostPerNode) return nullptr;
    return std::make_shared<Node>(Node{TakeUpperHalf(node.entries), TakeUpperHalf(node.children)});
  }

  // Removes `key`, which must be there. Returns whether that left `shared` empty.
  static bool Remove(std::shared_ptr<Node>& shared, const Key& key) {
    Node& node = Own(shared);
    const size_t index = node.IndexFor(key);
    if (node.is_leaf()) {
      node.entries.erase(node.entries.begin() + index);
    } else if (Remove(node.children[index].second, key)) {
      node.children.erase(node.children.begin() + index);
    }
    return node.entries.empty() && node.children.empty();
  }

  std::shared_ptr<Node> root_;
  size_t size_ = 0;  // Means nothing if `root_` is null, as after a move.
};

template <typename Key>
using PersistentSet = PersistentMap<Key>;

}  // namespace uptier
