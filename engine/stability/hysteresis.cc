#include "engine/stability/hysteresis.h"

#include <algorithm>
#include <tuple>

#include "engine/latency/ranking.h"
#include "engine/policy.h"
#include "engine/stability/capacity.h"
#include "engine/stability/rebalance.h"

namespace uptier {
namespace {

// One selection's sticky choice, while it is being decided.
struct PendingChoice {
  OriginId id;
  StickyChoice before;
  StickyChoice after;
};

class Hysteresis {
 public:
  Hysteresis(const Plan& draft, ReplanReason reason, const Stability& stability)
      : draft_(draft), reason_(reason), stability_(stability) {}

  void ChoosePrimaries() {
    std::vector<std::tuple<bool, double, size_t, PopId>> moves;
    draft_.ForEachSelection([&](const Selection& selection) {
      PendingChoice& entry =
          entries_.emplace_back(PendingChoice{selection.id, draft_.StickyChoiceOf(selection.id)});
      const Candidate& best = selection.ranking.front();
      entry.after = {.primary = best.pop, .pool_fingerprint = selection.pool_fingerprint};
      const std::optional<double> held_ms = CurrentCost(selection, entry.before.primary);
      if (!held_ms) return;
      entry.after.primary = entry.before.primary;
      if (IsClearGain(*held_ms, best.cost_ms) && MayMove(entry.before)) {
        // A selection that was displaced will most likely be so again, so it sorts last and does
        // not use up the moves that the others are allowed.
        moves.emplace_back(entry.before.displaced, best.cost_ms - *held_ms, entries_.size() - 1,
                           best.pop);
      }
    });
    std::ranges::sort(moves);
    if (reason_ == ReplanReason::kRound) {
      moves.resize(std::min(
          moves.size(),
          std::max(kMovesAlwaysAllowed, entries_.size() * stability_.most_moves_percent / 100)));
    }
    for (const auto& [displaced, change_ms, index, target] : moves)
      entries_[index].after.primary = target;
  }

  void RespectCapacity(const Weights& weights) {
    const Loads loads = LoadsOf(draft_, weights);
    std::vector<WeightedOrigin> origins;
    for (const PendingChoice& entry : entries_) {
      const auto load = loads.selections.find(entry.id);
      WeightedOrigin& origin = origins.emplace_back(
          WeightedOrigin{draft_.SelectionFor(entry.id).ranking,
                         load == loads.selections.end() ? 0 : load->second, entry.after.primary});
      // Staying is worth what a move would have to gain, so the same origins stay displaced.
      for (Candidate& option : origin.options) {
        if (option.pop == entry.before.primary) option.cost_ms -= MarginMs(option.cost_ms);
      }
    }
    RebalanceToCapacity(origins, loads.Room(draft_.pops()));
    for (size_t i = 0; i < entries_.size(); ++i) {
      PendingChoice& entry = entries_[i];
      entry.after.displaced = origins[i].pop != entry.after.primary ||
                              (entry.before.displaced && origins[i].pop == entry.before.primary);
      entry.after.primary = origins[i].pop;
    }
  }

  StickyChoices Finish() && {
    StickyChoices choices;
    choices.addresses.reserve(entries_.size());
    for (PendingChoice& entry : entries_) {
      const Selection selection = draft_.SelectionFor(entry.id);
      StickyChoice& choice = entry.after;
      choice.fallback = ChooseFallback(selection, entry);
      choice.displaced &= choice.primary != selection.ranking.front().pop;
      if (choice.primary == entry.before.primary) {
        choice.rounds_to_stay =
            std::max(0, entry.before.rounds_to_stay - (reason_ == ReplanReason::kRound ? 1 : 0));
      } else if (entry.before.primary != kNoPop) {
        choice.rounds_to_stay = std::min<int64_t>(stability_.least_stay_rounds - 1, UINT8_MAX);
      }
      choices[entry.id] = choice;
    }
    return choices;
  }

 private:
  double MarginMs(double cost_ms) const {
    return std::max(absl::ToDoubleMilliseconds(stability_.least_gain),
                    cost_ms * static_cast<double>(stability_.least_gain_percent) / 100);
  }

  bool IsClearGain(double held_ms, double best_ms) const {
    return held_ms - best_ms > MarginMs(held_ms);
  }

