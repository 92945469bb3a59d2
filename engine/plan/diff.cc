#include "engine/plan/diff.h"

#include <algorithm>
#include <iterator>

#include "base/parallel.h"
#include "base/runs.h"
#include "engine/plan/entry_comparer.h"

namespace uptier {
namespace {

PlanDiff CompareOrigins(const Plan& before, const Plan& after, std::span<const OriginId> origins,
                        EntryComparer comparer, size_t max_moves) {
  PlanDiff diff;
  for (const OriginId& origin : origins) {
    const Decision was = before.DecideAt(kNoPop, origin);
    const Decision is = after.DecideAt(kNoPop, origin);
    if (!comparer.MayDiffer(origin, was, is)) continue;
    diff.changed.push_back(origin);
    const bool came_or_went = origin.named() && before.Lists(origin) != after.Lists(origin);
    if (diff.moves.size() < max_moves && comparer.HasMoved(was, is) &&
        origin.address != AnyAddress() && !came_or_went) {
      diff.moves.push_back({origin, "", NamedTiers::Of(was.tiers, before.pops()),
                            NamedTiers::Of(is.tiers, after.pops()), was.basis, is.basis,
                            after.general().contour()});
    }
  }
  return diff;
}

void AddOrigins(const Plan& before, const Plan& after, std::span<const OriginId> origins,
                size_t max_moves, PlanDiff& diff) {
  const EntryComparer comparer(before, after);
  // Batches bound the moves that are described, only to be dropped as too many.
  constexpr size_t kOriginsPerBatch = 65536;
  while (!origins.empty()) {
    const std::span<const OriginId> batch =
        origins.first(std::min(origins.size(), kOriginsPerBatch));
    origins = origins.subspan(batch.size());
    const size_t room = max_moves - diff.moves.size();
    for (PlanDiff& part : MapSlices(batch.size(), [&](size_t first, size_t end) {
           return CompareOrigins(before, after, batch.subspan(first, end - first), comparer, room);
         })) {
      part.moves.resize(std::min(part.moves.size(), max_moves - diff.moves.size()));
      std::ranges::move(part.changed, std::back_inserter(diff.changed));
      std::ranges::move(part.moves, std::back_inserter(diff.moves));
    }
  }
}

void AddRegions(const Plan& before, const Plan& after, size_t max_moves, PlanDiff& diff) {
  for (RegionId id = 0; id < after.catalogue().size() && diff.moves.size() < max_moves; ++id) {
    const std::string& name = after.catalogue()[id].name;
    const RegionId old_id = before.catalogue().Find(name);
    if (old_id == kNoRegion) continue;
    const RegionDecision was = before.ForRegion(old_id);
    const RegionDecision is = after.ForRegion(id);
    const Move move = {{},
                       name,
                       NamedTiers::Of(was.tiers, before.pops()),
                       NamedTiers::Of(is.tiers, after.pops()),
                       was.basis,
                       is.basis,
                       after.general().contour()};
    if (move.from != move.to) diff.moves.push_back(move);
  }
}

void ForEachSharedContour(const Plan& before, const Plan& after,
                          absl::FunctionRef<void(const Plan& was, const Plan& is)> visit) {
  for (ContourId contour = 0; contour < after.pops().contours(); ++contour) {
    const absl::StatusOr<ContourId> old =
        before.pops().RequireContour(after.pops().ContourName(contour));
    if (old.ok()) visit(before.In(*old), after.In(contour));
  }
}

bool AnyPopChangedContour(const Inventory& before, const Inventory& after) {
  for (PopId pop = 0; pop < after.size(); ++pop) {
    const PopId old = before.Find(after[pop].name);
    if (old != kNoPop && before[old].contour != after[pop].contour) return true;
  }
  return false;
}

// Tells where a plan gives an address just its sticky choice at every edge, unless the address has
// a hint or a pin. That is so for nearly all, and is far quicker to tell than a decision is to
// make. It is asked about rising addresses.
class ChoicesInEffect {
 public:
  ChoicesInEffect(const Plan& plan, IpAddress first)
      : plan_(plan),
        choices_(plan.choices(), first),
        made_here_(plan.choices().settled_under.measurements.lock() == plan.shared_measurements()),
        serves_(plan.pops().size()) {}

