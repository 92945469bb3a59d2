#include "engine/health/docket.h"

#include <algorithm>
#include <set>

#include "base/runs.h"
#include "base/stable_hash.h"
#include "base/text.h"
#include "engine/health/admission.h"

namespace uptier {

Case Case::OfPop(const std::string& pop, const Nodes& nodes) {
  Case opened = {PopSubject(FoldCase(pop)), Method::kPeer};
  for (const auto& [name, node] : nodes) {
    if (node.pop == pop && !node.drained)
      opened.servers.push_back({node.address, static_cast<uint16_t>(node.port)});
  }
  return opened;
}

Case Case::OfOrigin(std::string subject, const NamedOrigin& origin, const Post& post) {
  const Registration& registration = origin.registration;
  return {std::move(subject),     Method::kRequest,
          origin.ServersAt(post), registration.host_header,
          registration.sni,       registration.probe_path.empty() ? "/" : registration.probe_path,
          Part::kOrigins};
}

absl::StatusOr<Case> Case::About(const std::string& target, const Plan& plan) {
  if (const PopId pop = plan.pops().Find(target); pop != kNoPop)
    return Case::OfPop(plan.pops()[pop].name, plan.deployment().nodes);
  ASSIGN_OR_RETURN(const Member member, Member::Parse(target));
  if (const std::optional<IpAddress> address = IpAddress::TryParse(member.name)) {
    RETURN_IF_ERROR(plan.deployment().Guard().Check(*address));
    return Case{
        .method = Case::Method::kConnect,
        .servers = {{*address, static_cast<uint16_t>(member.port == 0 ? 443 : member.port)}}};
  }
  if (const NamedOrigin* origin = plan.directives().origins.Find({.hostname = FoldCase(target)})) {
    Case inquiry = Case::OfOrigin("", *origin, origin->PostFor(plan.contour_name()));
    if (inquiry.servers.empty()) inquiry.servers = origin->Servers();
    return inquiry;
  }
  return absl::NotFoundError(Quote(target) + " is not a PoP, a registered hostname or an address");
}

Docket::Docket(const Plan& plan, const Roll& roll, std::span<const Observer> present) {
  for (PopId id = 0; id < plan.pops().size(); ++id) {
    const std::string& name = plan.pops()[id].name;
    Case opened = Case::OfPop(name, plan.deployment().nodes);
    if (opened.servers.empty()) continue;
    opened.own_peer = !plan.health().pops.contains(FoldCase(name)) &&
                      std::ranges::count(plan.directives().down, id) == 0;
    pops_[plan.For(id).contour_name()].push_back(opened.subject);
    cases_.emplace(opened.subject, opened);
  }

  std::map<std::string, std::vector<Juror>> pools;  // By contour.
  while (!present.empty()) {
    const auto observers =
        TakeRun(present, [](const Observer& observer) { return observer.witness; });
    const auto witness = roll.find(observers.front().witness);
    if (witness == roll.end()) continue;
    Juror& juror = pools[witness->second.contour].emplace_back(Juror{&witness->second});
    for (const Observer& observer : observers) juror.observers.push_back(&observer);
  }

  std::map<Zone, size_t> ranks;
  for (const Registry::Entry& origin : plan.directives().origins.all()) {
    const Registration& registration = origin->registration;
    if (registration.has_standby()) {
      const size_t rank = ranks[registration.zone]++;
      for (Case opened :
           {Case::OfOrigin(MainSubject(registration.hostname), *origin, {}),
            Case::OfOrigin(StandbySubject(registration.hostname), *origin, kStandbyPost)}) {
        Summon(std::move(opened), rank, WitnessPolicy::kJurySize, pools[plan.contour_name()]);
      }
    }
    if (origin->unproven.empty()) continue;
    for (const Server& server : origin->Servers()) {
      if (!origin->unproven.contains(server.endpoint())) continue;
      // Everyone tries a new server, since its firewall may let in only a few.
      Summon({.subject = ServerSubject(server.endpoint()),
              .method = Case::Method::kConnect,
              .servers = {server},
              .part = Case::Part::kNewcomers},
             ranks[registration.zone]++, SIZE_MAX,
             pools[JudgedIn(origin->MemberOf(server).post, plan.pops())]);
    }
  }
}

void Docket::Summon(Case opened, size_t rank, size_t jury_size, std::span<const Juror> pool) {
  opened.rank = rank;
  const uint64_t key = StableHash(opened.subject);
  const bool has_ipv4 =
      std::ranges::any_of(opened.servers, [](const Server& s) { return s.address.is_v4(); });
  const auto draw = [key](const std::string& name) { return Scramble(key ^ StableHash(name)); };

  // Lone witnesses take up to half of the seats, since they stand where the fleet does not.
  std::vector<std::pair<uint64_t, const Juror*>> order;
  for (const Juror& juror : pool) {
    if (has_ipv4 || juror.witness->ipv6) order.emplace_back(draw(juror.witness->name), &juror);
  }
  std::ranges::sort(order);
  std::vector<const Juror*> jury;
  const auto seat = [&](size_t seats, const auto& wanted) {
    for (const auto& [lot, juror] : order) {
      if (jury.size() < seats && std::ranges::count(jury, juror) == 0 && wanted(*juror->witness))
        jury.push_back(juror);
    }
  };
  const auto adds_a_voice = [&](const Witness& witness) {
    return std::ranges::none_of(
        jury, [&](const Juror* seated) { return seated->witness->SharesFateWith(witness); });
  };
  if (order.size() <= jury_size) {
    for (const auto& [lot, juror] : order) jury.push_back(juror);
  } else {
    seat(jury_size / 2,
         [&](const Witness& witness) { return !witness.in_fleet && adds_a_voice(witness); });
    seat(jury_size, adds_a_voice);
    seat(jury_size, [](const Witness&) { return true; });
  }

  for (const Juror* juror : jury) {
    const Observer* chosen =
        std::ranges::max(juror->observers, {}, [&](const Observer* o) { return draw(o->node); });
    summonses_[*chosen].push_back(opened.subject);
  }
  const std::string subject = opened.subject;
  cases_.emplace(subject, std::move(opened));
}

std::vector<const Case*> Docket::For(const Observer& observer, const Witness& witness) const {
  std::set<string_view> subjects;  // Origins may share a new server.
  if (const auto pops = pops_.find(witness.contour); pops != pops_.end())
    subjects.insert(pops->second.begin(), pops->second.end());
  if (const auto own = summonses_.find(observer); own != summonses_.end())
    subjects.insert(own->second.begin(), own->second.end());
  subjects.erase(PopSubject(observer.witness));
  std::vector<const Case*> cases;
  cases.reserve(subjects.size());
  for (const string_view subject : subjects) cases.push_back(&cases_.at(std::string(subject)));
  std::ranges::stable_sort(cases, {}, &Case::rank);
  return cases;
}

}  // namespace uptier
