#include "bench/replay/replay.h"

#include "base/stable_hash.h"
#include "bench/replay/assigned_probes.h"
#include "bench/replay/baselines.h"
#include "engine/stability/capacity.h"

namespace uptier::replay {
namespace {

std::vector<OriginId> ScoredOrigins(const Plan& plan) {
  std::vector<OriginId> scored = OriginsInUse(plan);
  std::erase_if(scored, [&](const OriginId& origin) {
    return origin.named() || plan.measurements().About(origin.address).summaries.empty();
  });
  return scored;
}

// A PoP that the first inventory lacks has no samples to be scored by, so it is left out.
UpperTiers Renumbered(const UpperTiers& tiers, const Inventory& from, const Inventory& to) {
  UpperTiers renumbered = {to.Find(from.NameOf(tiers.primary))};
  for (const PopId pop : tiers.spread) renumbered.spread.push_back(to.Find(from[pop].name));
  std::erase(renumbered.spread, kNoPop);
  return renumbered;
}

class Replayer {
 public:
  explicit Replayer(const Inputs& inputs)
      : inputs_(inputs), pops_(*inputs.configuration.given.pops), requests_(inputs.workload) {
    engines_.emplace_back(inputs.configuration, pops_);
    if (inputs.compared) engines_.emplace_back(*inputs.compared, pops_);
    for (const EngineRun& engine : engines_)
      cards_.emplace_back(engine.label(), pops_.size(), inputs.workload);
    for (const char* name : Baselines::kNames)
      cards_.emplace_back(name, pops_.size(), inputs.workload);
    for (const auto hubs : {SteeringSimulation::Hubs::kOff, SteeringSimulation::Hubs::kOn})
      steering_.emplace_back(hubs, inputs.configuration.stability, pops_.size(), inputs.workload);
  }

  const Plan& Step(const Round& round, const CostsByAddress& now, const CostsByAddress& next) {
    for (EngineRun& engine : engines_) engine.Step(round, load_);
    const Plan& plan = engines_.front().plan();
    baselines_.Observe(now, pops_);

    std::vector<ScoredOrigin> scored;
    std::vector<std::vector<UpperTiers>> choices(cards_.size());
    for (const OriginId& origin : ScoredOrigins(plan)) {
      const Decision decision = plan.Decide(origin);
      scored.push_back(ScoredOriginOf(decision, next));
      auto column = choices.begin();
      for (const EngineRun& engine : engines_)
        (column++)->push_back(
            Renumbered(engine.plan().Decide(origin).tiers, engine.plan().pops(), pops_));
      for (UpperTiers& choice : baselines_.Choose(decision, plan))
        (column++)->push_back(std::move(choice));
    }
    const std::vector<Request> requests = NextRequests(scored);
    for (SteeringSimulation& simulation : steering_)
      simulation.AddRound(round.time, plan, scored, requests);
    for (size_t i = 0; i < cards_.size(); ++i)
      cards_[i].AddRound(scored, choices[i], requests, plan.measurements());
    for (const Request& request : inputs_.demand.empty() ? std::span<const Request>() : requests)
      ++load_[{scored[request.origin].origin.address}];
    report_.origins = scored.size();
    report_.rounds.push_back(round.time);
    return plan;
  }

  Report Finish() && {
    report_.pops = pops_.size();
    report_.workload = inputs_.workload;
    report_.has_recorded_demand = !inputs_.demand.empty();
    for (const SteeringSimulation& simulation : steering_)
      report_.steering.push_back(simulation.score());
    report_.scored_against = inputs_.rounds.size() > 1 ? "the next round's round trips"
                                                       : "the same round trips that decided";
    if (!inputs_.backend_costs.empty())
      report_.scored_against = "the costs file, or where that has none, " + report_.scored_against;
    for (Scorecard& card : cards_) report_.scores.push_back(std::move(card).Finish());
    if (!inputs_.labels.empty()) ScoreDetection(engines_.front().plan().measurements());
    if (inputs_.compared)
      report_.differences = Diff(engines_.front().plan(), engines_.back().plan(), SIZE_MAX).moves;
    return std::move(report_);
  }

