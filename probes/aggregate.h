// An *aggregate* is what the probes say at one moment: a probe summary for each PoP and target. A
// SampleWindow makes it.
//
// One round's aggregate shares with the last the summaries of each address that has no new sample.
// That is how every later step, from the anycast check to the database, knows what it may skip.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/ip.h"
#include "base/shared_array.h"
#include "model/inventory.h"
#include "model/zone.h"
#include "probes/probe_summary.h"

namespace uptier {

// A zone that probes named as the user of an address.
struct ZoneUse {
  Zone zone;
  bool timed = false;  // The zone has first-byte timings for the address.

  bool operator==(const ZoneUse&) const = default;
};

// One zone's times to the first byte, held in ProbeSummary's fields for round trips. The zone may
// be empty. Here `least_ms` is the second lowest of the rounds' least times, so that neither one
// round of cached replies nor a few cold starts decide it.
struct Timings {
  Zone zone;
  std::vector<ProbeSummary> summaries;  // Sorted by PoP.
  float repeatability = 0;              // Of the differences between the PoPs. See Repeatability.

  bool operator==(const Timings&) const = default;
};

struct ProbedAddress {
  IpAddress address;
  PackedSummaries summaries;     // Sorted by PoP. Empty if all samples have expired.
  SharedArray<ZoneUse> zones;    // Sorted by zone.
  SharedArray<Timings> timings;  // Sorted by zone.
  // The Unix time at which the summaries had their ages. If it is 0, they have them at any time, as
  // a recording's do.
  uint32_t as_of = 0;

  // Returns the zone's own timings, or failing that those with no zone, or null.
  const Timings* TimingsFor(const Zone& zone) const;

  // Returns the zone's use of the address, or null if no probe named `zone`.
  const ZoneUse* UseBy(const Zone& zone) const;

  bool operator==(const ProbedAddress&) const = default;
};

struct Aggregate {
  std::vector<ProbedAddress> addresses;  // Sorted by address.
  // mesh[to] holds the other PoPs' summaries of PoP `to`.
  std::vector<std::vector<ProbeSummary>> mesh;
  uint32_t now = 0;  // In Unix time.

  // Returns how many seconds older the samples of `probed` are now than its summaries say.
  uint32_t SecondsSince(const ProbedAddress& probed) const {
    return probed.as_of == 0 ? 0 : now - probed.as_of;
  }

  // Returns the probes of `address`, or null if there are none.
  const ProbedAddress* Find(IpAddress address) const;

  // Returns the summary of the link between two PoPs, as probed by `from` or failing that by `to`.
  // Returns null if neither got an answer.
  const ProbeSummary* Between(PopId from, PopId to) const;
};

// Returns whether two aggregates have the same figures and ages, whenever each was summarized.
bool SayTheSame(const Aggregate& a, const Aggregate& b);

// Two aggregates' addresses within one range.
struct AddressSlice {
  std::span<const ProbedAddress> before;
  std::span<const ProbedAddress> after;

  // Returns the slice that has the addresses of `after` from index `first` up to `end`. Slices that
  // cover `after` cover `before` too.
  static AddressSlice Of(const Aggregate& before, const Aggregate& after, size_t first, size_t end);

  // Calls `visit(was, is)` on each address, in order. Either is null if its aggregate lacks it.
  void ForEach(const auto& visit) const {
    auto was = before.begin();
    for (const ProbedAddress& is : after) {
      for (; was != before.end() && was->address < is.address; ++was) visit(&*was, nullptr);
      visit(was != before.end() && was->address == is.address ? &*was++ : nullptr, &is);
    }
    for (; was != before.end(); ++was) visit(&*was, nullptr);
  }
};

// Returns the union of two aggregates. Where both have a summary for a PoP and target, the one in
// `newer` is kept. The summaries from `base` keep the ages that they have there.
Aggregate Overlay(const Aggregate& base, Aggregate newer);

// Returns the round trips in `probes` that were measured by the PoPs that `wanted` accepts.
Aggregate RoundTripsFrom(Aggregate probes, absl::FunctionRef<bool(PopId)> wanted);

}  // namespace uptier
