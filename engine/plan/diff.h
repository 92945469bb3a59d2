// The difference between two plans, which may have different inventories and catalogues.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/plan/plan.h"

namespace uptier {

// Upper tiers by name, so that they mean the same under any inventory.
struct NamedTiers {
  std::string primary;
  std::string fallback;
  std::vector<std::string> spread;

  static NamedTiers Of(const UpperTiers& tiers, const Inventory& pops);

  bool operator==(const NamedTiers&) const = default;
};

// An origin or a region whose upper tiers changed.
struct Move {
  OriginId origin;     // Unset for a region.
  std::string region;  // Empty for an origin.
  NamedTiers from;
  NamedTiers to;
  Basis from_basis;
  Basis to_basis;
  ContourId contour = kHomeContour;  // The id in the later plan.
};

struct PlanDiff {
  // The entries (see Plan::Entries) that came, went, or differ in anything that an edge is told, in
  // sorted order.
  std::vector<OriginId> changed;
  std::vector<Move> moves;  // Within each contour, the regions' moves come first.
};

// Returns what differs between two plans, with at most `max_moves` moves.
PlanDiff Diff(const Plan& before, const Plan& after, size_t max_moves);

// Diff in two parts, since agents follow only named origins, and must not wait while a million
// addresses are compared. The regions' moves are in the first part.
PlanDiff DiffNamedOrigins(const Plan& before, const Plan& after, size_t max_moves);
PlanDiff DiffAddresses(const Plan& before, const Plan& after, size_t max_moves);

// Returns, sorted, the entries that may differ after an edit. `edited` has each origin whose hint,
// pin or registration was edited, and AnyAddress() in each zone whose settings were. `plan` has the
// edit. The work is in proportion to the result, except for a zone's settings.
std::vector<OriginId> EntriesAffectedBy(std::span<const OriginId> edited, const Plan& plan);

// Returns the moves of `origins` alone, for a caller that knows that nothing else can have moved.
std::vector<Move> MovesAmong(std::span<const OriginId> origins, const Plan& before,
                             const Plan& after, size_t max_moves);

}  // namespace uptier
