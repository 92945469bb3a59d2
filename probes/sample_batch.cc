#include "probes/sample_batch.h"

#include <numeric>

namespace uptier {

void SampleBatch::Run::AddTo(SampleSeries& series) const {
  series.entries.insert(series.entries.end(), entries.begin(), entries.end());
  if (rest != nullptr) series.Add(*rest);
}

uint32_t SampleBatch::IdOf(IpAddress address) {
  const auto [known, is_new] = ids_.try_emplace(address, addresses_.size());
  if (is_new) addresses_.push_back(address);
  return known->second;
}

inline void SampleBatch::Log(uint32_t id, const SampleSeries::Entry& entry) {
  if (log_.empty() || log_.back().size() == kEntriesPerBlock) {
    log_.emplace_back();
    // The first block grows by itself, since most batches are small.
    if (log_.size() > 1) log_.back().reserve(kEntriesPerBlock);
  }
  log_.back().push_back({id, entry.unix_seconds, entry.rtt_ms, entry.pop});
  ++size_;
}

// Edits all that is kept for `target` outside the log.
void SampleBatch::EditRest(const Target& target, absl::FunctionRef<void(SampleSeries&)> edit) {
  const PopId* pop = std::get_if<PopId>(&target);
  if (pop != nullptr && *pop >= mesh_.size()) mesh_.resize(*pop + 1);
  SampleSeries& series = pop != nullptr ? mesh_[*pop] : rest_[IdOf(std::get<IpAddress>(target))];
  size_ -= series.size();
  edit(series);
  size_ += series.size();
}

void SampleBatch::Add(const Sample& sample) {
  const auto time = sample.time ? static_cast<uint32_t>(absl::ToUnixSeconds(*sample.time))
                                : SampleSeries::kUntimed;
  const SampleSeries::Entry entry = {time, sample.rtt_ms, sample.pop};
  const IpAddress* address = std::get_if<IpAddress>(&sample.target);
  if (address == nullptr) {
    return EditRest(sample.target, [&](SampleSeries& series) { series.entries.push_back(entry); });
  }
  Log(IdOf(*address), entry);
  if (!sample.ttfb_ms && sample.zone.empty()) return;
  EditRest(*address, [&](SampleSeries& series) {
    if (sample.ttfb_ms) series.AddTimings(sample.zone, {{{time, *sample.ttfb_ms, sample.pop}}});
    if (!sample.zone.empty()) series.AddZone({{sample.zone, sample.ttfb_ms.has_value()}, time});
  });
}

void SampleBatch::Add(const Target& target, const SampleSeries& series) {
  const IpAddress* address = std::get_if<IpAddress>(&target);
  if (address == nullptr) return EditRest(target, [&](SampleSeries& own) { own.Add(series); });
  for (const uint32_t id = IdOf(*address); const SampleSeries::Entry& entry : series.entries)
    Log(id, entry);
  if (series.zones.empty() && series.timings.empty()) return;
  EditRest(target,
           [&](SampleSeries& own) { own.Add({.zones = series.zones, .timings = series.timings}); });
}

void SampleBatch::Add(const SampleBatch& other) {
  other.ForEach([this](const Target& target, const SampleSeries& series) { Add(target, series); });
}

// Rows mostly have the address of the row before, or the one that first came after that. Either
// guess saves a look-up.
[[gnu::flatten]] void SampleBatch::Add(std::span<const RoundTrip> round_trips) {
  uint32_t id = last_id_;
  const auto is_at = [&](uint32_t guess, IpAddress address) {
    return guess < addresses_.size() && addresses_[guess] == address;
  };
  for (const auto& [address, entry] : round_trips) {
    if (!is_at(id, address) && !is_at(++id, address)) id = IdOf(address);
    Log(id, entry);
  }
  last_id_ = id;
}

// A counting sort of the log by id.
SampleBatch::Grouped SampleBatch::Group() const {
  std::vector<size_t> starts(addresses_.size() + 1);
  for (const std::vector<Logged>& block : log_) {
    for (const Logged& logged : block) ++starts[logged.id];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  Grouped grouped = {std::vector<SampleSeries::Entry>(starts.back()),
                     std::vector<Run>(addresses_.size())};
  for (const std::vector<Logged>& block : log_) {
    for (const Logged& logged : block)
      grouped.entries[--starts[logged.id]] = {logged.unix_seconds, logged.rtt_ms, logged.pop};
  }
  for (size_t id = 0; id < addresses_.size(); ++id) {
    grouped.runs[id] = {
        addresses_[id],
        std::span(grouped.entries).subspan(starts[id], starts[id + 1] - starts[id])};
  }
  for (const auto& [id, series] : rest_) grouped.runs[id].rest = &series;
  return grouped;
}

SampleBatch::Grouped SampleBatch::GroupAndFree() {
  ids_ = decltype(ids_)();
  Grouped grouped = Group();
  log_.clear();
  addresses_ = std::vector<IpAddress>();
  return grouped;
}

void SampleBatch::ForEach(absl::FunctionRef<void(const Target&, const SampleSeries&)> visit) const {
  for (size_t pop = 0; pop < mesh_.size(); ++pop) visit(static_cast<PopId>(pop), mesh_[pop]);
  const Grouped grouped = Group();
  for (const Run& run : grouped.runs) {
    SampleSeries series;
    run.AddTo(series);
    visit(run.address, series);
  }
}

}  // namespace uptier
