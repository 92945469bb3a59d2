// Health transitions of PoPs, of the links between them, and of whole contours.

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "engine/health/evaluator.h"
#include "engine/health/quorum.h"

namespace uptier {
namespace {

// All the check results about one PoP.
struct PopResults {
  std::string pop;
  const Witness* self;
  bool drained;
  // From the other witnesses in its contour. Left empty if all is well, as it nearly always is.
  std::vector<MergedResult> merged_results;
  std::vector<MergedResult> independent;  // The results that count towards a quorum.
  const MergedResult* self_report;        // Null if the PoP is silent.

  bool fails_an_edge() const {
    return std::ranges::any_of(merged_results, [](const MergedResult& result) {
      return result.witness->in_fleet && !result.up();
    });
  }
  bool says_isolated() const { return self_report != nullptr && !self_report->up(); }
};

class PopEvaluator {
 public:
  PopEvaluator(const HealthInputs& inputs, Health& health, Timers& timers)
      : inputs_(inputs),
        policy_(inputs.check_results.policy()),
        health_(health),
        timers_(timers),
        self_reports_(inputs.check_results.SelfReports(inputs.witness_set)) {}

  std::vector<HealthTransition> Run() && {
    std::set<std::string> fleet;
    for (const auto& [name, node] : inputs_.plan.deployment().nodes) {
      if (!node.drained) fleet.insert(FoldCase(node.pop));
    }
    ForgetRemovedPops();
    EvaluateLapsedCuts();

    // A contour that has left the inventory is still evaluated, until its marks are cleared.
    std::map<std::string, std::vector<PopResults>> contours;
    for (const auto* marked : {&health_.alarmed, &health_.witnessed}) {
      for (const std::string& contour : *marked) contours[contour];
    }
    for (const std::string& pop : fleet)
      contours[inputs_.witness_set.at(pop).contour].push_back(Gather(pop));
    for (const auto& [contour, checked_pops] : contours) {
      EvaluateCoverage(contour);
      for (const PopResults& checked : checked_pops) {
        if (health_.unreached.contains(checked.pop)) EvaluateUnreached(checked);
      }
      if (EvaluateAlarm(contour, checked_pops)) continue;
      for (const PopResults& checked : checked_pops) {
        // An unreached PoP is never down. It is admitted for lack of witnesses only if no edge
        // fails to reach it.
        if (!health_.unreached.contains(checked.pop) ||
            (health_.pops.contains(checked.pop) && !checked.fails_an_edge()))
          EvaluatePop(checked);
        if (!health_.pops.contains(checked.pop)) EvaluateCuts(checked);
      }
    }
    return std::move(transitions_);
  }

 private:
  using Kind = HealthTransition::Kind;

  void Emit(HealthTransition transition) {
    transition.ApplyTo(health_);
    transitions_.push_back(std::move(transition));
  }

  void ForgetRemovedPops() {
    std::set<std::string> gone = health_.unreached;
    for (const auto& [pop, outage] : health_.pops) gone.insert(pop);
    for (const auto& [edge, upper_tier] : health_.cuts) gone.insert({edge, upper_tier});
    if (gone.empty()) return;
    for (const auto& [name, node] : inputs_.plan.deployment().nodes) gone.erase(FoldCase(node.pop));
    for (const std::string& pop : gone) Emit({Kind::kGone, pop});
  }

