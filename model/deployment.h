// The machines that carry the plan out, and the operator's rules for them.

#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/endpoint.h"
#include "model/address_guard.h"
#include "model/cutover.h"
#include "model/inventory.h"

namespace uptier {

// One cache in a PoP.
struct Node {
  static constexpr uint32_t kDefaultPort = 7443;
  static constexpr uint32_t kMaxWeight = 100;

  std::string name;  // Unique in the fleet.
  std::string pop;
  IpAddress address;  // Where its peers reach it, and where its requests to them come from.
  uint32_t port = kDefaultPort;  // Of the listener that only peers may use.
  uint32_t weight = 1;
  bool drained = false;    // It still serves clients and is trusted, but nothing hashes to it.
  bool from_file = false;  // The nodes file lists it, so the API may only drain it.

  Endpoint endpoint() const { return {address.ToString(), static_cast<uint16_t>(port)}; }

  bool operator==(const Node&) const = default;
};

// Checks every field but the PoP.
absl::Status CheckNode(const Node& node);

// Checks every field. An empty name becomes ADDRESS:PORT, and the PoP gets the inventory's
// spelling.
absl::StatusOr<Node> Normalize(Node node, const Inventory& pops);

// By name.
using Nodes = std::map<std::string, Node>;

// Adds or replaces `node`. Refuses an address and port that another node has.
absl::Status Enrol(Node node, Nodes& nodes);

// By its name, its ADDRESS:PORT, or an address that it alone has.
absl::StatusOr<const Node*> RequireNode(string_view text, const Nodes& nodes);

struct Deployment {
  Nodes nodes;
  Cutover cutover;
  std::vector<IpPrefix> allowed_ranges;  // Where origins may be, although the guard would refuse.
  std::vector<IpPrefix> fleet_ranges;    // The fleet's own addresses, beside those of its nodes.

  // Contours that refuse an origin with no copy there, in lower case.
  std::set<std::string> sealed_contours;

  AddressGuard Guard() const;

  // Replaces the nodes that came from the nodes file, keeping their drains. The file wins over a
  // node of the same name, or of the same address and port, that was enrolled otherwise.
  void AdoptFileNodes(const Nodes& file);

  // With the nodes of the PoPs that `pops` has, in its spelling.
  Deployment Within(const Inventory& pops) const;

  bool operator==(const Deployment&) const = default;
};

}  // namespace uptier