  // Returns the primary and the fallback, or nullopt if it takes a decision to tell.
  std::optional<std::pair<PopId, PopId>> Of(const ProbedAddress& probed) {
    const StickyChoice choice = choices_.Of(probed.address);
    if (!Serves(choice.primary) || !Serves(choice.fallback)) return std::nullopt;
    // Hysteresis has just found a settled choice in the address's ranking.
    const bool is_ranked = made_here_ && choice.settled && choice.backend == BackendChoice::kNone;
    if (!is_ranked && !IsRanked(choice, plan_.measurements().About(probed))) return std::nullopt;
    return std::pair(choice.primary, choice.fallback);
  }

 private:
  bool Serves(PopId pop) {
    if (pop == kNoPop) return false;
    if (!serves_[pop]) serves_[pop] = plan_.ServesEveryEdge(pop);
    return serves_[pop];
  }

  bool IsRanked(const StickyChoice& choice, const AddressFacts& facts) const {
    const auto reaches = [&](PopId pop) {
      const ProbeSummary* summary = FindSummary(facts.summaries, pop);
      return summary != nullptr && summary->answered() &&
             plan_.general().For(facts.address, {}).Allows(pop);
    };
    return facts.placed_by_round_trips() && reaches(choice.primary) && reaches(choice.fallback) &&
           !plan_.pops().ShareFacility(choice.primary, choice.fallback);
  }

  const Plan& plan_;
  StickyChoiceCursor choices_;
  const bool made_here_;
  std::vector<bool> serves_;  // The PoPs that have been found to serve every edge.
};

// Tells which probed addresses plainly have the same entry in two plans of one inventory. It is
// asked about rising addresses.
class SteadyAddresses {
 public:
  SteadyAddresses(const Plan& before, const Plan& after, IpAddress first)
      : before_(before.measurements()), after_(after.measurements()) {
    for (ContourId contour = 0; contour < after.pops().contours(); ++contour)
      contours_.push_back({{before.In(contour), first}, {after.In(contour), first}});
  }

  bool Has(const ProbedAddress& was, const ProbedAddress& is) {
    for (auto& [then, now] : contours_) {
      if (const auto tiers = now.Of(is); !tiers || tiers != then.Of(was)) return false;
    }
    const auto region_in = [&](const Measurements& measurements) {
      const Range* range = measurements.ranges().Find(is.address);
      return measurements.catalogue().NameOf(range == nullptr ? kNoRegion : range->region);
    };
    return before_.AnycastOf(was) == after_.AnycastOf(is) &&
           (&before_.ranges() == &after_.ranges() || region_in(before_) == region_in(after_));
  }