  PopResults Gather(const std::string& pop) const {
    const Witness& self = inputs_.witness_set.at(pop);
    const auto report = std::ranges::find(self_reports_, &self, &MergedResult::witness);
    PopResults checked = {.pop = pop,
                          .self = &self,
                          .drained = std::ranges::count(inputs_.plan.overrides().down,
                                                        inputs_.plan.pops().Find(pop)) > 0,
                          .self_report = report == self_reports_.end() ? nullptr : &*report};
    if (!inputs_.check_results.MayHaveFailed(PopSubject(pop)) && !health_.pops.contains(pop) &&
        !health_.unreached.contains(pop) &&
        std::ranges::count(health_.cuts, pop, &Cut::upper_tier) == 0)
      return checked;
    checked.merged_results = inputs_.check_results.MergedOn(PopSubject(pop), inputs_.witness_set);
    std::erase_if(checked.merged_results, [&](const MergedResult& result) {
      return result.witness->contour != self.contour || result.witness == &self;
    });
    checked.independent = CountedIn(checked.merged_results, self.contour);
    std::erase_if(checked.independent,
                  [&](const MergedResult& result) { return result.witness->SharesFateWith(self); });
    return checked;
  }

  // Returns the number of failure domains among the witnesses that are reporting in `contour`.
  // Unless `pop` is null, witnesses that share its facility or network are left out.
  size_t DomainsReporting(const std::string& contour, const Witness* pop) const {
    std::vector<const Witness*> present;
    for (const MergedResult& report : self_reports_) {
      if (report.witness->contour == contour &&
          (pop == nullptr || !report.witness->SharesFateWith(*pop)))
        present.push_back(report.witness);
    }
    return CountFailureDomains(present);
  }

  void EvaluateCoverage(const std::string& contour) {
    const bool enough = DomainsReporting(contour, nullptr) >= WitnessPolicy::kLeastQuorum;
    if (!health_.witnessed.contains(contour)) {
      if (enough) Emit({Kind::kWitnessed, contour});
    } else if (timers_.Lasted("unwitnessed " + contour, !enough, policy_.settling_time())) {
      Emit({Kind::kUnwitnessed, contour});
    }
  }

  // Raises or clears the contour's alarm, and returns whether the contour must be left as it is.
  // That begins with the first failed check, before any PoP can be marked down, so it does not
  // matter in which order the reports arrive.
  bool EvaluateAlarm(const std::string& contour, std::span<const PopResults> checked_pops) {
    size_t in_use = 0;
    size_t looking_down = 0;
    HealthTransition alarm = {Kind::kAlarm, contour};
    for (const PopResults& checked : checked_pops) {
      const auto outage = health_.pops.find(checked.pop);
      const bool out = outage != health_.pops.end();
      if (checked.drained || (out && outage->second == Outage::kUnproven) ||
          health_.unreached.contains(checked.pop))
        continue;
      ++in_use;
      const Quorum quorum(checked.merged_results);
      const bool still_out = out && outage->second == Outage::kDown && quorum.up == 0;
      // A single witness's result does not count against a PoP that is itself reaching others.
      const bool credible = quorum.not_up >= WitnessPolicy::kLeastQuorum ||
                            checked.self_report == nullptr ||
                            std::ranges::any_of(checked.merged_results, &MergedResult::isolated);
      looking_down +=
          still_out || checked.says_isolated() || (credible && quorum.not_up > quorum.up) ? 1 : 0;
      if (still_out || (checked.says_isolated() && checked.self_report->confirmed) ||
          (credible && quorum.confirmed > quorum.unconfirmed)) {
        alarm.evidence.push_back({.witness = checked.self, .status = CheckStatus::kDown});
      }
    }
    const bool most = 2 * looking_down > in_use;
    if (!health_.alarmed.contains(contour)) {
      if (2 * alarm.evidence.size() > in_use) Emit(std::move(alarm));
    } else if (timers_.Lasted("calm " + contour, !most, policy_.settling_time())) {
      Emit({Kind::kAlarmCleared, contour});
    }
    return most || health_.alarmed.contains(contour);
  }

  // No alarm guards these PoPs, which may be in use if the checks were off. So lone witnesses
  // alone, which a firewall may be keeping out, never take one out of use.
  void EvaluateUnreached(const PopResults& checked) {
    const std::vector<MergedResult>& results = checked.merged_results;
    if (std::ranges::any_of(results, &MergedResult::up)) {
      Emit({Kind::kReached, checked.pop});
      if (health_.pops.contains(checked.pop) && IsUnprovable(checked))
        Emit({Kind::kAdmitted, checked.pop, "", results});
    } else if (!health_.pops.contains(checked.pop) && checked.fails_an_edge() &&
               Quorum(checked.independent).down()) {
      Emit({Kind::kNotYetInUse, checked.pop, "", results});
    }
  }

