// Least-recently-used caches, under a seeded Zipf workload or recorded demand.

#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "bench/replay/recorded_demand.h"
#include "model/inventory.h"

namespace uptier::replay {

struct Workload {
  uint64_t seed = 1;
  size_t requests_per_round = 50'000;
  size_t objects_per_origin = 1000;
  size_t objects_per_cache = 10'000;
  double exponent = 0.9;  // The Zipf exponent, for both origins and their objects.
};

struct Request {
  PopId edge;
  uint32_t origin;       // An index into the round's origins.
  uint64_t object;       // Unique among all origins.
  uint32_t repeats = 0;  // How often the edge is asked again at once, and so has a hit.
};

// A seeded source of requests, which every strategy shares. An origin's popularity follows from its
// key, not its index.
class RequestStream {
 public:
  explicit RequestStream(const Workload& workload) : workload_(workload), state_(workload.seed) {}

  std::vector<Request> NextRound(std::span<const uint64_t> origin_keys, PopId fleet_size);

  // Returns the requests of `rows` that name URLs. If they name none, draws the round's requests in
  // proportion to them. `origins` has the index of each address, and other addresses are left out.
  std::vector<Request> NextRound(std::span<const DemandRow> rows,
                                 const absl::flat_hash_map<IpAddress, uint32_t>& origins);

 private:
  uint64_t Next();
  size_t Draw(std::span<const double> cumulative);

  const Workload workload_;
  uint64_t state_;
};

// One cache for each PoP.
class Caches {
 public:
  Caches(PopId fleet_size, size_t objects_each)
      : caches_(fleet_size), objects_each_(objects_each) {}

  // Returns whether the PoP's cache had `object`. The cache holds it afterwards.
  bool Touch(PopId pop, uint64_t object);
  bool Holds(PopId pop, uint64_t object) const { return caches_[pop].places.contains(object); }

 private:
  struct Cache {
    std::list<uint64_t> newest_first;
    absl::flat_hash_map<uint64_t, std::list<uint64_t>::iterator> places;
  };

  std::vector<Cache> caches_;
  size_t objects_each_;
};

}  // namespace uptier::replay
