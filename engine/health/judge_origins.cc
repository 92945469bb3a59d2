// Rulings on origins: new servers, and switches to and from a standby.

#include <optional>

#include "engine/health/admission.h"
#include "engine/health/judge.h"
#include "engine/health/quorum.h"

namespace uptier {
namespace {

std::vector<Opinion> Heard(const Hearing& hearing, const std::string& subject, const Post& post) {
  return Admissible(hearing.testimony.OpinionsOn(subject, hearing.roll),
                    JudgedIn(post, hearing.plan.pops()));
}

void ReviewNewServers(const NamedOrigin& origin, const Hearing& hearing, const Health& health,
                      std::vector<Ruling>& rulings) {
  for (const Server& server : origin.Servers()) {
    const std::string endpoint = server.endpoint();
    if (!origin.unproven.contains(endpoint)) continue;
    const Post& post = origin.MemberOf(server).post;
    std::vector<Opinion> opinions = Heard(hearing, ServerSubject(endpoint), post);
    if (Poll(opinions).up >= WitnessPolicy::kSeveral ||
        !health.witnessed.contains(JudgedIn(post, hearing.plan.pops()))) {
      rulings.push_back({Ruling::Kind::kServerAdmitted, origin.registration.hostname, endpoint,
                         std::move(opinions)});
    }
  }
}

// It is the PoPs that fetch. An origin that lets in only the CDN is well, whatever lone witnesses
// find, even if the whole fleet is one voice.
bool FleetReaches(std::span<const Opinion> opinions) {
  const auto pops_with = [&](bool up) {
    return static_cast<size_t>(std::ranges::count_if(
        opinions, [&](const Opinion& o) { return o.witness->in_fleet && o.up() == up; }));
  };
  return pops_with(true) >= std::max(WitnessPolicy::kSeveral, pops_with(false));
}

bool IsDown(std::span<const Opinion> opinions) {
  return Poll(opinions).down() && !FleetReaches(opinions);
}
bool IsSeen(std::span<const Opinion> opinions) {
  return Poll(opinions).seen() || FleetReaches(opinions);
}

std::optional<Ruling> ReviewSwitch(const NamedOrigin& origin, const Hearing& hearing,
                                   Timers& timers) {
  using enum Ruling::Kind;
  const std::string& hostname = origin.registration.hostname;
  std::vector<Opinion> on_main = Heard(hearing, MainSubject(hostname), {});
  std::vector<Opinion> on_standby = Heard(hearing, StandbySubject(hostname), kStandbyPost);
  if (!origin.on_standby && IsDown(on_main))
    return Ruling{IsSeen(on_standby) ? kFailover : kStranded, hostname, "", std::move(on_main)};
  const bool may_return = origin.on_standby && origin.registration.auto_failback &&
                          origin.switched_by_witnesses && IsSeen(on_main);
  if (timers.Lasted("failback " + hostname, may_return, hearing.testimony.policy().hold))
    return Ruling{kFailback, hostname, "", std::move(on_main)};
  if (IsDown(on_standby)) return Ruling{kStandbyDown, hostname, "", std::move(on_standby)};
  return std::nullopt;
}

}  // namespace

std::vector<Ruling> ReviewOrigins(const Hearing& hearing, const Health& health, Timers& timers) {
  const bool alarmed = health.alarmed.contains(hearing.plan.contour_name());
  std::vector<Ruling> rulings;
  for (const Registry::Entry& origin : hearing.plan.directives().origins.all()) {
    if (!origin->unproven.empty()) ReviewNewServers(*origin, hearing, health, rulings);
    if (alarmed || !origin->registration.has_standby()) continue;
    if (std::optional<Ruling> ruling = ReviewSwitch(*origin, hearing, timers))
      rulings.push_back(*std::move(ruling));
  }
  return rulings;
}

}  // namespace uptier
