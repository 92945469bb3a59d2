#include "bench/replay/cache_simulation.h"

#include <algorithm>
#include <numeric>

#include "base/stable_hash.h"

namespace uptier::replay {
namespace {

std::vector<double> CumulativeZipf(size_t count, double exponent) {
  std::vector<double> cumulative(count);
  double total = 0;
  for (size_t rank = 0; rank < count; ++rank)
    cumulative[rank] = total += std::pow(static_cast<double>(rank + 1), -exponent);
  return cumulative;
}

}  // namespace

// This is SplitMix64, used because the standard distributions differ from one library to the next.
uint64_t RequestStream::Next() { return Scramble(state_ += 0x9e3779b97f4a7c15); }

size_t RequestStream::Draw(std::span<const double> cumulative) {
  const double point = std::ldexp(static_cast<double>(Next() >> 11), -53) * cumulative.back();
  return std::ranges::lower_bound(cumulative, point) - cumulative.begin();
}

std::vector<Request> RequestStream::NextRound(std::span<const uint64_t> origin_keys,
                                              PopId fleet_size) {
  if (origin_keys.empty()) return {};
  std::vector<uint32_t> by_popularity(origin_keys.size());
  std::iota(by_popularity.begin(), by_popularity.end(), 0);
  std::ranges::sort(by_popularity, {},
                    [&](uint32_t i) { return Scramble(origin_keys[i] ^ workload_.seed); });
  const std::vector<double> origins = CumulativeZipf(origin_keys.size(), workload_.exponent);
  const std::vector<double> objects =
      CumulativeZipf(workload_.objects_per_origin, workload_.exponent);

  std::vector<Request> requests(workload_.requests_per_round);
  for (Request& request : requests) {
    request.edge = Next() % fleet_size;
    request.origin = by_popularity[Draw(origins)];
    request.object = origin_keys[request.origin] + Draw(objects);
  }
  return requests;
}

std::vector<Request> RequestStream::NextRound(
    std::span<const DemandRow> rows, const absl::flat_hash_map<IpAddress, uint32_t>& origins) {
  std::vector<Request> recorded;
  std::vector<double> cumulative;
  double total = 0;
  for (const DemandRow& row : rows) {
    const auto origin = origins.find(row.origin);
    if (origin == origins.end()) continue;
    recorded.push_back({row.edge, origin->second,
                        row.object != 0 ? row.object : StableHash(row.origin.ToString()),
                        row.requests - 1});
    cumulative.push_back(total += row.requests);
  }
  if (recorded.empty() || rows.front().object != 0) return recorded;

  const std::vector<double> objects =
      CumulativeZipf(workload_.objects_per_origin, workload_.exponent);
  std::vector<Request> drawn(workload_.requests_per_round);
  for (Request& request : drawn) {
    const Request& kind = recorded[Draw(cumulative)];
    request = {kind.edge, kind.origin, kind.object + Draw(objects)};
  }
  return drawn;
}

bool Caches::Touch(PopId pop, uint64_t object) {
  auto& [newest_first, places] = caches_[pop];
  if (const auto found = places.find(object); found != places.end()) {
    newest_first.splice(newest_first.begin(), newest_first, found->second);
    return true;
  }
  places[object] = newest_first.insert(newest_first.begin(), object);
  if (places.size() > objects_each_) {
    places.erase(newest_first.back());
    newest_first.pop_back();
  }
  return false;
}

}  // namespace uptier::replay
