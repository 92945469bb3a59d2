// Chooses the *vantage points* of an address: the few PoPs that probe it for the anycast check.
//
// It takes two steps. The first PoPs are far apart, and so find anycast that spans continents. If
// one place still fits their round trips, any other instance is probably in the same part of the
// world. The second step therefore takes PoPs around that place, again far from each other.
//
// Both steps favour *hubs*, which are PoPs with many others close by. PoPs gather where networks
// meet, and so do anycast instances, and only a short round trip can prove anything.
//
//   const VantagePoints vantage(measurements, probers, 16);
//   const std::vector<PopId> pops = vantage.Of(StableHash(address), facts.summaries);

#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/latency/measurements.h"

namespace uptier {

// The choice among one set of PoPs. Must not outlive the measurements.
class VantagePoints {
 public:
  // Prepares to choose `wanted` of `probers` for each address.
  VantagePoints(const Measurements& measurements, std::vector<PopId> probers, size_t wanted);

  // Returns the vantage points of an address whose probes so far are `summaries`: those of the
  // first step, and once one of them has probed, those of the second. `key` varies the choice from
  // address to address, so that the PoPs share the work.
  //
  // Only the first step's results are read, so the second step does not change its own choice.
  std::vector<PopId> Of(uint64_t key, std::span<const ProbeSummary> summaries) const;

  // Returns all the wanted PoPs at once, far apart, for a target with no place to disprove.
  std::vector<PopId> FarApart(uint64_t key) const;

 private:
  std::vector<PopId> FirstStep(uint64_t key) const;
  // Returns the PoPs around the place that fits the probes of `first`, or all if none fits.
  std::vector<PopId> SecondStepCandidates(std::span<const ProbeSummary> first) const;
  // Fills `chosen` from `candidates`, each time with the best hub that is far from those chosen.
  void Fill(uint64_t key, std::span<const PopId> candidates, std::vector<PopId>& chosen) const;
  // Returns the PoP's weight as a hub, scaled by a hash of the PoP and `key`. It is 0 if the PoP's
  // location is unknown or suspect.
  double Merit(PopId pop, uint64_t key) const;

  const Measurements& measurements_;
  std::vector<PopId> probers_;
  size_t wanted_;
  std::vector<std::vector<PopId>> groups_;  // Each supplies one PoP to the first step.
  std::vector<uint64_t> keys_;              // For each PoP, a hash of its name.
  std::vector<double> hub_weights_;         // For each PoP.
};

}  // namespace uptier