  bool MayMove(const StickyChoice& choice) const {
    return reason_ == ReplanReason::kNewEvidence ||
           (reason_ == ReplanReason::kRound && choice.rounds_to_stay == 0);
  }

  // Returns the cost of `pop`, or nullopt if it is no longer in the ranking. One lost probe is not
  // counted, since one among several is no lasting change.
  std::optional<double> CurrentCost(const Selection& selection, PopId pop) const {
    const auto found = std::ranges::find(selection.ranking, pop, &Candidate::pop);
    if (found == selection.ranking.end()) return std::nullopt;
    const ProbeSummary* measured = FindSummary(selection.round_trips, pop);
    if (measured == nullptr) return found->cost_ms;
    ProbeSummary discounted = *measured;
    discounted.loss =
        std::max(0.0F, discounted.loss - 1.0F / static_cast<float>(discounted.samples));
    return CostMs(discounted, draft_.measurements().policy());
  }

  PopId ChooseFallback(const Selection& selection, const PendingChoice& entry) const {
    const auto elsewhere = [&](PopId pop) {
      return !draft_.pops().ShareFacility(pop, entry.after.primary);
    };
    const auto best = std::ranges::find_if(selection.ranking, elsewhere, &Candidate::pop);
    if (best == selection.ranking.end()) return kNoPop;
    const std::optional<double> held_ms = CurrentCost(selection, entry.before.fallback);
    const bool stays =
        held_ms && elsewhere(entry.before.fallback) &&
        (reason_ == ReplanReason::kSameEvidence || !IsClearGain(*held_ms, best->cost_ms));
    return stays ? entry.before.fallback : best->pop;
  }

  const Plan& draft_;
  const ReplanReason reason_;
  const Stability& stability_;
  std::vector<PendingChoice> entries_;
};

StickyChoice ChooseForRegion(RegionId region, const Plan& draft) {
  const std::vector<Tally>& tallies = draft.vote(region).tallies;
  const StickyChoice before = draft.choices().OfRegion(draft.catalogue()[region].name);
  const auto choose = [&](PopId current, PopId taken) {
    const auto usable = [&](const Tally& tally) {
      return draft.general().Allows(tally.pop) &&
             (taken == kNoPop || !draft.pops().ShareFacility(tally.pop, taken));
    };
    const auto leader = std::ranges::find_if(tallies, usable);
    if (leader == tallies.end()) return kNoPop;
    const auto held = std::ranges::find(tallies, current, &Tally::pop);
    const bool stays = held != tallies.end() && usable(*held) &&
                       held->weight > kShareToKeepRegion * leader->weight;
    return stays ? current : leader->pop;
  };
  const PopId primary = choose(before.primary, kNoPop);
  return {primary, choose(before.fallback, primary)};
}

StickyChoices ChooseForContour(const Plan& draft, ReplanReason reason, const Stability& stability,
                               const Weights& weights) {
  std::map<std::string, StickyChoice> regions;
  for (RegionId region = 0; region < draft.catalogue().size(); ++region) {
    if (draft.vote(region).ballots >= draft.measurements().policy().min_ballots) {
      regions[draft.catalogue()[region].name] = ChooseForRegion(region, draft);
    }
  }
  Hysteresis hysteresis(draft, reason, stability);
  hysteresis.ChoosePrimaries();
  if (draft.pops().AnyHasCapacity()) hysteresis.RespectCapacity(weights);
  StickyChoices choices = std::move(hysteresis).Finish();
  choices.regions = std::move(regions);
  return choices;
}

}  // namespace

StickyChoices ApplyHysteresis(const Plan& draft, ReplanReason reason, const Stability& stability,
                              const Weights& weights) {
  StickyChoices choices = ChooseForContour(draft, reason, stability, weights);
  for (ContourId contour = kHomeContour + 1; contour < draft.pops().contours(); ++contour) {
    const Plan& own = draft.In(contour);
    choices.contours[own.contour_name()] = std::make_shared<const StickyChoices>(
        own.alarmed() ? own.choices() : ChooseForContour(own, reason, stability, weights));
  }
  return choices;
}

Plan PlanRound(const std::shared_ptr<const Measurements>& measurements, Overrides overrides,
               const Stability& stability, const Weights& weights) {
  overrides.choices = std::make_shared<const StickyChoices>(
      ApplyHysteresis(Plan(measurements, overrides), ReplanReason::kRound, stability, weights));
  return {measurements, std::move(overrides)};
}

}  // namespace uptier
