// The *deployment* is the *nodes*, the machines that carry the plan out, and the operator's rules
// for them.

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
  // Where the node's peers reach it, and where its requests to them come from.
  IpAddress address;
  uint32_t port = kDefaultPort;  // The port that only peers may use.
  uint32_t weight = 1;
  // A drained node still serves clients and is trusted, but no request hashes to it.
  bool drained = false;
  // True if the nodes file lists the node. The API may then only drain it.
  bool from_file = false;

  Endpoint endpoint() const { return {address.ToString(), static_cast<uint16_t>(port)}; }

  bool operator==(const Node&) const = default;
};

// Returns an error if any field but the PoP is invalid.
absl::Status CheckNode(const Node& node);

// Checks every field, and returns the node in canonical form. An empty name becomes ADDRESS:PORT,
// the name is put in lower case, and the PoP gets the inventory's spelling.
absl::StatusOr<Node> Normalize(Node node, const Inventory& pops);

// Nodes by name.
using Nodes = std::map<std::string, Node>;

// Adds or replaces `node`, keeping an existing drain. Returns an error if another node has its
// address and port.
absl::Status Enrol(Node node, Nodes& nodes);

// Returns the node that `text` names: by its name, its ADDRESS:PORT, or an address that it alone
// has.
absl::StatusOr<const Node*> RequireNode(string_view text, const Nodes& nodes);

struct Deployment {
  Nodes nodes;
  Cutover cutover;
  std::vector<IpPrefix> allowed_ranges;  // Where origins may be, even if the guard would refuse.
  std::vector<IpPrefix> fleet_ranges;    // The fleet's own addresses, beside those of its nodes.

  // The contours, in lower case, that refuse requests for an origin with no copy inside them.
  std::set<std::string> sealed_contours;

  // Returns the address guard for these ranges and nodes.
  AddressGuard Guard() const;

  // Replaces the nodes that came from the nodes file, keeping their drains. The file wins over a
  // node of the same name, or of the same address and port, that was enrolled otherwise.
  void AdoptFileNodes(const Nodes& file);

  // Returns a copy with only the nodes whose PoPs are in `pops`, spelt as `pops` spells them.
  Deployment Within(const Inventory& pops) const;

  bool operator==(const Deployment&) const = default;
};

}  // namespace uptier
