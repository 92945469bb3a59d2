// What the probes say at one moment: a few figures for each PoP and target.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/time/time.h"
#include "base/ip.h"
#include "model/inventory.h"
#include "model/zone.h"

namespace uptier {

// One PoP's view of one target. The round trips mean nothing unless it `answered()`.
struct ProbeSummary {
  PopId pop = kNoPop;
  uint16_t samples = 0;  // Losses included. Stops counting at its maximum.
  float loss = 0;        // The share of samples that were lost.
  // Queues only ever add delay, so the least round trip bounds the distance.
  float least_ms = 0;
  // The median of the rounds' medians, which ranks PoPs.
  float typical_ms = 0;
  // The least of the oldest and of the newest round. They show a target that has moved.
  float first_round_ms = 0;
  float last_round_ms = 0;
  uint32_t age_seconds = 0;  // Of the newest sample.

  bool answered() const { return least_ms > 0; }
  absl::Duration age() const { return absl::Seconds(age_seconds); }
};

// `pop`'s entry in measurements that are sorted by PoP, or null.
const ProbeSummary* FindSummary(std::span<const ProbeSummary> summaries, PopId pop);

// A zone that probes named as the user of an address.
struct ZoneUse {
  Zone zone;
  bool timed = false;  // It has first-byte timings.
};

// One zone's times to the first byte, in the fields of round trips. The zone may be empty.
struct Timings {
  Zone zone;
  std::vector<ProbeSummary> summaries;  // By PoP.
};

struct ProbedAddress {
  IpAddress address;
  std::vector<ProbeSummary> summaries;  // By PoP. Empty if all samples have expired.
  std::vector<ZoneUse> zones;           // By zone.

  std::vector<Timings> timings;  // By zone.

  // The zone's own, or failing that those with no zone. Null if there are neither.
  const Timings* TimingsFor(const Zone& zone) const;

  // Null if no probe named `zone`.
  const ZoneUse* UseBy(const Zone& zone) const;
};

struct Aggregate {
  std::vector<ProbedAddress> addresses;  // By address.
  // mesh[to] holds the other PoPs' measurements of PoP `to`.
  std::vector<std::vector<ProbeSummary>> mesh;

  // Null if the address was never probed.
  const ProbedAddress* Find(IpAddress address) const;

  // The measurement between two PoPs, taken by `from` or failing that by `to`. Null if none
  // answered.
  const ProbeSummary* Between(PopId from, PopId to) const;
};

// `base` with each PoP and target that `newer` has measured replaced by that measurement.
Aggregate Overlay(const Aggregate& base, Aggregate newer);

// The middle value, or the mean of the middle two. Reorders `values`, which is not empty.
float Median(std::span<float> values);

}  // namespace uptier
