#include "store/trafficserver/hop_pops.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace uptier {

HopPops::HopPops(std::map<std::string, std::string> named, const std::vector<Node>& nodes,
                 const std::vector<std::string>& pops)
    : named_(std::move(named)) {
  for (const Node& node : nodes) {
    named_.emplace(FoldCase(node.name), node.pop);
    by_address_.emplace(node.address.ToString(), &node);
  }
  for (const std::string& pop : pops) named_.emplace(FoldCase(pop), pop);
}

absl::StatusOr<std::string> HopPops::PopOf(const NextHop& hop) const {
  const std::string host = FoldCase(absl::StripSuffix(hop.host, "."));
  if (const auto found = named_.find(host); found != named_.end()) return found->second;
  // A parent's port is seldom the node's own, so it only tells apart the nodes at one address.
  std::set<std::string> at_address;
  std::set<std::string> at_port;
  if (const absl::StatusOr<IpAddress> address = IpAddress::Parse(host); address.ok()) {
    for (auto [found, end] = by_address_.equal_range(address->ToString()); found != end; ++found) {
      at_address.insert(found->second->pop);
      if (std::ranges::count(hop.ports, found->second->port) > 0)
        at_port.insert(found->second->pop);
    }
  }
  if (at_address.size() == 1) return *at_address.begin();
  if (at_port.size() == 1) return *at_port.begin();
  return BadInput(hop.where, ": the parent ", Quote(hop.host),
                  at_address.empty()
                      ? " is not the name or address of an enrolled node. Enrol it, or"
                      : " is the address of nodes in several PoPs, so",
                  " name its PoP with --parent HOST=POP");
}

absl::StatusOr<Parents> HopPops::Resolve(const NextHops& hops) {
  const bool hashed = absl::EndsWith(hops.shared_by, "consistent_hash");
  std::vector<std::string> pops;
  for (const std::vector<NextHop>& group : hops.groups) {
    const bool first_choice = pops.empty();
    std::set<double> weights;
    for (const NextHop& hop : group) {
      // Only a consistent hash heeds weights, and it gives a weight of 0 no place on its ring.
      if (hashed && hop.weight == 0) continue;
      weights.insert(hop.weight);
      ASSIGN_OR_RETURN(const std::string pop, PopOf(hop));
      if (std::ranges::count(pops, pop) == 0) pops.push_back(pop);
    }
    if (first_choice && pops.size() > 1 && !hops.shared_by.empty()) {
      return BadInput(hops.where, ": ", hops.shared_by, " shares misses among the PoPs ",
                      absl::StrJoin(pops, ", "),
                      ", and parents have one primary PoP. Try the hosts in order, or move all but "
                      "one PoP's to a later group");
    }
    if (hashed && weights.size() > 1) {
      dropped_["weights are not imported: give them to the nodes, with `uptier node add --weight`"]
          .push_back(hops.where);
    }
  }
  if (pops.empty() && !hops.groups.empty()) return BadInput(hops.where, ": every weight is 0");
  if (pops.size() > 2) {
    return BadInput(hops.where, ": the hosts are in ", pops.size(), " PoPs (",
                    absl::StrJoin(pops, ", "), "), and parents are one primary and one fallback");
  }
  for (const DroppedSetting& setting : hops.dropped)
    dropped_[setting.effect].push_back(setting.where);
  pops.resize(2);
  return Parents{pops[0], pops[1]};
}

absl::StatusOr<Parents> HopPops::ParentsOf(const NextHops& hops) {
  if (!resolved_.contains(&hops)) {
    ASSIGN_OR_RETURN(const Parents parents, Resolve(hops));
    resolved_.emplace(&hops, parents);
  }
  return resolved_.at(&hops);
}

void HopPops::Warn(Warnings& warnings) const {
  for (const auto& [effect, lines] : dropped_) {
    const size_t others = std::set(lines.begin(), lines.end()).size() - 1;
    warnings.Add(absl::StrCat(
        lines.front(), others > 0 ? " and " + Count(others, "other line") : "", ": ", effect));
  }
}

}  // namespace uptier
