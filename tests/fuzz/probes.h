// Takes a file of probes all the way to a plan.

#pragma once

#include "engine/plan/plan.h"
#include "probes/formats/probe_file.h"
#include "tests/fuzz/fuzz.h"

namespace uptier::fuzz {

inline void PlanFromProbes(string_view bytes) {
  static const auto pops = std::make_shared<const Inventory>(Pops());
  static const auto ranges = std::make_shared<const RangeTable>(Catalogue(), std::vector<Range>());
  Warnings warnings;
  SampleWindow window;
  const absl::StatusOr<absl::Time> now = ReadProbes(Stream(bytes), *pops, window, warnings);

  // That may have taken the shortcut of plain_rows.h, and this never does.
  SampleWindow row_by_row;
  const absl::Status status =
      ForEachProbe(Stream(bytes), *pops, warnings,
                   [&](const Sample& sample, size_t) { row_by_row.Add(sample); });
  Require(status == now.status());
  if (!now.ok()) return;
  Require(row_by_row.size() == window.size());

  const Plan plan(
      std::make_shared<const Measurements>(pops, ranges, std::move(window).Summarize(*now)), {});
  for (const OriginId& origin : plan.Origins()) {
    const UpperTiers tiers = plan.Decide(origin).tiers;
    Require(tiers.primary == kNoPop || tiers.primary != tiers.fallback);
  }
}

}  // namespace uptier::fuzz
