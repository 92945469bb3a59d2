// The table's file, format 1: a map from keys to values that only grows at its end.
//
//   file    = FileHeader commit...
//   commit  = CommitHeader (branch | leaf)...
//   branch  = 16 references, one for each value of the next four bits of a key's hash
//   leaf    = the key's size, the value's size, the key, the value, and padding to four bytes
//
// A *reference* is an offset in the file, with its low bit set for a leaf, or 0 for nothing. A
// commit holds the leaves that changed and new copies of the branches above them. Earlier bytes
// never change, so a reader needs no lock, and a commit that is cut short is simply not there yet.
// Numbers are in the machine's own byte order, since the file never leaves the machine.
//
// LMDB has no checksums, crashes on a damaged page, and needs its readers to write to a lock file.

#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace uptier::table {

using std::string_view;

// The agent writes the same bytes to both files, so that one serves while the other is damaged.
inline constexpr std::array<string_view, 2> kFileNames = {"table", "table.copy"};

inline constexpr string_view kMagic = "uptier-table ";
inline constexpr string_view kFirstLine = "uptier-table 1\n";

struct FileHeader {
  std::array<char, 16> first_line;
  uint64_t seed;  // Random, so that no customer can choose names that collide.
};

struct CommitHeader {
  uint64_t checksum;  // Of the rest of the commit, seeded with the checksum before it.
  uint32_t end;
  uint32_t root;
};

using Branch = std::array<uint32_t, 16>;
inline constexpr uint32_t kLeafBit = 1;

// Two keys have parted long before this depth, so it only ends a cycle in a damaged file.
inline constexpr int kMostDepth = 64;

// Returns the value at `offset`, or zeros if that is not within `bytes`.
template <typename Value>
Value Load(string_view bytes, size_t offset) {
  Value value{};
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset)
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

template <typename Value>
string_view BytesOf(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

uint64_t Hash(string_view bytes, uint64_t seed);

// The slots that a key takes in the branches from the root down.
class KeyPath {
 public:
  KeyPath(string_view key, uint64_t seed) : key_(key), seed_(seed), hash_(Hash(key, seed)) {}

  size_t SlotAt(int depth) const {
    const uint64_t hash = depth < 16 ? hash_ : Hash(key_, seed_ + depth / 16);
    return hash >> (depth % 16 * 4) & 15;
  }

 private:
  string_view key_;
  uint64_t seed_;
  uint64_t hash_;
};

struct Leaf {
  string_view key;
  string_view value;
};

// The map as of one commit. Whatever `bytes` holds, nothing outside it is read.
struct Snapshot {
  string_view bytes;  // The file up to the commit's end. Empty if there is no commit.
  uint64_t seed = 0;
  uint64_t checksum = 0;
  uint32_t root = 0;

  // Returns the value of `key`, which is empty if it has none.
  string_view Find(string_view key) const;
  Leaf LeafAt(uint32_t reference) const;
};

// Returns the last commit of `file` that is whole, as are all those before it. `known` is empty, or
// an earlier result for the same file, whose bytes are then not checked again.
Snapshot LastGoodCommit(string_view file, const Snapshot& known);

// Returns why `file` has no good commit.
std::string WhyUnreadable(string_view file);

}  // namespace uptier::table
