// What a witness is asked to check.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/plan/plan.h"

namespace uptier {

// One thing to check, which is up if any of its servers is.
struct CheckTarget {
  // How a server is checked. ReachCheck::Method, in probes/prober/reach.h, describes each.
  enum class Method : uint8_t { kPeer, kConnect, kRequest };
  // The kind of target: a PoP, an origin's main or standby servers, or an unproven server.
  enum class Part : uint8_t { kPops, kOrigins, kNewcomers };

  std::string subject;  // The name under which results are reported. See check_results.h.
  Method method;
  std::vector<Server> servers;

  // What to request, for Method::kRequest.
  std::string host_header;
  std::string sni;
  std::string path;

  Part part = Part::kPops;
  // True for a PoP that is in use. A witness that loses all such PoPs is isolated.
  bool own_peer = false;
  // The target's position among its zone's. An agent gets its targets in this order, so that zones
  // take turns.
  size_t rank = 0;

  // If set, the only witnesses that may connect to the servers.
  std::optional<std::set<std::string>> only_witnesses;

  bool IsOpenTo(const std::string& witness) const {
    return !only_witnesses || only_witnesses->contains(witness);
  }

  // Returns the target of an ad hoc check, whose subject the caller sets. `text` names a PoP, a
  // registered hostname, or an address that the address guard allows.
  static absl::StatusOr<CheckTarget> About(const std::string& text, const Plan& plan);
  // Returns the target for a PoP, whose servers are its nodes that are not drained.
  static CheckTarget OfPop(const std::string& pop, const Nodes& nodes);
  // Returns the target for the servers that take `group`'s traffic.
  static CheckTarget OfOrigin(std::string subject, const NamedOrigin& origin,
                              const ServerGroup& group, const Plan& plan);
};

}  // namespace uptier
