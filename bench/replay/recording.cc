#include "bench/replay/recording.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "probes/aggregate.h"
#include "probes/statistics.h"

namespace uptier::replay {

std::vector<Round> SplitIntoRounds(std::vector<Sample> samples, absl::Duration interval) {
  const int64_t seconds = std::max<int64_t>(1, absl::ToInt64Seconds(interval));
  absl::Time newest = absl::UnixEpoch();
  for (const Sample& sample : samples) newest = std::max(newest, sample.time.value_or(newest));

  std::map<int64_t, Round> by_number;
  for (Sample& sample : samples) {
    const absl::Time time = sample.time.value_or(newest);
    Round& round = by_number[absl::ToUnixSeconds(time) / seconds];
    round.time = std::max(round.time, time);
    round.samples.push_back(std::move(sample));
  }
  std::vector<Round> rounds;
  rounds.reserve(by_number.size());
  for (auto& [number, round] : by_number) rounds.push_back(std::move(round));
  return rounds;
}

double ShareOfProbersInARound(const std::vector<Round>& rounds) {
  using Probers = absl::flat_hash_map<IpAddress, absl::flat_hash_set<PopId>>;
  const auto note = [](const Round& round, Probers& probers) {
    for (const Sample& sample : round.samples) {
      if (const auto* address = std::get_if<IpAddress>(&sample.target))
        probers[*address].insert(sample.pop);
    }
  };
  Probers ever;
  for (const Round& round : rounds) note(round, ever);
  size_t present = 0;
  size_t possible = 0;
  for (const Round& round : rounds) {
    Probers now;
    note(round, now);
    for (const auto& [address, pops] : now) {
      present += pops.size();
      possible += ever[address].size();
    }
  }
  return possible == 0 ? 1 : static_cast<double>(present) / static_cast<double>(possible);
}

CostsByAddress RoundTripsIn(const Round& round, PopId fleet_size) {
  absl::flat_hash_map<std::pair<IpAddress, PopId>, std::vector<float>> answers;
  for (const Sample& sample : round.samples) {
    const IpAddress* address = std::get_if<IpAddress>(&sample.target);
    if (address != nullptr && sample.rtt_ms > 0)
      answers[{*address, sample.pop}].push_back(sample.rtt_ms);
  }
  CostsByAddress costs;
  for (auto& [key, values] : answers)
    costs.try_emplace(key.first, fleet_size, NAN).first->second[key.second] = Median(values);
  return costs;
}

PopId Cheapest(const Costs& costs, const Inventory& pops) {
  PopId best = kNoPop;
  for (PopId pop = 0; pop < pops.size(); ++pop) {
    if (pops[pop].tier <= 2 && !std::isnan(costs[pop]) &&
        (best == kNoPop || costs[pop] < costs[best]))
      best = pop;
  }
  return best;
}

}  // namespace uptier::replay
