#include "engine/health/check_assignments.h"

#include <algorithm>
#include <set>

#include "base/runs.h"
#include "base/stable_hash.h"
#include "base/text.h"
#include "engine/health/admission.h"

namespace uptier {

CheckTarget CheckTarget::OfPop(const std::string& pop, const Nodes& nodes) {
  CheckTarget target = {PopSubject(FoldCase(pop)), Method::kPeer};
  for (const auto& [name, node] : nodes) {
    if (node.pop == pop && !node.drained)
      target.servers.push_back({node.address, static_cast<uint16_t>(node.port)});
  }
  return target;
}

CheckTarget CheckTarget::OfOrigin(std::string subject, const NamedOrigin& origin,
                                  const ServerGroup& group) {
  const Registration& registration = origin.registration;
  return {std::move(subject),      Method::kRequest,
          origin.ServersIn(group), registration.host_header,
          registration.sni,        registration.probe_path.empty() ? "/" : registration.probe_path,
          Part::kOrigins};
}

absl::StatusOr<CheckTarget> CheckTarget::About(const std::string& text, const Plan& plan) {
  if (const PopId pop = plan.pops().Find(text); pop != kNoPop)
    return CheckTarget::OfPop(plan.pops()[pop].name, plan.deployment().nodes);
  ASSIGN_OR_RETURN(const Member member, Member::Parse(text));
  if (const std::optional<IpAddress> address = IpAddress::TryParse(member.name)) {
    RETURN_IF_ERROR(plan.deployment().Guard().Check(*address));
    return CheckTarget{
        .method = CheckTarget::Method::kConnect,
        .servers = {{*address, static_cast<uint16_t>(member.port == 0 ? 443 : member.port)}}};
  }
  if (const NamedOrigin* origin = plan.overrides().origins.Find({.hostname = FoldCase(text)})) {
    CheckTarget target = CheckTarget::OfOrigin("", *origin, origin->GroupFor(plan.contour_name()));
    if (target.servers.empty()) target.servers = origin->Servers();
    return target;
  }
  return absl::NotFoundError(Quote(text) + " is not a PoP, a registered hostname or an address");
}

CheckAssignments::CheckAssignments(const Plan& plan, const WitnessSet& witness_set,
                                   std::span<const Observer> present) {
  for (PopId id = 0; id < plan.pops().size(); ++id) {
    const std::string& name = plan.pops()[id].name;
    CheckTarget target = CheckTarget::OfPop(name, plan.deployment().nodes);
    if (target.servers.empty()) continue;
    target.own_peer = !plan.health().pops.contains(FoldCase(name)) &&
                      std::ranges::count(plan.overrides().down, id) == 0;
    pops_[plan.For(id).contour_name()].push_back(target.subject);
    targets_.emplace(target.subject, target);
  }

  std::map<std::string, std::vector<Checker>> by_contour;
  while (!present.empty()) {
    const auto observers =
        TakeRun(present, [](const Observer& observer) { return observer.witness; });
    const auto witness = witness_set.find(observers.front().witness);
    if (witness == witness_set.end()) continue;
    Checker& checker = by_contour[witness->second.contour].emplace_back(Checker{&witness->second});
    for (const Observer& observer : observers) checker.observers.push_back(&observer);
  }

  std::map<Zone, size_t> ranks;
  for (const Registry::Entry& origin : plan.overrides().origins.all()) {
    const Registration& registration = origin->registration;
    if (registration.has_standby()) {
      const size_t rank = ranks[registration.zone]++;
      for (CheckTarget target :
           {CheckTarget::OfOrigin(MainSubject(registration.hostname), *origin, {}),
            CheckTarget::OfOrigin(StandbySubject(registration.hostname), *origin, kStandbyGroup)}) {
        Assign(std::move(target), rank, WitnessPolicy::kCheckersPerOrigin,
               by_contour[plan.contour_name()]);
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
             ranks[registration.zone]++, SIZE_MAX,
             by_contour[CheckingContour(origin->MemberOf(server).group, plan.pops())]);
    }
  }
}

void CheckAssignments::Assign(CheckTarget target, size_t rank, size_t most_checkers,
                              std::span<const Checker> available) {
  target.rank = rank;
  const uint64_t key = StableHash(target.subject);
  const bool has_ipv4 =
      std::ranges::any_of(target.servers, [](const Server& s) { return s.address.is_v4(); });
  const auto draw = [key](const std::string& name) { return Scramble(key ^ StableHash(name)); };

  // Lone witnesses make up to half of the checkers, since they check from outside the fleet.
  std::vector<std::pair<uint64_t, const Checker*>> drawn;
  for (const Checker& checker : available) {
    if (has_ipv4 || checker.witness->ipv6)
      drawn.emplace_back(draw(checker.witness->name), &checker);
  }
  std::ranges::sort(drawn);
  std::vector<const Checker*> chosen_checkers;
  const auto take = [&](size_t most, const auto& wanted) {
    for (const auto& [hash, checker] : drawn) {
      if (chosen_checkers.size() < most && std::ranges::count(chosen_checkers, checker) == 0 &&
          wanted(*checker->witness))
        chosen_checkers.push_back(checker);
    }
  };
  const auto adds_a_domain = [&](const Witness& witness) {
    return std::ranges::none_of(chosen_checkers, [&](const Checker* taken) {
      return taken->witness->SharesFateWith(witness);
    });
  };
  if (drawn.size() <= most_checkers) {
    for (const auto& [hash, checker] : drawn) chosen_checkers.push_back(checker);
  } else {
    take(most_checkers / 2,
         [&](const Witness& witness) { return !witness.in_fleet && adds_a_domain(witness); });
    take(most_checkers, adds_a_domain);
    take(most_checkers, [](const Witness&) { return true; });
  }

  for (const Checker* checker : chosen_checkers) {
    const Observer* chosen =
        std::ranges::max(checker->observers, {}, [&](const Observer* o) { return draw(o->node); });
    assigned_[*chosen].push_back(target.subject);
  }
  const std::string subject = target.subject;
  targets_.emplace(subject, std::move(target));
}

std::vector<const CheckTarget*> CheckAssignments::For(const Observer& observer,
                                                      const Witness& witness) const {
  std::set<string_view> subjects;  // Origins may share a new server.
  if (const auto pops = pops_.find(witness.contour); pops != pops_.end())
    subjects.insert(pops->second.begin(), pops->second.end());
  if (const auto own = assigned_.find(observer); own != assigned_.end())
    subjects.insert(own->second.begin(), own->second.end());
  subjects.erase(PopSubject(observer.witness));
  std::vector<const CheckTarget*> targets;
  targets.reserve(subjects.size());
  for (const string_view subject : subjects) targets.push_back(&targets_.at(std::string(subject)));
  std::ranges::stable_sort(targets, {}, &CheckTarget::rank);
  return targets;
}

}  // namespace uptier
