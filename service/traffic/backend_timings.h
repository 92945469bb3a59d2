// Gathers the nodes' timings of real fetches, and makes first-byte timings of them for the planner.

#pragma once

#include <map>
#include <memory>

#include "engine/plan/plan.h"
#include "probes/miss_timings.h"
#include "probes/sample_batch.h"
#include "stored.pb.h"

namespace uptier {

// For the leader, which keeps the fetches in memory only. Not thread-safe.
class BackendTimings {
 public:
  // Bounds the memory. Further addresses wait until others are timed or go idle.
  static constexpr size_t kMostAddresses = 10'000;

  // Takes the timings of `batch` that `plan` asks its PoP for.
  void Add(const stored::TrafficBatch& batch, const Plan& plan, absl::Time now);

  // Returns the timings of the addresses that enough PoPs have now fetched the same URLs from. The
  // PoP ids are those of `plan`.
  SampleBatch Take(const Plan& plan, absl::Time now);

 private:
  void Follow(const Plan& plan);

  std::shared_ptr<const Inventory> pops_;
  // By contour, since each compares its own PoPs, and then by address and zone.
  std::map<std::pair<ContourId, OriginId>, MissTimings> fetches_;
};

}  // namespace uptier
