#include "engine/health/check_assignments.h"

#include <algorithm>
#include <tuple>

#include "base/stable_hash.h"
#include "engine/health/admission.h"

namespace uptier {

CheckAssignments::CheckAssignments(const Plan& plan, const WitnessSet& witness_set,
                                   std::span<const Observer> present,
                                   const CheckAssignments* earlier)
    : pops_(earlier != nullptr && earlier->pops_->HoldFor(plan)
                ? earlier->pops_
                : std::make_shared<const PopChecks>(plan, witness_set, present)) {
  const Checkers checkers(witness_set, present);
  std::map<Zone, size_t> ranks;
  for (const Registry::Entry& origin : plan.overrides().origins.checked()) {
    const Registration& registration = origin->registration;
    if (registration.has_standby()) {
      const size_t rank = ranks[registration.zone]++;
      for (CheckTarget target :
           {CheckTarget::OfOrigin(MainSubject(registration.hostname), *origin, {}, plan),
            CheckTarget::OfOrigin(StandbySubject(registration.hostname), *origin, kStandbyGroup,
                                  plan)}) {
        Assign(std::move(target), rank, checkers, plan.contour_name(),
               WitnessPolicy::kCheckersPerTarget);
      }
    }
    if (origin->unproven.empty()) continue;
    for (const Server& server : origin->Servers()) {
      if (!origin->unproven.contains(server.endpoint())) continue;
      // Every witness tries a new server, since its firewall may let in only a few.
      Assign({.subject = ServerSubject(server.endpoint()),
              .method = CheckTarget::Method::kConnect,
              .servers = {server},
              .part = CheckTarget::Part::kNewcomers},
             ranks[registration.zone]++, checkers,
             CheckingContour(origin->MemberOf(server).group, plan.pops()), SIZE_MAX);
    }
  }
}

void CheckAssignments::Assign(CheckTarget target, size_t rank, const Checkers& checkers,
                              const std::string& contour, size_t most) {
  target.rank = rank;
  const std::string subject = target.subject;
  const CheckTarget& stored = targets_.emplace(subject, std::move(target)).first->second;
  const uint64_t key = StableHash(subject);
  const auto draw = [key](const Observer& agent) { return Scramble(key ^ StableHash(agent.node)); };
  for (const Checker* checker : checkers.Draw(stored, contour, most))
    assigned_[*std::ranges::max_element(checker->observers, {}, draw)].push_back(&stored);
}

std::vector<const CheckTarget*> CheckAssignments::For(const Observer& observer) const {
  std::vector<const CheckTarget*> targets = pops_->For(observer);
  if (const auto own = assigned_.find(observer); own != assigned_.end())
    targets.insert(targets.end(), own->second.begin(), own->second.end());
  std::ranges::sort(targets, {}, [](const CheckTarget* target) {
    return std::tie(target->rank, target->subject);
  });
  // Origins may share a new server.
  targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
  return targets;
}

bool CheckAssignments::HasPart(const Observer& observer, CheckTarget::Part part) const {
  const auto own = assigned_.find(observer);
  return own != assigned_.end() && std::ranges::count(own->second, part, &CheckTarget::part) > 0;
}

}  // namespace uptier
