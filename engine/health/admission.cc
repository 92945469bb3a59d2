#include "engine/health/admission.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"

namespace uptier {
namespace {

std::set<std::string> PopsOf(const Nodes& nodes) {
  std::set<std::string> pops;
  for (const auto& [name, node] : nodes) pops.insert(FoldCase(node.pop));
  return pops;
}

}  // namespace

void HoldNewPops(const Nodes& before, const Nodes& after, const Inventory& pops, Health& health) {
  if (before == after) return;
  const std::set<std::string> known = PopsOf(before);
  for (const std::string& name : PopsOf(after)) {
    const PopId pop = pops.Find(name);
    if (pop == kNoPop || known.contains(name)) continue;
    health.unreached.insert(name);
    if (health.witnessed.contains(pops.ContourName(pops.ContourOf(pop))))
      health.pops[name] = Outage::kUnproven;
  }
}

void HoldNewServers(const NamedOrigin& before, const Plan& plan, NamedOrigin& after) {
  std::set<std::string> proven;
  for (const Server& server : before.Servers()) {
    // A server that `after` no longer lists as unproven has just been admitted.
    if (!after.unproven.contains(server.endpoint())) proven.insert(server.endpoint());
  }
  for (const Member& member : before.outgoing) proven.insert(member.endpoint());

  after.unproven.clear();
  after.outgoing.clear();
  // Its upper tiers alone may check such an origin, and they need not make a quorum.
  if (after.registration.upper_tiers_only) return;
  std::set<ServerGroup> waiting;
  for (const Server& server : after.Servers()) {
    const ServerGroup& group = after.MemberOf(server).group;
    if (!proven.contains(server.endpoint()) &&
        plan.health().witnessed.contains(CheckingContour(group, plan.pops()))) {
      after.unproven.insert(server.endpoint());
      waiting.insert(group);
    }
  }
  // The old servers would not understand requests that are meant for the new.
  const auto request_settings = [](const NamedOrigin& origin) {
    return std::tie(origin.registration.scheme, origin.registration.host_header,
                    origin.registration.sni, origin.registration.path_prefix);
  };
  if (request_settings(before) != request_settings(after)) return;
  for (const ServerGroup& group : waiting) {
    if (!after.ServersIn(group).empty()) continue;
    for (const Server& server : before.ServersIn(group)) {
      after.outgoing.push_back({server.address.ToString(), server.port,
                                static_cast<uint32_t>(std::ceil(server.weight)), group});
    }
  }
  after.outgoing.resize(std::min(after.outgoing.size(), Registration::kMaxMembers));
}

}  // namespace uptier
