#include "engine/stability/hysteresis.h"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "base/parallel.h"
#include "engine/latency/ranking.h"
#include "engine/policy.h"
#include "engine/stability/capacity.h"
#include "engine/stability/rebalance.h"
#include "engine/stability/sticky_hubs.h"

namespace uptier {
namespace {

// One selection's sticky choice, while it is being decided.
struct PendingChoice {
  OriginId id;
  StickyChoice before;
  StickyChoice after;
};

// Returns whether `pop` is out of use, as by a drain, at a time when nothing should be rechosen.
// The plan passes over such a PoP, so a choice can keep it, and is in effect again once it is back.
bool IsSetAside(PopId pop, const Plan& draft, ReplanReason reason) {
  return reason == ReplanReason::kSameEvidence && pop != kNoPop && !draft.general().Allows(pop);
}

bool IsPlaced(BackendChoice backend) {
  return backend == BackendChoice::kPlaced || backend == BackendChoice::kDoubted;
}

class Hysteresis {
 public:
  Hysteresis(const Plan& draft, ReplanReason reason, const Stability& stability)
      : draft_(draft),
        reason_(reason),
        stability_(stability),
        has_capacities_(draft.pops().AnyHasCapacity()) {
    StickyChoices::Conditions& now =
        choices_.settled_under = {draft.shared_measurements(), {}, stability};
    for (PopId pop = 0; pop < draft.pops().size(); ++pop)
      now.eligible.push_back(draft.general().Allows(pop));
    const StickyChoices::Conditions& then = draft.choices().settled_under;
    if (reason == ReplanReason::kRound && then.eligible == now.eligible &&
        then.stability == stability)
      settled_under_ = then.measurements.lock();
    if (settled_under_ != nullptr && settled_under_->policy() != draft.measurements().policy())
      settled_under_ = nullptr;
  }

  void ChoosePrimaries() {
    std::vector<Review> reviews =
        MapSlices(draft_.measurements().probes().addresses.size(),
                  [&](size_t first, size_t end) { return ReviewAddresses(first, end); });
    draft_.ForEachPoolSelection([&, &pools = reviews.emplace_back()](const Selection& selection) {
      Add(selection, draft_.StickyChoiceOf(selection.id), pools);
    });

    std::vector<Move> moves;
    size_t selections = 0;
    for (Review& review : reviews) {
      for (const auto& choice : review.addresses)
        choices_.addresses.insert(choices_.addresses.end(), choice);
      choices_.others.merge(review.others);
      for (Move move : review.moves) {
        move.entry += entries_.size();
        moves.push_back(move);
      }
      std::ranges::move(review.pending, std::back_inserter(entries_));
      selections += review.selections;
      review = {};
    }
    // A selection that was displaced will most likely be so again, so it sorts last and does not
    // use up the moves that the others are allowed.
    std::ranges::sort(moves, {},
                      [](const Move& m) { return std::tuple(m.displaced, -m.gain_ms, m.entry); });
    if (reason_ == ReplanReason::kRound) {
      moves.resize(std::min(
          moves.size(),
          std::max(kMovesAlwaysAllowed, selections * stability_.most_moves_percent / 100)));
    }
    for (const Move& move : moves) {
      entries_[move.entry].after.primary = move.primary;
      entries_[move.entry].after.backend = move.backend;
    }
  }

  void RespectCapacity(const Weights& weights) {
    const Loads loads = LoadsOf(draft_, weights);
    std::vector<WeightedOrigin> origins;
    std::vector<PendingChoice*> placed;
    for (PendingChoice& entry : entries_) {
      if (entry.after.primary == kNoPop) continue;
      placed.push_back(&entry);
      const auto load = loads.selections.find(entry.id);
      WeightedOrigin& origin = origins.emplace_back(
          WeightedOrigin{draft_.SelectionFor(entry.id).ranking,
                         load == loads.selections.end() ? 0 : load->second, entry.after.primary});
      // Staying is worth what a move would have to gain, so the same origins stay displaced.
      for (Candidate& option : origin.options) {
        if (option.pop == entry.before.primary)
          option.cost_ms -= stability_.MarginMs(option.cost_ms);
      }
    }
    RebalanceToCapacity(origins, loads.Room(draft_.pops()));
    for (size_t i = 0; i < placed.size(); ++i) {
      PendingChoice& entry = *placed[i];
      entry.after.displaced = origins[i].pop != entry.after.primary ||
                              (entry.before.displaced && origins[i].pop == entry.before.primary);
      entry.after.primary = origins[i].pop;
    }
  }

  StickyChoices Finish() && {
    ForEachSlice(entries_.size(), [&](size_t first, size_t end) {
      for (PendingChoice& entry : std::span(entries_).subspan(first, end - first))
        entry.after = Complete(draft_.SelectionFor(entry.id), entry.before, entry.after);
    });
    for (const PendingChoice& entry : entries_) choices_[entry.id] = entry.after;
    return std::move(choices_);
  }

