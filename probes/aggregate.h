// An *aggregate* is what the probes say at one moment: a *probe summary* of a few figures for each
// PoP and target. A SampleWindow makes it.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/ip.h"
#include "model/inventory.h"
#include "model/zone.h"

namespace uptier {

// The summary of one PoP's probes of one target. The round trips mean nothing unless answered().
struct ProbeSummary {
  PopId pop = kNoPop;
  uint16_t samples = 0;  // Losses included. Stops counting at its maximum.
  float loss = 0;        // The share of samples that were lost.
  // The least round trip that other samples support (see SupportedLeast). It bounds the distance,
  // since queues only ever add delay.
  float least_ms = 0;
  // The median of the rounds' medians, which ranks PoPs.
  float typical_ms = 0;
  // The least round trips of the oldest and the newest round. They show a target that has moved.
  float first_round_ms = 0;
  float last_round_ms = 0;
  uint32_t age_seconds = 0;  // The age of the newest sample.
  // The lowest round trip of all, if it is below `least_ms` and so was set aside. Otherwise 0.
  float set_aside_ms = 0;
  // The mean and the greatest of the rounds' medians, which show whether a gain is lasting. Both
  // are 0 if only one round has answers.
  float mean_round_ms = 0;
  float worst_round_ms = 0;

  bool answered() const { return least_ms > 0; }
  absl::Duration age() const { return absl::Seconds(age_seconds); }
};

// Returns the summary of `pop`, or null if there is none. `summaries` must be sorted by PoP.
const ProbeSummary* FindSummary(std::span<const ProbeSummary> summaries, PopId pop);

// A zone that probes named as the user of an address.
struct ZoneUse {
  Zone zone;
  bool timed = false;  // The zone has first-byte timings for the address.
};

// One zone's times to the first byte, held in ProbeSummary's fields for round trips. The zone may
// be empty. Here `least_ms` is the second lowest of the rounds' least times, so that neither one
// round of cached replies nor a few cold starts decide it.
struct Timings {
  Zone zone;
  std::vector<ProbeSummary> summaries;  // Sorted by PoP.
  float repeatability = 0;              // Of the differences between the PoPs. See Repeatability.
};

struct ProbedAddress {
  IpAddress address;
  std::vector<ProbeSummary> summaries;  // Sorted by PoP. Empty if all samples have expired.
  std::vector<ZoneUse> zones;           // Sorted by zone.

  std::vector<Timings> timings;  // Sorted by zone.

  // Returns the zone's own timings, or failing that those with no zone, or null.
  const Timings* TimingsFor(const Zone& zone) const;

  // Returns the zone's use of the address, or null if no probe named `zone`.
  const ZoneUse* UseBy(const Zone& zone) const;
};

struct Aggregate {
  std::vector<ProbedAddress> addresses;  // Sorted by address.
  // mesh[to] holds the other PoPs' summaries of PoP `to`.
  std::vector<std::vector<ProbeSummary>> mesh;

  // Returns the probes of `address`, or null if there are none.
  const ProbedAddress* Find(IpAddress address) const;

  // Returns the summary of the link between two PoPs, as probed by `from` or failing that by `to`.
  // Returns null if neither got an answer.
  const ProbeSummary* Between(PopId from, PopId to) const;
};

// Returns the union of two aggregates. Where both have a summary for a PoP and target, the one in
// `newer` is kept.
Aggregate Overlay(const Aggregate& base, Aggregate newer);

// Returns the round trips in `probes` that were measured by the PoPs that `wanted` accepts.
Aggregate RoundTripsFrom(Aggregate probes, absl::FunctionRef<bool(PopId)> wanted);

}  // namespace uptier
