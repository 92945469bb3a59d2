// Rulings on PoPs, the links between them, and whole contours.

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "engine/health/judge.h"
#include "engine/health/quorum.h"

namespace uptier {
namespace {

// All that is said of one PoP.
struct Dossier {
  std::string pop;
  const Witness* self;
  bool drained;
  std::vector<Opinion> opinions;     // Of everyone in its contour.
  std::vector<Opinion> independent;  // Those that may judge it.
  const Opinion* self_report;        // Null if it is silent.

  bool says_unfit() const { return self_report != nullptr && !self_report->up(); }
};

class PopReview {
 public:
  PopReview(const Hearing& hearing, Health& health, Timers& timers)
      : hearing_(hearing),
        policy_(hearing.testimony.policy()),
        health_(health),
        timers_(timers),
        self_reports_(hearing.testimony.SelfReports(hearing.roll)) {}

  std::vector<Ruling> Run() && {
    std::set<std::string> fleet;
    for (const auto& [name, node] : hearing_.plan.deployment().nodes) {
      if (!node.drained) fleet.insert(FoldCase(node.pop));
    }
    ForgetThoseGone();
    ReviewLapsedCuts();

    // A contour that has left the inventory is reviewed once more, to clear its marks.
    std::map<std::string, std::vector<Dossier>> contours;
    for (const auto* marked : {&health_.alarmed, &health_.witnessed}) {
      for (const std::string& contour : *marked) contours[contour];
    }
    for (const std::string& pop : fleet)
      contours[hearing_.roll.at(pop).contour].push_back(Compile(pop));
    for (const auto& [contour, dossiers] : contours) {
      ReviewAttendance(contour);
      if (ReviewAlarm(contour, dossiers)) continue;
      for (const Dossier& dossier : dossiers) {
        ReviewPop(dossier);
        if (!health_.pops.contains(dossier.pop)) ReviewCuts(dossier);
      }
    }
    return std::move(rulings_);
  }

 private:
  using Kind = Ruling::Kind;

  void Rule(Ruling ruling) {
    ruling.ApplyTo(health_);
    rulings_.push_back(std::move(ruling));
  }

  void ForgetThoseGone() {
    std::set<std::string> gone;
    for (const auto& [pop, outage] : health_.pops) gone.insert(pop);
    for (const auto& [edge, upper_tier] : health_.cuts) gone.insert({edge, upper_tier});
    if (gone.empty()) return;
    for (const auto& [name, node] : hearing_.plan.deployment().nodes)
      gone.erase(FoldCase(node.pop));
    for (const std::string& pop : gone) Rule({Kind::kGone, pop});
  }

  Dossier Compile(const std::string& pop) const {
    const Witness& self = hearing_.roll.at(pop);
    const auto report = std::ranges::find(self_reports_, &self, &Opinion::witness);
    Dossier dossier = {.pop = pop,
                       .self = &self,
                       .drained = std::ranges::count(hearing_.plan.directives().down,
                                                     hearing_.plan.pops().Find(pop)) > 0,
                       .opinions = hearing_.testimony.OpinionsOn(PopSubject(pop), hearing_.roll),
                       .self_report = report == self_reports_.end() ? nullptr : &*report};
    std::erase_if(dossier.opinions, [&](const Opinion& o) {
      return o.witness->contour != self.contour || o.witness == &self;
    });
    dossier.independent = Admissible(dossier.opinions, self.contour);
    std::erase_if(dossier.independent,
                  [&](const Opinion& o) { return o.witness->SharesFateWith(self); });
    return dossier;
  }

  // Of the witnesses that are running in a contour, and could judge `pop` if that is not null.
  size_t VoicesPresent(const std::string& contour, const Witness* pop) const {
    std::vector<const Witness*> present;
    for (const Opinion& report : self_reports_) {
      if (report.witness->contour == contour &&
          (pop == nullptr || !report.witness->SharesFateWith(*pop)))
        present.push_back(report.witness);
    }
    return CountVoices(present);
  }

  void ReviewAttendance(const std::string& contour) {
    const bool enough = VoicesPresent(contour, nullptr) >= WitnessPolicy::kSeveral;
    if (!health_.witnessed.contains(contour)) {
      if (enough) Rule({Kind::kWitnessed, contour});
    } else if (timers_.Lasted("unwitnessed " + contour, !enough, policy_.roll_call())) {
      Rule({Kind::kUnwitnessed, contour});
    }
  }

