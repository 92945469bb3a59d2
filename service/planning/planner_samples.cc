// How the planner's samples are stored, and shared among replicas.

#include <algorithm>
#include <vector>

#include "absl/strings/numbers.h"
#include "service/planning/planner.h"
#include "store/blobs.h"
#include "store/codec/codec.h"
#include "store/layers.h"
#include "store/origins.h"
#include "store/overrides.h"
#include "store/pruning.h"
#include "store/replicas.h"
#include "store/zones.h"

namespace uptier {
namespace {

// Keys in the meta table. The first two hold a blob's digest.
constexpr string_view kWindowKey = "window";
constexpr string_view kPendingKey = "pending";
constexpr string_view kLastRoundKey = "last_round";
constexpr string_view kWindowAddressesKey = "window_addresses";
constexpr string_view kNewestProbeKey = "newest_probe";
constexpr string_view kMedianProbeKey = "median_probe";

absl::StatusOr<std::string> ReadMeta(Store& store, string_view key) {
  return store.Read([&](Database& db) { return GetMeta(db, key); });
}

// A missing key reads as 0.
absl::StatusOr<int64_t> ReadNumber(Store& store, string_view key) {
  ASSIGN_OR_RETURN(const std::string text, ReadMeta(store, key));
  int64_t number = 0;
  return absl::SimpleAtoi(text, &number) ? number : 0;
}

absl::StatusOr<SampleWindow> LoadWindow(Store& store, const Inventory& pops) {
  ASSIGN_OR_RETURN(const std::string digest, ReadMeta(store, kWindowKey));
  if (digest.empty()) return SampleWindow();
  ASSIGN_OR_RETURN(const std::vector<std::string> chain, ListLayers(store, digest));
  return DecodeWindow([&](LayerSink sink) { return ReadLayers(store, chain, 0, sink); }, pops);
}

absl::StatusOr<SampleBatch> LoadPending(Store& store, const Inventory& pops) {
  ASSIGN_OR_RETURN(const std::string digest, ReadMeta(store, kPendingKey));
  if (digest.empty()) return SampleBatch();
  ASSIGN_OR_RETURN(const Blob blob, GetBlob(store, digest));
  return DecodeBatch(blob, pops);
}

}  // namespace

absl::Status Planner::CheckStored(Store& store) {
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> newest, store.Read(NewestVersion));
  if (!newest) return absl::OkStatus();
  ASSIGN_OR_RETURN(const PlanInputs inputs, LoadPlanInputs(store, *newest));
  RETURN_IF_ERROR(LoadWindow(store, inputs.measurements->pops()).status());
  RETURN_IF_ERROR(LoadPending(store, inputs.measurements->pops()).status());
  RETURN_IF_ERROR(store.Read(ListFileOrigins).status());
  RETURN_IF_ERROR(store.Read(ListFileHints).status());
  Overrides overrides;
  return store.Read([&](Database& db) { return LoadOverrides(db, overrides); });
}

absl::Status Planner::LoadSamples() {
  // The first round writes the window whole, since the stored one may have PoPs that have left.
  window_digest_.clear();
  ASSIGN_OR_RETURN(window_, LoadWindow(store_, *setup_.Get()->pops));
  window_.set_options(setup_.Get()->config.window_options());
  ASSIGN_OR_RETURN(SampleBatch pending, LoadPending(store_, *setup_.Get()->pops));
  RETURN_IF_ERROR(ReadLastRound());
  NoteProbeTimes();  // An earlier release did not store them.
  sample_buffer_.PutBack({std::move(pending), setup_.Get()->pops});
  sample_buffer_.SetWindow(window_);
  return absl::OkStatus();
}

absl::Status Planner::ReadLastRound() {
  ASSIGN_OR_RETURN(const int64_t micros, ReadNumber(store_, kLastRoundKey));
  if (micros == last_round_micros_) return absl::OkStatus();
  ASSIGN_OR_RETURN(const int64_t addresses, ReadNumber(store_, kWindowAddressesKey));
  ASSIGN_OR_RETURN(const int64_t newest, ReadNumber(store_, kNewestProbeKey));
  ASSIGN_OR_RETURN(const int64_t median, ReadNumber(store_, kMedianProbeKey));
  const ProbeTimes times = {absl::FromUnixSeconds(newest), absl::FromUnixSeconds(median)};
  probe_times_.Set(newest == 0 ? nullptr : std::make_shared<const ProbeTimes>(times));
  sample_buffer_.SetWindowSize(addresses);
  last_round_micros_ = micros;
  return absl::OkStatus();
}

