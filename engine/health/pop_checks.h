// Decides which agent checks which PoP.
//
// A PoP is checked by its checkers, by the lone witnesses, and by the edges that route through it,
// since their own routes depend on that. Every node checks a few peers besides, so in a small
// contour everyone checks everything.

#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/health/checkers.h"

namespace uptier {

// Immutable, and keeps no reference to the constructor's arguments.
class PopChecks {
 public:
  // `present` must be sorted.
  PopChecks(const Plan& plan, const WitnessSet& witness_set, std::span<const Observer> present);
  PopChecks(const PopChecks&) = delete;
  PopChecks& operator=(const PopChecks&) = delete;

  // Returns true only if `plan` would give the same checks, as after any customer's edit.
  bool HoldFor(const Plan& plan) const { return sources_ == SourcesOf(plan); }

  // Returns the PoPs that `observer` is to check. The pointers last as long as this object.
  std::vector<const CheckTarget*> For(const Observer& observer) const;

  bool Has(const std::string& subject) const { return targets_.contains(subject); }

 private:
  // The parts of a plan that the checks are made from.
  struct Sources {
    const Measurements* measurements;
    std::shared_ptr<const Deployment> deployment;
    std::shared_ptr<const Health> health;
    std::shared_ptr<const StickyChoices> choices;
    std::vector<PopId> down;
    std::map<std::string, Pin> region_pins;
    uint64_t origin_pins;

    bool operator==(const Sources&) const = default;
  };

  // The PoPs that one witness checks.
  struct Share {
    std::vector<const CheckTarget*> by_every_node;
    std::vector<const CheckTarget*> divided;
    std::vector<std::string> nodes;  // Those that `divided` is divided among.
  };

  static Sources SourcesOf(const Plan& plan);
  void ChooseNodes(const Nodes& nodes, std::span<const Observer> present);

  Sources sources_;
  std::map<std::string, CheckTarget> targets_;  // By subject.
  std::map<std::string, Share> shares_;         // By witness. They point into `targets_`.
};

}  // namespace uptier