  // Gives whether the contour must be left as it is. That begins with the first bad check, before
  // anything can be convicted, so it does not matter in which order the reports arrive.
  bool ReviewAlarm(const std::string& contour, std::span<const Dossier> dossiers) {
    size_t in_use = 0;
    size_t looking_down = 0;
    Ruling alarm = {Kind::kAlarm, contour};
    for (const Dossier& dossier : dossiers) {
      const auto outage = health_.pops.find(dossier.pop);
      const bool out = outage != health_.pops.end();
      if (dossier.drained || (out && outage->second == Outage::kUnproven)) continue;
      ++in_use;
      const Poll poll(dossier.opinions);
      const bool still_out = out && outage->second == Outage::kDown && poll.up == 0;
      // One witness's word does not count against a PoP that is itself reaching others.
      const bool credible = poll.not_up >= WitnessPolicy::kSeveral ||
                            dossier.self_report == nullptr ||
                            std::ranges::any_of(dossier.opinions, &Opinion::blind);
      looking_down +=
          still_out || dossier.says_unfit() || (credible && poll.not_up > poll.up) ? 1 : 0;
      if (still_out || (dossier.says_unfit() && dossier.self_report->confirmed) ||
          (credible && poll.confirmed > poll.unconfirmed)) {
        alarm.evidence.push_back({.witness = dossier.self, .sight = Sight::kDown});
      }
    }
    const bool most = 2 * looking_down > in_use;
    if (!health_.alarmed.contains(contour)) {
      if (2 * alarm.evidence.size() > in_use) Rule(std::move(alarm));
    } else if (timers_.Lasted("calm " + contour, !most, policy_.roll_call())) {
      Rule({Kind::kCalm, contour});
    }
    return most || health_.alarmed.contains(contour);
  }

  void ReviewPop(const Dossier& dossier) {
    const std::string& pop = dossier.pop;
    const Poll poll(dossier.independent);
    const auto outage = health_.pops.find(pop);
    if (outage == health_.pops.end()) {
      if (poll.down()) {
        Rule({Kind::kDown, pop, "", dossier.independent});
      } else if (dossier.says_unfit() && dossier.self_report->confirmed) {
        Rule({Kind::kUnfit, pop});
      }
    } else if (outage->second == Outage::kUnproven) {
      const bool too_few =
          VoicesPresent(dossier.self->contour, dossier.self) < WitnessPolicy::kSeveral;
      if (poll.seen() || timers_.Lasted("unprovable " + pop, too_few, policy_.roll_call())) {
        Rule({Kind::kAdmitted, pop, "", dossier.independent});
      }
    } else {
      // It takes less than a quorum, or one of two witnesses could keep a PoP out for ever.
      const bool vouched_for =
          poll.up > 0 || (outage->second == Outage::kUnfit && dossier.self_report != nullptr);
      if (timers_.Lasted("well " + pop,
                         vouched_for && poll.up >= poll.not_up && !dossier.says_unfit(),
                         policy_.hold)) {
        Rule({Kind::kRestored, pop, "", dossier.independent});
      }
    }
  }

  // An edge that has stopped checking would otherwise keep its cuts for ever.
  void ReviewLapsedCuts() {
    for (const Cut& cut : std::set(health_.cuts)) {
      const std::vector<Opinion> opinions =
          hearing_.testimony.OpinionsOn(PopSubject(cut.upper_tier), hearing_.roll);
      const bool silent =
          std::ranges::count(opinions, &hearing_.roll.at(cut.edge), &Opinion::witness) == 0;
      if (timers_.Lasted(absl::StrCat("lapsed ", cut.edge, "\n", cut.upper_tier), silent,
                         policy_.hold + policy_.roll_call()))
        Rule({Kind::kMended, cut.edge, cut.upper_tier});
    }
  }

  // An edge's word is enough for its own routes.
  void ReviewCuts(const Dossier& dossier) {
    if (hearing_.plan.pops()[hearing_.plan.pops().Find(dossier.pop)].tier == 3) return;
    for (const Opinion& opinion : dossier.opinions) {
      if (!opinion.witness->in_fleet || (opinion.up() && health_.cuts.empty())) continue;
      const std::string edge = FoldCase(opinion.witness->name);
      if (!health_.cuts.contains({edge, dossier.pop})) {
        if (!opinion.up() && opinion.checks >= WitnessPolicy::kChecksToCut)
          Rule({Kind::kCut, edge, dossier.pop, {opinion}});
      } else if (timers_.Lasted(absl::StrCat("mended ", edge, "\n", dossier.pop), opinion.up(),
                                policy_.hold)) {
        Rule({Kind::kMended, edge, dossier.pop, {opinion}});
      }
    }
  }

  const Hearing& hearing_;
  const WitnessPolicy& policy_;
  Health& health_;
  Timers& timers_;
  const std::vector<Opinion> self_reports_;
  std::vector<Ruling> rulings_;
};

}  // namespace

std::vector<Ruling> ReviewPops(const Hearing& hearing, Health& health, Timers& timers) {
  return PopReview(hearing, health, timers).Run();
}

}  // namespace uptier
