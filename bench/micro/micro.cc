// Microbenchmarks on synthetic data, with random keys. Each runs beside a reference implementation,
// so read the ratio and not the time. scripts/bench runs them.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "base/geo.h"
#include "bench/synthetic.h"
#include "edge/route_table.h"
#include "engine/anycast/anycast.h"
#include "engine/anycast/vetting.h"
#include "engine/policy.h"
#include "model/inventory.h"
#include "probes/aggregate.h"

namespace uptier::bench {
namespace {

// Unicast targets are the common case, and the slow one, since no conflict ends the search early.
struct UnicastTargets {
  UnicastTargets() {
    vetting.is_suspect.resize(pops.size());
    for (std::vector<ProbeSummary>& target : targets) {
      const Location place = synthetic.Somewhere();
      for (PopId pop = 0; pop < pops.size(); ++pop) {
        const float ms = synthetic.RoundTripMs(place, *pops[pop].location);
        target.push_back({.pop = pop, .least_ms = ms, .first_round_ms = ms, .last_round_ms = ms});
      }
    }
  }

  bool ByCheck(const std::vector<ProbeSummary>& target) const {
    return CheckAnycast(target, pops, vetting, {}).verdict == Anycast::kYes;
  }

  bool ByAllPairs(const std::vector<ProbeSummary>& target) const {
    for (const ProbeSummary& a : target) {
      for (const ProbeSummary& b : std::span(target.data(), &a)) {
        const double reach_km =
            (a.least_ms + b.least_ms) * kKmPerRoundTripMs + Policy().location_slack_km;
        if (pops[a.pop].location->KmTo(*pops[b.pop].location) > reach_km) return true;
      }
    }
    return false;
  }

  // Returns whether both methods agree on every target, both as it is and with one round trip
  // halved, which makes some targets anycast.
  bool VerdictsAgree() const {
    return std::ranges::all_of(targets, [this](std::vector<ProbeSummary> target) {
      const bool as_it_is = ByCheck(target) == ByAllPairs(target);
      target[0].least_ms = target[0].first_round_ms = target[0].last_round_ms =
          target[0].least_ms / 2;
      return as_it_is && ByCheck(target) == ByAllPairs(target);
    });
  }

  Synthetic synthetic;
  Inventory pops = synthetic.Fleet(300);
  Vetting vetting;
  std::array<std::vector<ProbeSummary>, 256> targets;
};

void AnycastCheck(benchmark::State& state) {
  const UnicastTargets data;
  if (!data.VerdictsAgree()) state.SkipWithError("the verdicts differ");
  for (uint8_t next = 0; state.KeepRunning(); ++next)
    benchmark::DoNotOptimize(data.ByCheck(data.targets[next]));
}
BENCHMARK(AnycastCheck);

void AnycastAllPairs(benchmark::State& state) {
  const UnicastTargets data;
  for (uint8_t next = 0; state.KeepRunning(); ++next)
    benchmark::DoNotOptimize(data.ByAllPairs(data.targets[next]));
}
BENCHMARK(AnycastAllPairs);

// A million origins of 5,000 zones, one in a hundred with a hint.
struct ManyOrigins {
  static constexpr size_t kOrigins = size_t{1} << 20;

  static const ManyOrigins& Get() {
    static const ManyOrigins kOnce;
    return kOnce;
  }

  ManyOrigins() {
    Synthetic synthetic;
    v1::WatchResponse snapshot;
    const auto add = [&](const std::string& zone, IpAddress address) {
      v1::Origin& entry = *snapshot.add_origins();
      entry.set_zone(zone);
      entry.set_ip(address.ToString());
      for (int hop = 0; hop < 2; ++hop) entry.add_route(absl::StrCat("p", synthetic.Below(32)));
    };
    for (size_t i = 0; i < kOrigins; ++i) {
      const auto& [zone, address] = keys.emplace_back(absl::StrCat("zone", synthetic.Below(5000)),
                                                      IpAddress::V4(synthetic.Below(UINT32_MAX)));
      bare[address] = i;
      add("", address);
      if (i % 100 == 0) add(zone, address);
    }
    table = table.With(snapshot, {});
  }

  std::vector<std::pair<std::string, IpAddress>> keys;  // In no order that either map has.
  edge::RouteTable table;
  absl::flat_hash_map<IpAddress, uint32_t> bare;
};

void EdgeRoute(benchmark::State& state) {
  const ManyOrigins& data = ManyOrigins::Get();
  for (size_t next = 0; state.KeepRunning(); next = (next + 1) % ManyOrigins::kOrigins) {
    benchmark::DoNotOptimize(data.table.Route(data.keys[next].first, data.keys[next].second));
  }
}
BENCHMARK(EdgeRoute);

void BareFind(benchmark::State& state) {
  const ManyOrigins& data = ManyOrigins::Get();
  for (size_t next = 0; state.KeepRunning(); next = (next + 1) % ManyOrigins::kOrigins) {
    benchmark::DoNotOptimize(data.bare.find(data.keys[next].second)->second + 0);
  }
}
BENCHMARK(BareFind);

}  // namespace
}  // namespace uptier::bench

BENCHMARK_MAIN();
