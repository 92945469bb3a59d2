// What differs between two plans. They may have different inventories and catalogues.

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
  OriginId origin;     // Unless it is a region's.
  std::string region;  // Empty for an origin.
  NamedTiers from;
  NamedTiers to;
  Basis from_basis;
  Basis to_basis;
  ContourId contour = kHomeContour;  // In the later plan.
};

struct PlanDiff {
  // Entries that came, went, or differ in anything that an edge is told. Sorted.
  std::vector<OriginId> changed;
  std::vector<Move> moves;  // The regions' first.
};

// Stops recording moves at `max_moves`.
PlanDiff Diff(const Plan& before, const Plan& after, size_t max_moves);

// The moves alone, where only `origins` can have moved.
std::vector<Move> MovesAmong(std::span<const OriginId> origins, const Plan& before,
                             const Plan& after, size_t max_moves);

}  // namespace uptier
