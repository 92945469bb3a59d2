// Shares out the checking. Every agent checks every PoP of its contour, since its own routes depend
// on that. An origin is checked by a small jury, so that its load does not grow with the fleet.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/health/testimony.h"
#include "engine/plan/plan.h"

namespace uptier {

// One thing to check. It is up if any of its servers is.
struct Case {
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
  static absl::StatusOr<Case> About(const std::string& target, const Plan& plan);
  static Case OfPop(const std::string& pop, const Nodes& nodes);
  static Case OfOrigin(std::string subject, const NamedOrigin& origin, const Post& post);
};

// Immutable. It does not refer to what it was made from.
class Docket {
 public:
  // Juries are drawn from those `present`, so that a witness that is silent leaves no seat empty.
  Docket(const Plan& plan, const Roll& roll, std::span<const Observer> present);

  std::vector<const Case*> For(const Observer& observer, const Witness& witness) const;

  bool Has(const std::string& subject) const { return cases_.contains(subject); }

 private:
  struct Juror {
    const Witness* witness;
    std::vector<const Observer*> observers;
  };

  void Summon(Case opened, size_t rank, size_t jury_size, std::span<const Juror> pool);

  std::map<std::string, Case> cases_;                     // By subject.
  std::map<std::string, std::vector<std::string>> pops_;  // Their subjects, by contour.
  std::map<Observer, std::vector<std::string>>
      summonses_;  // The subjects that each is a juror for.
};

}  // namespace uptier
