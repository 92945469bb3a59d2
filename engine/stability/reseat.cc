#include "engine/stability/reseat.h"

#include <algorithm>
#include <tuple>

#include "engine/latency/ranking.h"
#include "engine/stability/capacity.h"
#include "engine/stability/rehouse.h"

namespace uptier {
namespace {

constexpr size_t kMovesAlwaysAllowed = 10;

// A region keeps its PoP while that has this share of the leader's weight.
constexpr double kShareToKeepRegion = 2.0 / 3;

// One contest, while it is being decided.
struct Bout {
  OriginId id;
  Seat before;
  Seat after;
};

class Referee {
 public:
  Referee(const Plan& draft, Occasion occasion, const Stability& stability)
      : draft_(draft), occasion_(occasion), stability_(stability) {}

  void ChoosePrimaries() {
    std::vector<std::tuple<bool, double, size_t, PopId>> challenges;
    draft_.ForEachContest([&](const Contest& contest) {
      Bout& bout = bouts_.emplace_back(Bout{contest.id, draft_.SeatOf(contest.id)});
      const Candidate& best = contest.ranking.front();
      bout.after = {.primary = best.pop, .terms = contest.terms};
      const std::optional<double> held_ms = IncumbentCost(contest, bout.before.primary);
      if (!held_ms) return;
      bout.after.primary = bout.before.primary;
      if (IsClearGain(*held_ms, best.cost_ms) && MayMove(bout.before)) {
        // One that was displaced will most likely be so again, and must not use up the others'
        // turns.
        challenges.emplace_back(bout.before.displaced, best.cost_ms - *held_ms, bouts_.size() - 1,
                                best.pop);
      }
    });
    std::ranges::sort(challenges);
    if (occasion_ == Occasion::kRound) {
      challenges.resize(std::min(
          challenges.size(),
          std::max(kMovesAlwaysAllowed, bouts_.size() * stability_.most_moves_percent / 100)));
    }
    for (const auto& [displaced, loss, index, challenger] : challenges)
      bouts_[index].after.primary = challenger;
  }

  void RespectCapacity(const Weights& weights) {
    const Loads loads = LoadsOf(draft_, weights);
    std::vector<Tenant> tenants;
    for (const Bout& bout : bouts_) {
      const auto load = loads.contests.find(bout.id);
      Tenant& tenant = tenants.emplace_back(Tenant{draft_.ContestNamed(bout.id).ranking,
                                                   load == loads.contests.end() ? 0 : load->second,
                                                   bout.after.primary});
      // Staying is worth what a move would have to gain, so the same origins stay displaced.
      for (Candidate& option : tenant.options) {
        if (option.pop == bout.before.primary) option.cost_ms -= MarginMs(option.cost_ms);
      }
    }
    Rehouse(tenants, loads.Room(draft_.pops()));
    for (size_t i = 0; i < bouts_.size(); ++i) {
      Bout& bout = bouts_[i];
      bout.after.displaced = tenants[i].pop != bout.after.primary ||
                             (bout.before.displaced && tenants[i].pop == bout.before.primary);
      bout.after.primary = tenants[i].pop;
    }
  }

  Seats Finish() && {
    Seats seats;
    seats.addresses.reserve(bouts_.size());
    for (Bout& bout : bouts_) {
      const Contest contest = draft_.ContestNamed(bout.id);
      Seat& seat = bout.after;
      seat.fallback = ChooseFallback(contest, bout);
      seat.displaced &= seat.primary != contest.ranking.front().pop;
      if (seat.primary == bout.before.primary) {
        seat.rounds_to_stay =
            std::max(0, bout.before.rounds_to_stay - (occasion_ == Occasion::kRound ? 1 : 0));
      } else if (bout.before.primary != kNoPop) {
        seat.rounds_to_stay = std::min<int64_t>(stability_.least_stay_rounds - 1, UINT8_MAX);
      }
      seats[bout.id] = seat;
    }
    return seats;
  }

 private:
  double MarginMs(double cost_ms) const {
    return std::max(absl::ToDoubleMilliseconds(stability_.least_gain),
                    cost_ms * static_cast<double>(stability_.least_gain_percent) / 100);
  }

  bool IsClearGain(double held_ms, double best_ms) const {
    return held_ms - best_ms > MarginMs(held_ms);
  }

