#include "probes/sample_window.h"

#include <algorithm>
#include <atomic>

#include "absl/container/btree_map.h"
#include "base/parallel.h"
#include "base/runs.h"

namespace uptier {
namespace {

// Neighbouring addresses lie in different batches, so the processor cannot foresee the next run.
constexpr ptrdiff_t kRunsAhead = 2;

void Prefetch(const SampleBatch::Run& run) {
  constexpr size_t kCacheLineBytes = 64;
  const std::span<const std::byte> bytes = std::as_bytes(run.entries);
  for (size_t at = 0; at < bytes.size(); at += kCacheLineBytes) __builtin_prefetch(&bytes[at]);
}

void Repack(SampleWindow::Row& row, const SampleSeries& series) {
  row.samples.Pack(series);
  row.probed = {row.address()};
  row.changed = true;
}

}  // namespace

SampleWindow::SampleWindow(std::vector<Row> rows, std::vector<SampleSeries> mesh)
    : rows_(std::move(rows)), mesh_(std::move(mesh)) {
  SampleSeries series;
  for (const Row& row : rows_) {
    row.samples.Unpack(series);
    size_of_rows_ += series.size();
  }
}

void SampleWindow::set_options(const WindowOptions& options) {
  if (std::exchange(options_, options) == options) return;
  for (Row& row : rows_) row.probed = {row.address()};
}

size_t SampleWindow::size() const {
  size_t size = size_of_rows_;
  for (const SampleSeries& series : mesh_) size += series.size();
  for (const SampleBatch& batch : waiting_) size += batch.size();
  return size;
}

void SampleWindow::Add(const Sample& sample) {
  if (waiting_.empty()) waiting_.emplace_back();
  waiting_.back().Add(sample);
}

void SampleWindow::Add(SampleBatch batch) {
  if (batch.size() > 0) waiting_.push_back(std::move(batch));
}

void SampleWindow::AddRowsFor(std::span<const SampleBatch::Run> runs) {
  std::vector<IpAddress> missing;
  for (auto row = rows_.begin(); !runs.empty();) {
    const IpAddress address = TakeRun(runs, std::mem_fn(&SampleBatch::Run::address))[0].address;
    while (row != rows_.end() && row->address() < address) ++row;
    if (row == rows_.end() || row->address() != address) missing.push_back(address);
  }
  const auto known = std::ssize(rows_);
  if (rows_.empty()) rows_.reserve(missing.size());
  for (const IpAddress address : missing) rows_.push_back({{address}});
  std::ranges::inplace_merge(rows_, rows_.begin() + known, {}, &Row::address);
}

void SampleWindow::ForEachRow(absl::Time now, absl::FunctionRef<bool(const Row&)> due,
                              RowWork work) {
  const size_t threads = ThreadsFor(size() - size_of_rows_);
  std::vector<SampleBatch> batches = std::exchange(waiting_, {});
  std::vector<std::vector<SampleSeries::Entry>> entries(batches.size());
  std::vector<std::vector<SampleBatch::Run>> runs_of_each(batches.size());
  ForEachInParallel(batches.size(), threads, [&](size_t i) {
    SampleBatch::Grouped grouped = batches[i].GroupAndFree();
    entries[i] = std::move(grouped.entries);
    runs_of_each[i] = std::move(grouped.runs);
  });
  std::vector<SampleBatch::Run> runs = Concatenate(std::move(runs_of_each));
  std::ranges::sort(runs, {}, &SampleBatch::Run::address);
  AddRowsFor(runs);
  for (const SampleBatch& batch : batches) {
    mesh_.resize(std::max(mesh_.size(), batch.mesh().size()));
    for (size_t pop = 0; pop < batch.mesh().size(); ++pop) mesh_[pop].Add(batch.mesh()[pop]);
  }

  std::atomic<size_t> size = size_of_rows_;
  ForEachSlice(rows_.size(), [&](size_t first, size_t end) {
    Summarizer summarizer(options_, now);
    SampleSeries series;
    ptrdiff_t growth = 0;
    auto run =
        std::ranges::lower_bound(runs, rows_[first].address(), {}, &SampleBatch::Run::address);
    for (Row& row : std::span(rows_).subspan(first, end - first)) {
      const auto has_run = [&] { return run != runs.end() && run->address == row.address(); };
      if (!has_run() && !due(row)) continue;
      row.samples.Unpack(series);
      growth -= std::ssize(series);
      for (; has_run(); ++run) {
        if (runs.end() - run > kRunsAhead) Prefetch(run[kRunsAhead]);
        run->AddTo(series);
      }
      work(row, series, summarizer);
      growth += std::ssize(series);
    }
    size += growth;
  });
  size_of_rows_ = size;
}

void SampleWindow::TakeInWaiting() {
  ForEachRow(
      absl::UnixEpoch(), [](const Row&) { return false; },
      [](Row& row, const SampleSeries& series, Summarizer&) { Repack(row, series); });
}

void SampleWindow::DropOldest(size_t max_size) {
  if (size() <= max_size) return;
  TakeInWaiting();
  absl::btree_map<uint32_t, size_t> by_second;
  const auto count = [&](uint32_t second) {
    ++by_second[second];
    return false;
  };
  for (SampleSeries& series : mesh_) series.EraseByTime(count);
  for (SampleSeries series; const Row& row : rows_) {
    row.samples.Unpack(series);
    series.EraseByTime(count);
  }
  int64_t last_dropped = -1;
  auto second = by_second.begin();
  for (size_t left = size(); left > max_size; left -= second++->second)
    last_dropped = second->first;

  const auto is_old = [&](uint32_t time) { return time <= last_dropped; };
  for (SampleSeries& series : mesh_) series.EraseByTime(is_old);
  ForEachRow(
      absl::UnixEpoch(), [&](const Row& row) { return is_old(row.samples.oldest()); },
      [&](Row& row, SampleSeries& series, Summarizer&) {
        series.EraseByTime(is_old);
        Repack(row, series);
      });
}

void SampleWindow::ForgetSilentAddresses(absl::FunctionRef<bool(const Row&)> is_silent) {
  if (!options_.forget_silent_addresses) return;
  SampleSeries zones;
  std::erase_if(rows_, [&](const Row& row) {
    if (!is_silent(row)) return false;
    forgotten_.push_back(row.address());
    row.samples.Unpack(zones);
    size_of_rows_ -= zones.size();
    return true;
  });
}

void SampleWindow::Trim(absl::Time now) {
  const int64_t oldest = absl::ToUnixSeconds(now - options_.max_age);
  const int64_t newest = absl::ToUnixSeconds(now);
  ForEachRow(
      now,
      [&](const Row& row) {
        return row.samples.oldest() < oldest || row.samples.newest() > newest ||
               row.probed.as_of > newest;
      },
      [](Row& row, SampleSeries& series, Summarizer& summarizer) {
        summarizer.Trim(series);
        Repack(row, series);
      });
  ForgetSilentAddresses([](const Row& row) { return !row.samples.has_samples(); });
  Summarizer summarizer(options_, now);
  for (SampleSeries& series : mesh_) summarizer.Trim(series);
}

Aggregate SampleWindow::SummarizeMesh(absl::Time now) {
  Aggregate aggregate = {.now = static_cast<uint32_t>(absl::ToUnixSeconds(now))};
  Summarizer summarizer(options_, now);
  for (SampleSeries& series : mesh_)
    aggregate.mesh.push_back(
        summarizer.Summarize(IpAddress(), series).summaries.Unpack().ToVector());
  return aggregate;
}

// Trimming is a pass of its own, so that the batches are freed before the summaries are made.
Aggregate SampleWindow::Summarize(absl::Time now) & {
  Trim(now);
  ForEachRow(
      now, [](const Row& row) { return row.probed.as_of == 0; },
      [](Row& row, SampleSeries& series, Summarizer& summarizer) {
        const size_t size = series.size();
        ProbedAddress probed = summarizer.Summarize(row.address(), series);
        if (series.size() != size) Repack(row, series);  // The options have changed.
        row.probed = std::move(probed);
      });
  Aggregate aggregate = SummarizeMesh(now);
  aggregate.addresses.resize(rows_.size());
  ForEachSlice(rows_.size(), [&](size_t first, size_t end) {
    for (size_t i = first; i < end; ++i) aggregate.addresses[i] = rows_[i].probed;
  });
  return aggregate;
}

Aggregate SampleWindow::Summarize(absl::Time now) && {
  ForEachRow(
      now, [](const Row&) { return true; },
      [](Row& row, SampleSeries& series, Summarizer& summarizer) {
        row.probed = summarizer.Summarize(row.address(), series);
      });
  ForgetSilentAddresses(
      [](const Row& row) { return row.probed.summaries.empty() && row.probed.timings.empty(); });
  Aggregate aggregate = SummarizeMesh(now);
  aggregate.addresses.reserve(rows_.size());
  for (Row& row : rows_) aggregate.addresses.push_back(std::move(row.probed));
  *this = SampleWindow(options_);
  return aggregate;
}

std::vector<IpAddress> SampleWindow::Changes() const {
  std::vector<IpAddress> changed;
  for (const Row& row : rows_) {
    if (row.changed) changed.push_back(row.address());
  }
  changed.insert(changed.end(), forgotten_.begin(), forgotten_.end());
  SortAndKeepLast(changed, std::identity());
  return changed;
}

void SampleWindow::ForgetChanges() {
  for (Row& row : rows_) row.changed = false;
  forgotten_ = std::vector<IpAddress>();
}

}  // namespace uptier