 private:
  // A change that a selection would make, if the limits on moves allow it.
  struct Move {
    PopId primary;  // kNoPop for a change to a spread.
    BackendChoice backend;
    double gain_ms = 0;
    size_t entry = 0;
    bool displaced = false;
  };

  // What has been found for a run of selections. Most are settled at once, with no regard to
  // others.
  struct Review {
    std::vector<std::pair<IpAddress, StickyChoice>> addresses;  // As in StickyChoices.
    std::map<OriginId, StickyChoice> others;
    std::vector<PendingChoice>
        pending;              // Those that wait for the limit on moves, or for capacities.
    std::vector<Move> moves;  // Each `entry` is an index into `pending`.
    size_t selections = 0;    // Less those whose primary is set aside.
  };

  // Reviews the selections of the probed addresses from index `first` up to `end`.
  Review ReviewAddresses(size_t first, size_t end) const {
    const Measurements& measurements = draft_.measurements();
    const Aggregate& probes = measurements.probes();
    Review review;
    review.addresses.reserve(end - first);
    StickyChoiceCursor choices(draft_.choices(), probes.addresses[first].address);
    const auto review_one = [&](const ProbedAddress* was, const ProbedAddress* is) {
      if (is == nullptr) return;
      const StickyChoice choice = choices.Of(is->address);
      if (choice.settled && was != nullptr &&
          measurements.HasTheFactsOf(*settled_under_, *was, *is)) {
        review.addresses.emplace_back(is->address, choice);
        ++review.selections;
        return;
      }
      draft_.ForEachSelectionOf(*is, [&](const Selection& selection) {
        Add(selection, selection.id.zone.empty() ? choice : draft_.StickyChoiceOf(selection.id),
            review);
      });
    };
    const Aggregate none;
    AddressSlice::Of(settled_under_ == nullptr ? none : settled_under_->probes(), probes, first,
                     end)
        .ForEach(review_one);
    return review;
  }

  void Add(const Selection& selection, const StickyChoice& before, Review& review) const {
    StickyChoice after = before;
    after.settled = false;
    if (!IsSetAside(before.primary, draft_, reason_)) {
      ++review.selections;
      std::optional<Move> move = Consider(selection, before, after);
      const bool may_move = move && MayMove(before);
      if (may_move) {
        move->entry = review.pending.size();
        move->displaced = before.displaced;
        review.moves.push_back(*move);
      }
      if (may_move || has_capacities_) {
        review.pending.push_back({selection.id, before, after});
      } else {
        after = Complete(selection, before, after);
        after.settled = reason_ == ReplanReason::kRound && !move && after == before;
      }
    }
    if (StickyChoices::IsAddress(selection.id)) {
      review.addresses.emplace_back(selection.id.address, after);
    } else {
      review.others[selection.id] = after;
    }
  }

  // Returns `after`, whose primary is decided, with all that follows from that.
  StickyChoice Complete(const Selection& selection, const StickyChoice& before,
                        StickyChoice after) const {
    if (after.primary != kNoPop) {
      after.fallback = ChooseFallback(selection, before.fallback, after.primary);
      after.displaced &= after.primary != selection.ranking.front().pop;
    }
    if (after.primary == before.primary) {
      after.rounds_to_stay =
          std::max(0, before.rounds_to_stay - (reason_ == ReplanReason::kRound ? 1 : 0));
    } else if (before.primary != kNoPop || IsPlaced(after.backend)) {
      after.rounds_to_stay = std::min<int64_t>(stability_.least_stay_rounds - 1, UINT8_MAX);
    }
    return after;
  }

  // Sets `after` to the choice that stands with no move, and returns the move that is wanted.
  std::optional<Move> Consider(const Selection& selection, const StickyChoice& before,
                               StickyChoice& after) const {
    const bool held = std::ranges::count(selection.ranking, before.primary, &Candidate::pop) > 0;
    after = {.primary = held ? before.primary : selection.ranking.front().pop,
             .pool_fingerprint = selection.pool_fingerprint};

    if (selection.backend_placed == false) {
      if (!held || !IsPlaced(before.backend)) {
        after = {.backend = BackendChoice::kSpread};
        return std::nullopt;
      }
      // Timings are noisy, and look like two backends while one is moving. A placement therefore
      // outlasts one round that does not bear it out.
      after.backend =
          reason_ == ReplanReason::kSameEvidence ? before.backend : BackendChoice::kDoubted;
      if (reason_ == ReplanReason::kRound && before.backend == BackendChoice::kPlaced)
        return std::nullopt;
      return Move{kNoPop, BackendChoice::kSpread};
    }
    if (selection.backend_placed == true) {
      after.backend = BackendChoice::kPlaced;
      if (before.backend == BackendChoice::kSpread) {
        after = {.backend = BackendChoice::kSpread};
        return Move{selection.ranking.front().pop, BackendChoice::kPlaced};
      }
    }
    if (!held) return std::nullopt;
    const std::optional<Candidate> gain = LastingGain(selection, before.primary, kNoPop);
    return gain ? std::optional(Move{gain->pop, after.backend, gain->cost_ms}) : std::nullopt;
  }