  bool MayMove(const Seat& seat) const {
    return occasion_ == Occasion::kNewEvidence ||
           (occasion_ == Occasion::kRound && seat.rounds_to_stay == 0);
  }

  // Nothing if it can no longer serve. One lost probe among several is no lasting change.
  std::optional<double> IncumbentCost(const Contest& contest, PopId pop) const {
    const auto found = std::ranges::find(contest.ranking, pop, &Candidate::pop);
    if (found == contest.ranking.end()) return std::nullopt;
    const Measurement* measured = FindMeasurement(contest.round_trips, pop);
    if (measured == nullptr) return found->cost_ms;
    Measurement forgiven = *measured;
    forgiven.loss = std::max(0.0F, forgiven.loss - 1.0F / static_cast<float>(forgiven.samples));
    return CostMs(forgiven, draft_.survey().policy());
  }

  PopId ChooseFallback(const Contest& contest, const Bout& bout) const {
    const auto elsewhere = [&](PopId pop) {
      return !draft_.pops().ShareFacility(pop, bout.after.primary);
    };
    const auto best = std::ranges::find_if(contest.ranking, elsewhere, &Candidate::pop);
    if (best == contest.ranking.end()) return kNoPop;
    const std::optional<double> held_ms = IncumbentCost(contest, bout.before.fallback);
    const bool stays =
        held_ms && elsewhere(bout.before.fallback) &&
        (occasion_ == Occasion::kSameEvidence || !IsClearGain(*held_ms, best->cost_ms));
    return stays ? bout.before.fallback : best->pop;
  }

  const Plan& draft_;
  const Occasion occasion_;
  const Stability& stability_;
  std::vector<Bout> bouts_;
};

Seat SeatRegion(RegionId region, const Plan& draft) {
  const std::vector<Tally>& tallies = draft.vote(region).tallies;
  const Seat before = draft.seats().OfRegion(draft.catalogue()[region].name);
  const auto choose = [&](PopId incumbent, PopId taken) {
    const auto usable = [&](const Tally& tally) {
      return draft.general().Allows(tally.pop) &&
             (taken == kNoPop || !draft.pops().ShareFacility(tally.pop, taken));
    };
    const auto leader = std::ranges::find_if(tallies, usable);
    if (leader == tallies.end()) return kNoPop;
    const auto held = std::ranges::find(tallies, incumbent, &Tally::pop);
    const bool stays = held != tallies.end() && usable(*held) &&
                       held->weight > kShareToKeepRegion * leader->weight;
    return stays ? incumbent : leader->pop;
  };
  const PopId primary = choose(before.primary, kNoPop);
  return {primary, choose(before.fallback, primary)};
}

Seats ReseatContour(const Plan& draft, Occasion occasion, const Stability& stability,
                    const Weights& weights) {
  std::map<std::string, Seat> regions;
  for (RegionId region = 0; region < draft.catalogue().size(); ++region) {
    if (draft.vote(region).ballots >= draft.survey().policy().min_ballots) {
      regions[draft.catalogue()[region].name] = SeatRegion(region, draft);
    }
  }
  Referee referee(draft, occasion, stability);
  referee.ChoosePrimaries();
  if (draft.pops().AnyHasCapacity()) referee.RespectCapacity(weights);
  Seats seats = std::move(referee).Finish();
  seats.regions = std::move(regions);
  return seats;
}

}  // namespace

Seats Reseat(const Plan& draft, Occasion occasion, const Stability& stability,
             const Weights& weights) {
  Seats seats = ReseatContour(draft, occasion, stability, weights);
  for (ContourId contour = kHomeContour + 1; contour < draft.pops().contours(); ++contour) {
    const Plan& own = draft.In(contour);
    seats.contours[own.contour_name()] = std::make_shared<const Seats>(
        own.alarmed() ? own.seats() : ReseatContour(own, occasion, stability, weights));
  }
  return seats;
}

Plan PlanRound(const std::shared_ptr<const Survey>& survey, Directives directives,
               const Stability& stability, const Weights& weights) {
  directives.seats = std::make_shared<const Seats>(
      Reseat(Plan(survey, directives), Occasion::kRound, stability, weights));
  return {survey, std::move(directives)};
}

}  // namespace uptier
