#include "edge/table/layout.h"

#include <xxhash.h>

namespace uptier::table {

uint64_t Hash(string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Leaf Snapshot::LeafAt(uint32_t reference) const {
  using Sizes = std::array<uint32_t, 2>;
  const size_t offset = reference & ~kLeafBit;
  const auto [key_size, value_size] = Load<Sizes>(bytes, offset);
  const size_t first = offset + sizeof(Sizes);
  if (first + key_size + value_size > bytes.size()) return {};
  return {bytes.substr(first, key_size), bytes.substr(first + key_size, value_size)};
}

string_view Snapshot::Find(string_view key) const {
  const KeyPath path(key, seed);
  uint32_t reference = root;
  for (int depth = 0; depth < kMostDepth && reference != 0; ++depth) {
    if ((reference & kLeafBit) != 0) {
      const Leaf leaf = LeafAt(reference);
      return leaf.key == key ? leaf.value : string_view();
    }
    reference = Load<uint32_t>(bytes, reference + path.SlotAt(depth) * sizeof reference);
  }
  return {};
}

Snapshot LastGoodCommit(string_view file, const Snapshot& known) {
  if (!file.starts_with(kFirstLine) || file.size() < known.bytes.size()) return {};
  Snapshot good = known;
  good.bytes = file.substr(0, known.bytes.size());
  if (good.bytes.empty()) good.seed = good.checksum = Load<FileHeader>(file, 0).seed;
  for (size_t first = std::max(good.bytes.size(), sizeof(FileHeader));;) {
    const auto commit = Load<CommitHeader>(file, first);
    if (commit.end < first + sizeof commit || commit.end > file.size()) break;
    const string_view bytes = file.substr(0, commit.end);
    if (Hash(bytes.substr(first + sizeof commit.checksum), good.checksum) != commit.checksum) break;
    good = {bytes, good.seed, commit.checksum, commit.root};
    first = commit.end;
  }
  return good;
}

std::string WhyUnreadable(string_view file) {
  const char format = Load<char>(file, kMagic.size());
  if (file.starts_with(kMagic) && !file.starts_with(kFirstLine) && format >= '1' && format <= '9')
    return "it has a newer format than this module reads: upgrade the module";
  return "it is damaged";
}

}  // namespace uptier::table
