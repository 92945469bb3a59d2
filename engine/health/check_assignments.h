// Shares out the checking. Every agent checks every PoP of its contour, since its own routes depend
// on that. An origin is checked by a small jury, so that its load does not grow with the fleet.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/health/check_results.h"
#include "engine/plan/plan.h"

namespace uptier {

// One thing to check. It is up if any of its servers is.
struct CheckTarget {
  enum class Method : uint8_t { kPeer, kConnect, kRequest };
  enum class Part : uint8_t { kPops, kOrigins, kNewcomers };

  std::string subject;
  Method method;
  std::vector<Server> servers;

  // For a request.
  std::string host_header;
  std::string sni;
  std::string path;

  Part part = Part::kPops;
  bool own_peer = false;  // It is a PoP in use, so losing it counts towards being unfit.
  size_t rank = 0;  // Among its zone's cases. Duties come in this order, so that zones take turns.

  // For a PoP, a registered hostname, or an address that an origin may have. It has no subject yet.
  static absl::StatusOr<CheckTarget> About(const std::string& target, const Plan& plan);
  static CheckTarget OfPop(const std::string& pop, const Nodes& nodes);
  static CheckTarget OfOrigin(std::string subject, const NamedOrigin& origin,
                              const ServerGroup& group);
};

// Immutable. It does not refer to what it was made from.
class CheckAssignments {
 public:
  // Juries are drawn from those `present`, so that a witness that is silent leaves no seat empty.
  CheckAssignments(const Plan& plan, const WitnessSet& witness_set,
                   std::span<const Observer> present);

  std::vector<const CheckTarget*> For(const Observer& observer, const Witness& witness) const;

  bool Has(const std::string& subject) const { return targets_.contains(subject); }

 private:
  struct Checker {
    const Witness* witness;
    std::vector<const Observer*> observers;
  };

  void Assign(CheckTarget check, size_t rank, size_t most_checkers, std::span<const Checker> pool);

  std::map<std::string, CheckTarget> targets_;             // By subject.
  std::map<std::string, std::vector<std::string>> pops_;   // Their subjects, by contour.
  std::map<Observer, std::vector<std::string>> assigned_;  // The subjects that each is a juror for.
};

}  // namespace uptier
