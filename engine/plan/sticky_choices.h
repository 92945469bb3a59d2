// What the engine remembers from one round to the next.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "model/inventory.h"
#include "model/origin_id.h"

namespace uptier {

// The upper tiers that won a *contest*, which is any choice by measurement. They are offered ahead
// of today's ranking, so that noise moves nothing. hysteresis.h decides when they change.
struct StickyChoice {
  PopId primary = kNoPop;
  PopId fallback = kNoPop;
  uint8_t rounds_to_stay = 0;
  bool displaced = false;  // A better PoP had no room for it.
  uint16_t pool_fingerprint =
      0;  // For a pool, a digest of its members, without which the seat is void.

  bool operator==(const StickyChoice&) const = default;
};

// A contest is named by an address if round trips decide it, by an address and a zone if that
// zone's timings do, and by a hostname for a pool.
struct StickyChoices {
  absl::flat_hash_map<IpAddress, StickyChoice> addresses;  // Nearly all, so they are kept small.
  std::map<OriginId, StickyChoice> others;
  std::map<std::string, StickyChoice> regions;

  // The above are the home contour's. These are the other contours', by name.
  std::map<std::string, std::shared_ptr<const StickyChoices>> contours;

  // An empty seat if there is none.
  StickyChoice Of(const OriginId& selection) const {
    return IsAddress(selection) ? Lookup(addresses, selection.address) : Lookup(others, selection);
  }
  StickyChoice OfRegion(const std::string& region) const { return Lookup(regions, region); }

  StickyChoice& operator[](const OriginId& selection) {
    return IsAddress(selection) ? addresses[selection.address] : others[selection];
  }

 private:
  static bool IsAddress(const OriginId& selection) {
    return selection.zone.empty() && !selection.named();
  }

  static StickyChoice Lookup(const auto& choices, const auto& key) {
    const auto found = choices.find(key);
    return found == choices.end() ? StickyChoice() : found->second;
  }
};

}  // namespace uptier
