// Decides which agent checks what.
//
// Every agent checks every other PoP of its contour, since its own routes depend on that. An origin
// is checked by only a few witnesses, its *checkers*, so that its load does not grow with the
// fleet.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/health/check_results.h"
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

  // Returns the target of an ad hoc check, whose subject the caller sets. `text` names a PoP, a
  // registered hostname, or an address that the address guard allows.
  static absl::StatusOr<CheckTarget> About(const std::string& text, const Plan& plan);
  // Returns the target for a PoP, whose servers are its nodes that are not drained.
  static CheckTarget OfPop(const std::string& pop, const Nodes& nodes);
  // Returns the target for the servers that take `group`'s traffic.
  static CheckTarget OfOrigin(std::string subject, const NamedOrigin& origin,
                              const ServerGroup& group);
};

// The check targets of every agent, under one plan. Immutable, and keeps no reference to the
// constructor's arguments.
class CheckAssignments {
 public:
  // Checkers are drawn from the agents that are `present`, so that no check is assigned to a silent
  // witness. `present` must be sorted.
  CheckAssignments(const Plan& plan, const WitnessSet& witness_set,
                   std::span<const Observer> present);

  // Returns what `observer`, an agent of `witness`, is to check, in order of rank. The pointers
  // last as long as this object.
  std::vector<const CheckTarget*> For(const Observer& observer, const Witness& witness) const;

  bool Has(const std::string& subject) const { return targets_.contains(subject); }

 private:
  struct Checker {
    const Witness* witness;
    std::vector<const Observer*> observers;
  };

  // Adds `target`, and assigns it to one agent at each of up to `most_checkers` of the `available`
  // witnesses.
  void Assign(CheckTarget target, size_t rank, size_t most_checkers,
              std::span<const Checker> available);

  std::map<std::string, CheckTarget> targets_;             // By subject.
  std::map<std::string, std::vector<std::string>> pops_;   // The PoPs' subjects, by contour.
  std::map<Observer, std::vector<std::string>> assigned_;  // Each agent's other subjects.
};

}  // namespace uptier
