// A *batch* is samples as they arrive, before a window takes them in.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "probes/sample.h"
#include "probes/sample_series.h"

namespace uptier {

// Adding a round trip only appends to a log, so it costs the same in any order of addresses. They
// are grouped by address once, at the end. Not thread-safe.
class SampleBatch {
 public:
  struct RoundTrip {
    IpAddress address;
    SampleSeries::Entry entry;
  };

  // All that a batch has for one address.
  struct Run {
    IpAddress address;
    std::span<const SampleSeries::Entry> entries;
    const SampleSeries* rest = nullptr;  // The zones and timings, if there are any.

    void AddTo(SampleSeries& series) const;
  };

  struct Grouped {
    std::vector<SampleSeries::Entry> entries;
    std::vector<Run> runs;  // In no order. They point into `entries`, and into the batch.
  };

  // As in SampleSeries.
  size_t size() const { return size_; }
  bool Has(IpAddress address) const { return ids_.contains(address); }

  void Add(const Sample& sample);
  void Add(const Target& target, const SampleSeries& series);
  void Add(const SampleBatch& other);

  void Add(std::span<const RoundTrip> round_trips);

  // Returns the series of the PoPs that were probed, by PoP.
  const std::vector<SampleSeries>& mesh() const { return mesh_; }

  // Returns the samples of the addresses.
  Grouped Group() const;
  // Like Group, and frees the round trips. Only mesh() may be called afterwards.
  Grouped GroupAndFree();

  // Calls `visit` once on each target, in no order.
  void ForEach(absl::FunctionRef<void(const Target&, const SampleSeries&)> visit) const;

  std::span<const IpAddress> addresses() const { return addresses_; }

 private:
  // The log is in blocks, so that it is never copied as it grows.
  static constexpr size_t kEntriesPerBlock = 4096;

  // An entry with its address's id, and no padding.
  struct [[gnu::packed]] Logged {
    uint32_t id;
    uint32_t unix_seconds;
    float rtt_ms;
    PopId pop;
  };

  uint32_t IdOf(IpAddress address);
  void Log(uint32_t id, const SampleSeries::Entry& entry);
  void EditRest(const Target& target, absl::FunctionRef<void(SampleSeries&)> edit);

  // An address's *id* is its index in `addresses_`, which are in the order of arrival.
  std::vector<IpAddress> addresses_;
  absl::flat_hash_map<IpAddress, uint32_t> ids_;
  uint32_t last_id_ = 0;
  std::vector<std::vector<Logged>> log_;
  absl::flat_hash_map<uint32_t, SampleSeries> rest_;  // Zones and timings, by id.
  std::vector<SampleSeries> mesh_;
  size_t size_ = 0;
};

}  // namespace uptier
