// Decides which agent checks what: the PoPs, as pop_checks.h says, and the origins that have a
// standby or a new server.

#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/health/pop_checks.h"

namespace uptier {

// The check targets of every agent, under one plan. Immutable, and keeps no reference to the
// constructor's arguments.
class CheckAssignments {
 public:
  // `present` must be sorted. If `earlier` is given, it must have had the same witnesses and
  // agents, and its checks of PoPs are kept where they still hold.
  CheckAssignments(const Plan& plan, const WitnessSet& witness_set,
                   std::span<const Observer> present, const CheckAssignments* earlier = nullptr);
  CheckAssignments(const CheckAssignments&) = delete;
  CheckAssignments& operator=(const CheckAssignments&) = delete;

  // Returns what `observer` is to check, in order of rank. The pointers last as long as this
  // object.
  std::vector<const CheckTarget*> For(const Observer& observer) const;

  // Returns whether `observer` has any target of `part`, which is not Part::kPops.
  bool HasPart(const Observer& observer, CheckTarget::Part part) const;

  bool Has(const std::string& subject) const {
    return pops_->Has(subject) || targets_.contains(subject);
  }

 private:
  // Adds `target`, and assigns it to one agent at each of up to `most` of the contour's witnesses.
  void Assign(CheckTarget target, size_t rank, const Checkers& checkers, const std::string& contour,
              size_t most);

  std::shared_ptr<const PopChecks> pops_;
  std::map<std::string, CheckTarget> targets_;                    // The others, by subject.
  std::map<Observer, std::vector<const CheckTarget*>> assigned_;  // They point into `targets_`.
};

}  // namespace uptier
