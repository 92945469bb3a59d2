// Longest-prefix matching for IPv4 and IPv6.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/ip.h"

namespace uptier {

// An immutable index of prefixes. Nested prefixes are flattened into *runs* of addresses that share
// a longest match. IPv6 finds its run by binary search. IPv4 takes four reads from tables that fit
// the processor's cache, and no branch, since one that cannot be predicted costs more than a read.
class PrefixIndex {
 public:
  // `prefixes` must be sorted and have no repeats.
  explicit PrefixIndex(std::span<const IpPrefix> prefixes);

  // Returns the position in `prefixes` of the longest one that holds `address`, or nullopt.
  std::optional<uint32_t> Find(IpAddress address) const {
    const uint32_t match = address.is_v4() ? FindV4(static_cast<uint32_t>(address.bits()))
                                           : run_matches_[RunOf(address)];
    return match == kNoMatch ? std::nullopt : std::optional(match);
  }

  // Returns the memory that the tables take.
  size_t bytes() const;

 private:
  static constexpr uint32_t kNoMatch = UINT32_MAX;

  // A /16. If it is one run, its mask is 0, and one node stands for all 256.
  struct Block {
    uint32_t first_node;
    uint32_t mask;
  };

  // A /24. Its pattern numbers the runs of the last byte, and is shared by all that split it alike.
  struct Node {
    uint32_t first_slot;
    uint32_t pattern;
  };
  using Pattern = std::array<uint8_t, 256>;

  class Ipv4Builder;

  uint32_t FindV4(uint32_t address) const {
    const Block& block = blocks_[address >> 16];
    const Node& node = nodes_[block.first_node + (address >> 8 & block.mask)];
    return slots_[node.first_slot + patterns_[node.pattern][address & 0xFF]];
  }

  size_t RunOf(IpAddress address) const;
  void BeginRun(IpAddress first, uint32_t match);

  // Each run's first address and its match. Once the IPv4 tables are built, the runs that begin
  // inside IPv4 are dropped.
  std::vector<IpAddress> run_starts_;
  std::vector<uint32_t> run_matches_;

  std::vector<Block> blocks_;
  std::vector<Node> nodes_;
  std::vector<Pattern> patterns_;
  std::vector<uint32_t> slots_;  // Positions in `prefixes`, or kNoMatch.
};

}  // namespace uptier