  // Returns whether too few witnesses are reporting to make a quorum on the PoP.
  bool IsUnprovable(const PopResults& checked) const {
    return DomainsReporting(checked.self->contour, checked.self) < WitnessPolicy::kLeastQuorum;
  }

  void EvaluatePop(const PopResults& checked) {
    const std::string& pop = checked.pop;
    const Quorum quorum(checked.independent);
    const auto outage = health_.pops.find(pop);
    if (outage == health_.pops.end()) {
      if (quorum.down()) {
        Emit({Kind::kDown, pop, "", checked.independent});
      } else if (checked.says_isolated() && checked.self_report->confirmed) {
        Emit({Kind::kIsolated, pop});
      }
    } else if (outage->second == Outage::kUnproven) {
      if (quorum.seen() ||
          timers_.Lasted("unprovable " + pop, IsUnprovable(checked), policy_.settling_time())) {
        Emit({Kind::kAdmitted, pop, "", checked.independent});
      }
    } else {
      // Restoring takes less than a quorum, or one of two witnesses could keep a PoP out for ever.
      const bool reached =
          quorum.up > 0 || (outage->second == Outage::kIsolated && checked.self_report != nullptr);
      if (timers_.Lasted("well " + pop,
                         reached && quorum.up >= quorum.not_up && !checked.says_isolated(),
                         policy_.hold)) {
        Emit({Kind::kRestored, pop, "", checked.independent});
      }
    }
  }

  // Clears the cuts of edges that have stopped checking, which would otherwise last for ever.
  void EvaluateLapsedCuts() {
    for (const Cut& cut : std::set(health_.cuts)) {
      const std::vector<MergedResult> merged_results =
          inputs_.check_results.MergedOn(PopSubject(cut.upper_tier), inputs_.witness_set);
      const bool silent = std::ranges::count(merged_results, &inputs_.witness_set.at(cut.edge),
                                             &MergedResult::witness) == 0;
      if (timers_.Lasted(absl::StrCat("lapsed ", cut.edge, "\n", cut.upper_tier), silent,
                         policy_.hold + policy_.settling_time()))
        Emit({Kind::kCutCleared, cut.edge, cut.upper_tier});
    }
  }

  // Makes and clears the cuts to one PoP. A cut needs no quorum, since it changes only the routes
  // of the edge that reports it.
  void EvaluateCuts(const PopResults& checked) {
    if (inputs_.plan.pops()[inputs_.plan.pops().Find(checked.pop)].tier == 3) return;
    for (const MergedResult& merged : checked.merged_results) {
      if (!merged.witness->in_fleet || (merged.up() && health_.cuts.empty())) continue;
      const std::string edge = FoldCase(merged.witness->name);
      if (!health_.cuts.contains({edge, checked.pop})) {
        if (!merged.up() && merged.checks >= WitnessPolicy::kChecksToCut)
          Emit({Kind::kCut, edge, checked.pop, {merged}});
      } else if (timers_.Lasted(absl::StrCat("mended ", edge, "\n", checked.pop), merged.up(),
                                policy_.hold)) {
        Emit({Kind::kCutCleared, edge, checked.pop, {merged}});
      }
    }
  }

  const HealthInputs& inputs_;
  const WitnessPolicy& policy_;
  Health& health_;
  Timers& timers_;
  const std::vector<MergedResult> self_reports_;
  std::vector<HealthTransition> transitions_;
};

}  // namespace

std::vector<HealthTransition> EvaluatePops(const HealthInputs& inputs, Health& health,
                                           Timers& timers) {
  return PopEvaluator(inputs, health, timers).Run();
}

}  // namespace uptier