 private:
  std::vector<Request> NextRequests(std::span<const ScoredOrigin> scored) {
    if (inputs_.demand.empty()) {
      std::vector<uint64_t> keys;
      for (const ScoredOrigin& one : scored) keys.push_back(StableHash(one.origin.ToString()));
      return requests_.NextRound(keys, pops_.size());
    }
    absl::flat_hash_map<IpAddress, uint32_t> indexes;
    for (uint32_t i = 0; i < scored.size(); ++i) indexes.try_emplace(scored[i].origin.address, i);
    return requests_.NextRound(inputs_.demand[report_.rounds.size()], indexes);
  }

  // A round trip to a front end says nothing of what a miss costs.
  ScoredOrigin ScoredOriginOf(const Decision& decision, const CostsByAddress& round_trips) const {
    const IpAddress address = decision.origin.address;
    const auto label = inputs_.labels.find(address);
    ScoredOrigin scored = {decision.origin, label != inputs_.labels.end()
                                                ? label->second.anycast
                                                : decision.anycast.proof || decision.front_door};
    if (const auto known = inputs_.backend_costs.find(address);
        known != inputs_.backend_costs.end()) {
      scored.costs = &known->second;
    } else if (const auto measured = round_trips.find(address);
               measured != round_trips.end() && !scored.hides_backend) {
      scored.costs = &measured->second;
    }
    return scored;
  }

  void ScoreDetection(const Measurements& measurements) {
    report_.detections = {{"uptier"}, {"plain pairwise rule"}};
    if (inputs_.probers > 0)
      report_.detections.push_back(
          {absl::StrCat("uptier, from ", inputs_.probers, " assigned PoPs")});
    const DeclaredInputs& given = inputs_.configuration.given;
    const Measurements unprobed(given.pops, given.ranges, Aggregate());
    for (const auto& [address, label] : inputs_.labels) {
      const AddressFacts facts = measurements.About(address);
      if (facts.summaries.empty()) continue;
      std::vector<bool> verdicts = {facts.anycast.verdict == Anycast::kYes,
                                    PlainRuleSaysAnycast(facts.summaries, pops_)};
      if (inputs_.probers > 0) {
        verdicts.push_back(VerdictFromAssignedPops(facts, unprobed, inputs_.probers,
                                                   inputs_.workload.seed) == Anycast::kYes);
      }
      for (size_t i = 0; i < verdicts.size(); ++i) {
        Detection& detection = report_.detections[i];
        ++(label.anycast ? detection.anycast : detection.unicast);
        if (verdicts[i]) ++(label.anycast ? detection.found : detection.false_alarms);
      }
      if (!label.anycast || label.instances == 0) continue;
      report_.instances.labelled += label.instances;
      report_.instances.counted += facts.anycast.instances;
      report_.instances.overcounted_origins += facts.anycast.instances > label.instances ? 1 : 0;
    }
  }

  const Inputs& inputs_;
  const Inventory& pops_;
  std::vector<EngineRun> engines_;
  Baselines baselines_;
  std::vector<Scorecard> cards_;
  std::vector<SteeringSimulation> steering_;
  RequestStream requests_;
  std::map<OriginId, double> load_;  // The recorded requests so far.
  Report report_;
};

}  // namespace

Report Replay(const Inputs& inputs, absl::FunctionRef<void(absl::Time, const Plan&)> on_round) {
  const std::vector<Round>& rounds = inputs.rounds;
  const PopId fleet_size = inputs.configuration.given.pops->size();
  Replayer replayer(inputs);
  CostsByAddress now = RoundTripsIn(rounds.front(), fleet_size);
  for (size_t i = 0; i < rounds.size(); ++i) {
    CostsByAddress next =
        i + 1 < rounds.size() ? RoundTripsIn(rounds[i + 1], fleet_size) : CostsByAddress();
    on_round(rounds[i].time, replayer.Step(rounds[i], now, rounds.size() == 1 ? now : next));
    now = std::move(next);
  }
  return std::move(replayer).Finish();
}

}  // namespace uptier::replay