absl::Status Planner::ShareSamples() {
  // Without the lock, a round could end while samples are in neither the buffer nor the database.
  const absl::MutexLock lock(&mutex_);
  const SampleBuffer::Batch batch = sample_buffer_.TakeToShare();
  if (batch.samples.size() > 0) {
    const Blob blob = Encode(batch.samples, *batch.pops);
    const absl::StatusOr<bool> added = store_.WriteAndGet([&](Database& db) {
      return AddSamples(db, blob, static_cast<int64_t>(batch.samples.size()), batch.counts,
                        SampleBuffer::RoomIn(setup_.Get()->config));
    });
    // Samples that were not stored go back into the buffer, which refuses more once it is full.
    if (!added.value_or(false)) sample_buffer_.PutBack(batch);
    RETURN_IF_ERROR(added.status());
  }
  ASSIGN_OR_RETURN(const SampleCounts shared, store_.Read(ReadSampleCounts));
  sample_buffer_.SetShared(shared);
  return absl::OkStatus();
}

absl::Status Planner::GatherSamples() {
  // The shared batches are joined, since each has only a sample or two of any one address.
  SampleBatch shared;
  const absl::Status status = store_.Read([&](Database& db) {
    mutex_.AssertHeld();
    RETURN_IF_ERROR(store_.CheckFence(db));
    if (!store_.shared()) return absl::OkStatus();
    return ForEachSampleBatch(db, samples_gathered_, [&](const Blob& batch) -> absl::Status {
      ASSIGN_OR_RETURN(const SampleBatch samples, DecodeBatch(batch, *setup_.Get()->pops));
      shared.Add(samples);
      return absl::OkStatus();
    });
  });
  window_.Add(std::move(shared));
  RETURN_IF_ERROR(status);
  window_.Add(sample_buffer_.Take());
  return absl::OkStatus();
}

void Planner::NoteProbeTimes() {
  std::vector<uint32_t> times;
  for (const SampleWindow::Row& row : window_.rows()) {
    if (row.samples.newest() != 0) times.push_back(row.samples.newest());
  }
  if (times.empty()) return;
  const auto median = times.begin() + (std::ssize(times) - 1) / 2;
  std::ranges::nth_element(times, median);
  probe_times_.Set(std::make_shared<const ProbeTimes>(
      ProbeTimes{absl::FromUnixSeconds(std::ranges::max(times)), absl::FromUnixSeconds(*median)}));
}

absl::StatusOr<std::string> Planner::SaveWindow() {
  return PutLayers(store_, window_.rows().size(), {window_digest_, window_.Changes()},
                   [&](const AddressFilter& only, LayerSink sink) {
                     mutex_.AssertHeld();
                     return Encode(window_, *setup_.Get()->pops, only, sink);
                   });
}

absl::Status Planner::SaveRound(Database& db, const std::string& window_digest) {
  RETURN_IF_ERROR(store_.CheckFence(db));
  RETURN_IF_ERROR(CheckBlob(db, window_digest));
  if (store_.shared()) RETURN_IF_ERROR(DeleteSamplesThrough(db, samples_gathered_));
  RETURN_IF_ERROR(SetMeta(db, kWindowKey, window_digest));
  RETURN_IF_ERROR(SetMeta(db, kWindowAddressesKey, absl::StrCat(window_.rows().size())));
  RETURN_IF_ERROR(SetMeta(db, kPendingKey, ""));
  if (const std::shared_ptr<const ProbeTimes> times = probe_times()) {
    RETURN_IF_ERROR(SetMeta(db, kNewestProbeKey, absl::StrCat(absl::ToUnixSeconds(times->newest))));
    RETURN_IF_ERROR(SetMeta(db, kMedianProbeKey, absl::StrCat(absl::ToUnixSeconds(times->median))));
  }
  return SetMeta(db, kLastRoundKey, absl::StrCat(last_round_micros_.load()));
}

absl::Status Planner::SavePendingSamples() {
  if (store_.shared()) return ShareSamples();
  const absl::MutexLock lock(&mutex_);
  const SampleBatch pending = sample_buffer_.Take();
  if (pending.size() == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string digest, PutBlob(store_, Encode(pending, *setup_.Get()->pops)));
  return store_.Write([&](Database& db) { return SetMeta(db, kPendingKey, digest); });
}

absl::Status Planner::PruneStore() {
  const std::shared_ptr<const Setup> setup = setup_.Get();
  RETURN_IF_ERROR(
      Prune(store_, {setup->config.rounds_kept, setup->config.history_bytes}, clock_.Now()));
  ASSIGN_OR_RETURN(std::set<std::string> in_use, store_.Read(BlobsOfVersions));
  for (const string_view key : {kWindowKey, kPendingKey}) {
    ASSIGN_OR_RETURN(const std::string digest, ReadMeta(store_, key));
    in_use.insert(digest);
  }
  return SweepBlobs(store_, in_use);
}

}  // namespace uptier
