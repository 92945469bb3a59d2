// What a rule of parent.config and a strategy of strategies.yaml have in common.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace uptier {

struct NextHop {
  std::string where;  // "FILE:LINE".
  std::string host;
  std::vector<uint32_t> ports;
  double weight = 1;
};

// A setting that is not carried over, and that does not change which PoP a miss goes to first.
struct DroppedSetting {
  std::string where;
  std::string effect;
};

// With no group, misses go straight to the origin.
struct NextHops {
  std::string where;
  // A later group is used when the earlier ones fail.
  std::vector<std::vector<NextHop>> groups;
  // The setting that shares misses among a group's hosts, or "" if they are tried in order.
  std::string shared_by;
  std::vector<DroppedSetting> dropped;
};

// What both formats say of the settings that they share.
inline constexpr char kGoDirectEffect[] =
    "go_direct is false, but an edge goes to the origin when its parents fail. To forbid that, set "
    "--upper-tiers-only on the origin and pin it";
inline constexpr char kRetriesEffect[] =
    "retries by status are not imported: an edge tries its next hop only if a parent itself fails";
inline constexpr char kParentsAreOrigins[] =
    "parent_is_proxy is false, so these hosts are origin servers and not parents. Register them "
    "with `uptier origin set`, and import an edge's file";

}  // namespace uptier
