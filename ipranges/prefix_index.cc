#include "ipranges/prefix_index.h"

#include <algorithm>
#include <limits>

#include "absl/container/flat_hash_map.h"

namespace uptier {

// Builds the IPv4 tables. It visits the addresses in order, so its place among the runs only moves
// forward.
class PrefixIndex::Ipv4Builder {
 public:
  // `run` holds 0.0.0.0, and `last_run` the last address.
  Ipv4Builder(PrefixIndex& index, size_t run, size_t last_run)
      : index_(index), run_(run), last_run_(last_run) {}

  void Build() {
    index_.patterns_.emplace_back();  // For a node with one slot.
    for (uint32_t block = 0; block <= UINT16_MAX; ++block) {
      const bool whole = IsOneRun(block << 16, 1 << 16);
      const auto first_node = static_cast<uint32_t>(index_.nodes_.size());
      if (whole && block > 0 && index_.blocks_.back().mask == 0 &&
          index_.slots_.back() == match()) {
        index_.blocks_.push_back(index_.blocks_.back());
        continue;
      }
      index_.blocks_.push_back({first_node, whole ? 0U : 0xFF});
      for (uint32_t byte = 0; byte <= index_.blocks_.back().mask; ++byte)
        index_.nodes_.push_back(MakeNode(block << 16 | byte << 8));
    }
  }

 private:
  uint32_t match() const { return index_.run_matches_[run_]; }

  uint64_t EndOfRun() const {
    return run_ == last_run_ ? uint64_t{1} << 32
                             : static_cast<uint32_t>(index_.run_starts_[run_ + 1].bits());
  }

  void MoveTo(uint64_t address) {
    while (EndOfRun() <= address) ++run_;
  }

  bool IsOneRun(uint64_t first, uint32_t size) {
    MoveTo(first);
    return EndOfRun() >= first + size;
  }

  Node MakeNode(uint32_t first) {
    std::vector<uint32_t>& slots = index_.slots_;
    Pattern pattern;
    if (IsOneRun(first, pattern.size())) {
      if (slots.empty() || slots.back() != match()) slots.push_back(match());
      return {static_cast<uint32_t>(slots.size() - 1), 0};
    }
    const auto first_slot = static_cast<uint32_t>(slots.size());
    for (uint64_t byte = 0; byte < pattern.size();) {
      MoveTo(first + byte);
      const uint64_t end = std::min<uint64_t>(EndOfRun() - first, pattern.size());
      std::fill(pattern.begin() + byte, pattern.begin() + end, slots.size() - first_slot);
      slots.push_back(match());
      byte = end;
    }
    const auto [known, is_new] = known_patterns_.try_emplace(pattern, index_.patterns_.size());
    if (is_new) index_.patterns_.push_back(pattern);
    return {first_slot, known->second};
  }

  PrefixIndex& index_;
  size_t run_;
  const size_t last_run_;
  absl::flat_hash_map<Pattern, uint32_t> known_patterns_;
};

PrefixIndex::PrefixIndex(std::span<const IpPrefix> prefixes) {
  std::vector<uint32_t> open;  // The prefixes around the current address, the longest last.
  const auto close_longest = [&] {
    const absl::uint128 last = prefixes[open.back()].last().bits();
    open.pop_back();
    if (last == absl::Uint128Max()) return;
    BeginRun(IpAddress(last + 1), open.empty() ? kNoMatch : open.back());
  };

  BeginRun(IpAddress(), kNoMatch);
  for (uint32_t i = 0; i < prefixes.size(); ++i) {
    while (!open.empty() && !prefixes[open.back()].Contains(prefixes[i].first())) close_longest();
    BeginRun(prefixes[i].first(), i);
    open.push_back(i);
  }
  while (!open.empty()) close_longest();

  const size_t first = RunOf(IpAddress::V4(0));
  const size_t last = RunOf(IpAddress::V4(UINT32_MAX));
  Ipv4Builder(*this, first, last).Build();

  // The last IPv4 run is kept, since it may go on past the end of IPv4.
  const auto drop_ipv4 = [&](auto& runs) {
    if (first < last) runs.erase(runs.begin() + first + 1, runs.begin() + last);
  };
  drop_ipv4(run_starts_);
  drop_ipv4(run_matches_);
  [](auto&... tables) { (tables.shrink_to_fit(), ...); }(run_starts_, run_matches_, nodes_,
                                                         patterns_, slots_);
}

void PrefixIndex::BeginRun(IpAddress first, uint32_t match) {
  if (!run_starts_.empty() && run_starts_.back() == first) {
    run_matches_.back() = match;
    return;
  }
  run_starts_.push_back(first);
  run_matches_.push_back(match);
}

size_t PrefixIndex::RunOf(IpAddress address) const {
  return std::ranges::upper_bound(run_starts_, address) - run_starts_.begin() - 1;
}

size_t PrefixIndex::bytes() const {
  const auto bytes_of = [](const auto& values) { return values.capacity() * sizeof values[0]; };
  return bytes_of(run_starts_) + bytes_of(run_matches_) + bytes_of(slots_) + bytes_of(nodes_) +
         bytes_of(patterns_) + bytes_of(blocks_);
}

}  // namespace uptier
