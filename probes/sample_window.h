// The rolling window of samples from which an Aggregate is made.
//
//   SampleWindow window;
//   for (const Sample& sample : samples) window.Add(sample);
//   const Aggregate probes = window.Summarize(now);
//
// The window has a *row* for each address: its samples, and their summaries as last made. A row is
// summarized again only if it has gained or lost a sample. Samples that are added wait in batches
// until the next Trim or Summarize puts them into the rows.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "probes/aggregate.h"
#include "probes/packed_series.h"
#include "probes/sample.h"
#include "probes/sample_batch.h"
#include "probes/summarizer.h"

namespace uptier {

// Holds the recent samples of every target. Not thread-safe.
class SampleWindow {
 public:
  struct Row {
    [[no_unique_address]] ProbedAddress probed;  // With `as_of` 0, its summaries are out of date.
    bool changed = false;                        // Since ForgetChanges.
    PackedSeries samples;

    IpAddress address() const { return probed.address; }
  };

  explicit SampleWindow(WindowOptions options = {}) : options_(options) {}

  // Makes a window of `rows`, which must be sorted by address, and the series of the probed PoPs.
  SampleWindow(std::vector<Row> rows, std::vector<SampleSeries> mesh);

  const WindowOptions& options() const { return options_; }
  void set_options(const WindowOptions& options);

  // As in SampleSeries.
  size_t size() const;

  void Add(const Sample& sample);
  void Add(SampleBatch batch);

  // Puts the waiting samples into the rows, and drops none.
  void TakeInWaiting();

  // Drops whole seconds, the oldest first, until at most `max_size` entries are left.
  void DropOldest(size_t max_size);

  // Drops the samples that no longer count at `now`, and any from a later time.
  void Trim(absl::Time now);

  // Trims the window, and returns the aggregate of the rest. The result depends on the set of
  // samples alone: not on their order, nor on when the window was summarized before.
  Aggregate Summarize(absl::Time now) &;

  // Like the other overload, but saves the work of keeping the samples.
  Aggregate Summarize(absl::Time now) &&;

  // These two leave out the samples that wait in batches.
  std::span<const Row> rows() const { return rows_; }
  const std::vector<SampleSeries>& mesh() const { return mesh_; }

  // Returns, sorted, the addresses whose rows have come, gone or changed since ForgetChanges.
  std::vector<IpAddress> Changes() const;
  void ForgetChanges();

 private:
  // Gets a row's samples, with the waiting ones. It runs on any thread.
  using RowWork = absl::FunctionRef<void(Row&, SampleSeries&, Summarizer&)>;

  // Calls `work` on each row that has waiting samples or is `due`. The batches are then gone, so
  // `work` must pack what is to be kept.
  void ForEachRow(absl::Time now, absl::FunctionRef<bool(const Row&)> due, RowWork work);
  void AddRowsFor(std::span<const SampleBatch::Run> runs);
  void ForgetSilentAddresses(absl::FunctionRef<bool(const Row&)> is_silent);
  Aggregate SummarizeMesh(absl::Time now);

  WindowOptions options_;
  std::vector<Row> rows_;           // Sorted by address.
  std::vector<SampleSeries> mesh_;  // By the PoP that was probed.
  std::vector<SampleBatch> waiting_;
  std::vector<IpAddress> forgotten_;  // Since ForgetChanges.
  size_t size_of_rows_ = 0;
};

}  // namespace uptier
