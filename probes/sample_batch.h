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

  void Add(IpAddress address, const SampleSeries::Entry& entry) {
    if (log_.empty() || log_.back().size() == kEntriesPerBlock) StartBlock();
    log_.back().push_back({IdOf(address), entry});
    ++size_;
  }

  // Returns the series of the PoPs that were probed, by PoP.
  const std::vector<SampleSeries>& mesh() const { return mesh_; }

  // Returns the samples of the addresses.
  Grouped Group() const;

  // Calls `visit` once on each target, and ForEachAddress on each address, in no order.
  void ForEach(absl::FunctionRef<void(const Target&, const SampleSeries&)> visit) const;
  void ForEachAddress(absl::FunctionRef<void(IpAddress)> visit) const;

 private:
  // The log is in blocks, so that it is never copied as it grows.
  static constexpr size_t kEntriesPerBlock = 4096;

  struct Logged {
    uint32_t id;
    SampleSeries::Entry entry;
  };

  uint32_t IdOf(IpAddress address) { return ids_.try_emplace(address, ids_.size()).first->second; }
  void StartBlock();
  void EditRest(const Target& target, absl::FunctionRef<void(SampleSeries&)> edit);

  absl::flat_hash_map<IpAddress, uint32_t> ids_;  // Numbered from 0, in the order of arrival.
  std::vector<std::vector<Logged>> log_;
  absl::flat_hash_map<uint32_t, SampleSeries> rest_;  // Zones and timings, by id.
  std::vector<SampleSeries> mesh_;
  size_t size_ = 0;
};

}  // namespace uptier
