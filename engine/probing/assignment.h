// Shares out the probing, so that its cost does not grow with the size of the fleet.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "engine/plan/plan.h"
#include "model/deployment.h"
#include "model/named_origin.h"

namespace uptier {

// What one node is to probe. It points into the plan.
struct Assignment {
  struct Address {
    IpAddress address;
    std::vector<uint16_t> ports;  // The commonest first. It is a loss only if none answers.
    bool has_other_ports =
        false;  // Then not even that is one, or a zone could fake it for another.
    std::vector<const NamedOrigin*> origins;
  };

  std::vector<Address> addresses;  // Sorted. None is one that the guard refuses.
  std::vector<const Node*> peers;  // One node of each PoP that it should measure.
};

// It must not outlive the plan.
class Assigner {
 public:
  explicit Assigner(const Plan& plan);

  // Each of a PoP's targets goes to one of its nodes.
  Assignment For(const Node& node) const;

  // Sorted. The *checkpoints* are one PoP from each of sixteen well-separated groups, which is
  // what the anycast check needs. Another address gets other members of the groups. The *likely
  // winners* are its upper tiers, its best PoPs so far, and the neighbours of the very best, so
  // that the search closes in from round to round.
  std::vector<PopId> ProbersOf(IpAddress address,
                               std::span<const NamedOrigin* const> origins) const;

 private:
  std::vector<PopId> VantagePoints(uint64_t key) const;
  void AddLikelyWinners(ContourId contour, IpAddress address,
                        std::span<const NamedOrigin* const> origins,
                        std::vector<PopId>& chosen) const;
  std::span<const PopId> NeighboursOf(PopId pop) const;
  std::vector<PopId> PeersOf(PopId pop) const;
  const Node* NodeFor(PopId pop, uint64_t key) const;

  const Plan& plan_;
  std::vector<std::vector<const Node*>>
      nodes_;                   // For each PoP: those in use, or failing that, all.
  std::vector<PopId> probers_;  // The PoPs that have any.
  std::vector<uint64_t> keys_;  // For each PoP, a hash of its name.
  std::vector<std::vector<PopId>> groups_;
  mutable std::map<PopId, std::vector<PopId>> neighbours_;
};

}  // namespace uptier
