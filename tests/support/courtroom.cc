#include "tests/support/courtroom.h"

#include <algorithm>

#include "base/text.h"

namespace uptier {

Courtroom::Courtroom(const Plan& plan, const std::vector<Witness>& outside,
                     const WitnessPolicy& policy)
    : plan_(plan), roll_(MakeRoll(plan.pops(), outside)) {
  testimony_.set_policy(policy);
  Deployment deployment = plan.deployment();
  for (PopId pop = 0; pop < plan.pops().size(); ++pop) {
    const std::string& name = plan.pops()[pop].name;
    deployment.nodes[name] = {name, name, IpAddress::V4(0x0A000001 + pop)};
  }
  Directives directives = plan.directives();
  directives.deployment = std::make_shared<const Deployment>(deployment);
  plan_ = plan_.With(directives, 1);
  docket_.emplace(plan_, roll_, present_);
}

Courtroom::Report Courtroom::Check(const std::string& witness, const Eyes& eyes) const {
  Report report = {.observer = {witness}, .asked = now};
  int peers = 0;
  int peers_lost = 0;
  for (const Case* open : docket_->For(report.observer, roll_.at(witness))) {
    report.findings.push_back({open->subject, eyes(witness, open->subject)});
    if (!open->own_peer) continue;
    ++peers;
    peers_lost += report.findings.back().sight == Sight::kUp ? 0 : 1;
  }
  report.unfit = peers >= 2 && peers_lost == peers;
  return report;
}

void Courtroom::Deliver(const Report& report) {
  testimony_.Note(report.observer, report.findings, report.unfit, report.asked);
}

std::vector<Ruling> Courtroom::Review() {
  testimony_.Expire(now);
  Health health = plan_.health();
  std::vector<Ruling> rulings = judge_.Review({plan_, roll_, testimony_}, health, now);
  for (const Ruling& ruling : rulings) {
    ruling.ApplyTo(health);
    if (!ruling.concerns_origin() || ruling.kind >= Ruling::Kind::kStranded) continue;
    NamedOrigin origin = *plan_.directives().origins.Find({.hostname = ruling.subject});
    origin.unproven.erase(ruling.object);
    if (ruling.kind != Ruling::Kind::kServerAdmitted)
      origin.on_standby = ruling.kind == Ruling::Kind::kFailover;
    origin.switched_by_witnesses = true;
    SetOrigin(origin);
  }
  if (health != plan_.health()) SetHealth(health);
  if (std::vector<Observer> present = testimony_.Present(); present != present_) {
    present_ = std::move(present);
    docket_.emplace(plan_, roll_, present_);
  }
  return rulings;
}

void Courtroom::Pass(int intervals, const Eyes& eyes, const std::vector<std::string>& silent) {
  for (int i = 0; i < intervals; ++i) {
    now += testimony_.policy().interval;
    for (const auto& [name, witness] : roll_) {
      if (std::ranges::count(silent, name) == 0) Deliver(Check(name, eyes));
    }
    Review();
  }
}

void Courtroom::SetHealth(const Health& health) {
  Directives directives = plan_.directives();
  directives.health = std::make_shared<const Health>(health);
  plan_ = plan_.With(std::move(directives), plan_.version() + 1);
  docket_.emplace(plan_, roll_, present_);
}

void Courtroom::SetOrigin(const NamedOrigin& origin) {
  Directives directives = plan_.directives();
  directives.origins.SetZone(origin.registration.zone, {origin});
  plan_ = plan_.With(std::move(directives), plan_.version() + 1);
  docket_.emplace(plan_, roll_, present_);
}

}  // namespace uptier
