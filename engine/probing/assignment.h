// Decides which node probes what, so that the probes of an origin do not grow with the fleet.
//
// An address is probed by two kinds of PoP in each contour. Its vantage points, which
// vantage_points.h chooses, serve the anycast check. Its *likely winners* are its upper tiers, its
// best PoPs so far, and the neighbours of the very best, so that the search closes in from round to
// round.

#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/plan/plan.h"
#include "engine/probing/vantage_points.h"
#include "model/deployment.h"
#include "model/named_origin.h"

namespace uptier {

// What one node is to probe. Points into the plan.
struct Assignment {
  struct Address {
    IpAddress address;
    // The ports to try, the commonest first. A probe is lost only if none of them answers.
    std::vector<uint16_t> ports;
    // True if other ports may be registered than are probed. A failed probe then does not count as
    // loss, so that one customer's dead ports or firewall cannot make a shared address look down.
    bool has_other_ports = false;
    // The named origins that have the address.
    std::vector<const NamedOrigin*> origins;
  };

  // Sorted, and all allowed by the address guard. The nodes that probe an address share its entry.
  std::vector<std::shared_ptr<const Address>> addresses;
  std::vector<const Node*> peers;  // One node of each PoP that this node is to measure.
};

// Computes the nodes' assignments under one plan, which it must not outlive. Not thread-safe, since
// even its const methods fill a cache.
class Assigner {
 public:
  explicit Assigner(const Plan& plan);

  // Returns what each node is to probe, by its name. Each of a PoP's targets goes to one of its
  // nodes. Every node has an entry.
  std::map<std::string, Assignment> ForAllNodes() const;

  // Returns, sorted, the PoPs that probe `address`: its vantage points and its likely winners.
  // `origins` are the named origins that have the address. One that is upper tiers only must come
  // alone, and is probed by those.
  std::vector<PopId> ProbersOf(IpAddress address,
                               std::span<const NamedOrigin* const> origins) const;

 private:
  void AddLikelyWinners(ContourId contour, const AddressFacts& facts,
                        std::span<const NamedOrigin* const> origins,
                        std::vector<PopId>& chosen) const;
  std::span<const PopId> NeighboursOf(PopId pop) const;
  // Returns the PoPs that `pop` measures: all others in a small fleet, and in a large one enough to
  // vet its location and to find its nearest members of a spread.
  std::vector<PopId> PeersOf(PopId pop) const;
  const Node* NodeFor(PopId pop, uint64_t key) const;

  struct KeyedNode {
    const Node* node;
    uint64_t key;  // A hash of its name.
  };

  const Plan& plan_;
  // For each PoP, its nodes that are not drained, or all its nodes if every one is.
  std::vector<std::vector<KeyedNode>> nodes_;
  std::vector<PopId> probers_;                 // The PoPs that have a node.
  std::vector<uint64_t> keys_;                 // For each PoP, a hash of its name.
  std::vector<VantagePoints> vantage_points_;  // For each contour.
  mutable std::map<PopId, std::vector<PopId>> neighbours_;
};

}  // namespace uptier