 private:
  const Measurements& before_;
  const Measurements& after_;
  std::vector<std::pair<ChoicesInEffect, ChoicesInEffect>> contours_;
};

std::vector<OriginId> Union(std::vector<OriginId> a, std::vector<OriginId> b) {
  if (a.size() < b.size()) a.swap(b);
  const auto sorted = std::ssize(a);
  std::ranges::move(b, std::back_inserter(a));
  std::inplace_merge(a.begin(), a.begin() + sorted, a.end());
  a.erase(std::unique(a.begin(), a.end()), a.end());
  return a;
}

// Returns, sorted, the entries of either plan that are no named origins, less some that are the
// same in both.
std::vector<OriginId> AddressesToCompare(const Plan& before, const Plan& after) {
  const Aggregate& old_probes = before.measurements().probes();
  const Aggregate& new_probes = after.measurements().probes();
  const auto list = [&](size_t first, size_t end) {
    std::vector<OriginId> entries;
    std::optional<SteadyAddresses> steady;
    if (&before.pops() == &after.pops() && first < end)
      steady.emplace(before, after, new_probes.addresses[first].address);
    AddressSlice::Of(old_probes, new_probes, first, end)
        .ForEach([&](const ProbedAddress* was, const ProbedAddress* is) {
          if (was == nullptr || is == nullptr || !steady || !steady->Has(*was, *is))
            entries.push_back({(is != nullptr ? is : was)->address});
          for (const ProbedAddress* probed : {was, is}) {
            if (probed == nullptr) continue;
            for (const ZoneUse& use : probed->zones) {
              if (use.timed) entries.push_back({probed->address, use.zone});
            }
          }
        });
    if (!std::ranges::is_sorted(entries)) std::ranges::stable_sort(entries);
    return entries;
  };
  return Union(new_probes.addresses.empty()
                   ? list(0, 0)
                   : Concatenate(MapSlices(new_probes.addresses.size(), list)),
               Union(before.DeclaredAddressEntries(), after.DeclaredAddressEntries()));
}

std::vector<OriginId> NamedInEither(const Plan& before, const Plan& after) {
  return Union(before.overrides().origins.IdsIn({}), after.overrides().origins.IdsIn({}));
}

// Compares `origins`, which must be sorted, and the regions too if `with_regions`.
PlanDiff DiffEntries(const Plan& before, const Plan& after, std::vector<OriginId> origins,
                     bool with_regions, size_t max_moves) {
  PlanDiff diff;
  ForEachSharedContour(before, after, [&](const Plan& was, const Plan& is) {
    if (with_regions) AddRegions(was, is, max_moves, diff);
    AddOrigins(was, is, origins, max_moves, diff);
  });
  if (AnyPopChangedContour(before.pops(), after.pops())) diff.changed = std::move(origins);
  if (after.pops().contours() > 1) SortAndDeduplicate(diff.changed);
  return diff;
}

}  // namespace

NamedTiers NamedTiers::Of(const UpperTiers& tiers, const Inventory& pops) {
  NamedTiers named = {std::string(pops.NameOf(tiers.primary)),
                      std::string(pops.NameOf(tiers.fallback))};
  for (const PopId pop : tiers.spread) named.spread.push_back(pops[pop].name);
  return named;
}

PlanDiff Diff(const Plan& before, const Plan& after, size_t max_moves) {
  return DiffEntries(before, after,
                     Union(NamedInEither(before, after), AddressesToCompare(before, after)),
                     /*with_regions=*/true, max_moves);
}

PlanDiff DiffNamedOrigins(const Plan& before, const Plan& after, size_t max_moves) {
  return DiffEntries(before, after, NamedInEither(before, after), /*with_regions=*/true, max_moves);
}

PlanDiff DiffAddresses(const Plan& before, const Plan& after, size_t max_moves) {
  return DiffEntries(before, after, AddressesToCompare(before, after), /*with_regions=*/false,
                     max_moves);
}

std::vector<OriginId> EntriesAffectedBy(std::span<const OriginId> edited, const Plan& plan) {
  const Overrides& overrides = plan.overrides();
  std::vector<OriginId> affected(edited.begin(), edited.end());
  const auto add = [&](std::vector<OriginId> ids) {
    std::ranges::move(ids, std::back_inserter(affected));
  };
  for (const OriginId& id : edited) {
    if (id.named()) continue;
    if (id.address == AnyAddress()) {
      add(plan.OriginsOf(id.zone));
      continue;
    }
    add(overrides.origins.IdsAt(id.address, id.zone));
    if (!id.zone.empty()) continue;
    // A pin with no zone holds for every zone that has no pin of its own.
    add(overrides.hints.IdsAt(id.address));
    if (const ProbedAddress* probed = plan.measurements().probes().Find(id.address)) {
      for (const ZoneUse& use : probed->zones) {
        if (use.timed) affected.push_back({id.address, use.zone});
      }
    }
  }
  SortAndDeduplicate(affected);
  return affected;
}

std::vector<Move> MovesAmong(std::span<const OriginId> origins, const Plan& before,
                             const Plan& after, size_t max_moves) {
  PlanDiff diff;
  ForEachSharedContour(before, after, [&](const Plan& was, const Plan& is) {
    AddOrigins(was, is, origins, max_moves, diff);
  });
  return std::move(diff.moves);
}

}  // namespace uptier