  bool IsClearGain(double held_ms, double best_ms) const {
    return held_ms - best_ms > stability_.MarginMs(held_ms);
  }

  bool MayMove(const StickyChoice& choice) const {
    return reason_ == ReplanReason::kNewEvidence ||
           (reason_ == ReplanReason::kRound && choice.rounds_to_stay == 0);
  }

  // Returns the cost of staying with `held`, with the benefit of the doubt. One lost probe is not
  // counted, and where the mean of its rounds is below their median, the mean is taken.
  double CostOfStaying(const Selection& selection, const Candidate& held) const {
    const ProbeSummary* measured = FindSummary(selection.round_trips, held.pop);
    if (measured == nullptr) return held.cost_ms;
    ProbeSummary hopeful = *measured;
    hopeful.loss = std::max(0.0F, hopeful.loss - 1.0F / static_cast<float>(hopeful.samples));
    if (hopeful.mean_round_ms > 0)
      hopeful.typical_ms = std::min(hopeful.typical_ms, hopeful.mean_round_ms);
    return CostMs(hopeful, draft_.measurements().policy());
  }

  // Returns the best PoP that clearly beats `current` even in its own worst round, with the gain in
  // place of its cost. A PoP that is fast only at times would soon be left again. `current` must be
  // in the ranking. PoPs in the facility of `taken`, if that is a PoP, are passed over.
  std::optional<Candidate> LastingGain(const Selection& selection, PopId current,
                                       PopId taken) const {
    const double held_ms =
        CostOfStaying(selection, *std::ranges::find(selection.ranking, current, &Candidate::pop));
    for (const Candidate& other : selection.ranking) {
      if (!IsClearGain(held_ms, other.cost_ms)) break;
      if (taken != kNoPop && draft_.pops().ShareFacility(other.pop, taken)) continue;
      const ProbeSummary* measured = FindSummary(selection.round_trips, other.pop);
      if (measured == nullptr || IsClearGain(held_ms, measured->worst_round_ms))
        return Candidate{other.pop, held_ms - other.cost_ms};
      // Its oldest round is about to leave the window. Settling for the next PoP now would mean
      // moving twice.
      if (!IsClearGain(held_ms, measured->first_round_ms)) break;
    }
    return std::nullopt;
  }

  PopId ChooseFallback(const Selection& selection, PopId current, PopId primary) const {
    const auto elsewhere = [&](PopId pop) { return !draft_.pops().ShareFacility(pop, primary); };
    if (IsSetAside(current, draft_, reason_) && elsewhere(current)) return current;
    if (std::ranges::count(selection.ranking, current, &Candidate::pop) == 0 ||
        !elsewhere(current)) {
      const auto best = std::ranges::find_if(selection.ranking, elsewhere, &Candidate::pop);
      return best == selection.ranking.end() ? kNoPop : best->pop;
    }
    if (reason_ == ReplanReason::kSameEvidence) return current;
    const std::optional<Candidate> gain = LastingGain(selection, current, primary);
    return gain ? gain->pop : current;
  }

  const Plan& draft_;
  const ReplanReason reason_;
  const Stability& stability_;
  const bool has_capacities_;
  // The measurements under which the settled choices hold, or null if other conditions have
  // changed.
  std::shared_ptr<const Measurements> settled_under_;
  std::vector<PendingChoice> entries_;
  StickyChoices choices_;
};

StickyChoice ChooseForRegion(RegionId region, const Plan& draft, ReplanReason reason) {
  const std::vector<Tally>& tallies = draft.vote(region).tallies;
  const StickyChoice before = draft.choices().OfRegion(draft.catalogue()[region].name);
  if (IsSetAside(before.primary, draft, reason) || IsSetAside(before.fallback, draft, reason))
    return before;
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
      regions[draft.catalogue()[region].name] = ChooseForRegion(region, draft, reason);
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
  const auto choose = [&](const Plan& own) {
    return own.alarmed() ? own.choices() : ChooseForContour(own, reason, stability, weights);
  };
  StickyChoices choices = choose(draft);
  choices.contours.clear();
  for (ContourId contour = kHomeContour + 1; contour < draft.pops().contours(); ++contour) {
    choices.contours[draft.pops().ContourName(contour)] =
        std::make_shared<const StickyChoices>(choose(draft.In(contour)));
  }
  choices.hubs = ChooseStickyHubs(draft, reason, stability);
  choices.demand = draft.choices().demand;
  return choices;
}

Plan PlanRound(const std::shared_ptr<const Measurements>& measurements, Overrides overrides,
               const Stability& stability, const Weights& weights) {
  overrides.choices = std::make_shared<const StickyChoices>(
      ApplyHysteresis(Plan(measurements, overrides), ReplanReason::kRound, stability, weights));
  return {measurements, std::move(overrides)};
}

}  // namespace uptier
