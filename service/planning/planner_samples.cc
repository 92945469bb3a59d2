// How the planner's samples are stored, and shared among replicas.

#include "absl/strings/numbers.h"
#include "service/planning/planner.h"
#include "store/blobs.h"
#include "store/codec/codec.h"

namespace uptier {
namespace {

// Keys in the meta table. The first two hold a blob's digest.
constexpr string_view kWindowKey = "window";
constexpr string_view kPendingKey = "pending";
constexpr string_view kLastRoundKey = "last_round";

absl::StatusOr<std::string> ReadMeta(Store& store, string_view key) {
  return store.Read([&](Database& db) { return GetMeta(db, key); });
}

}  // namespace

absl::StatusOr<SampleWindow> Planner::LoadWindow(string_view key) {
  ASSIGN_OR_RETURN(const std::string digest, ReadMeta(store_, key));
  if (digest.empty()) return SampleWindow();
  ASSIGN_OR_RETURN(const Blob blob, GetBlob(store_, digest));
  return DecodeWindow(blob, *setup_->pops);
}

absl::Status Planner::LoadSamples() {
  ASSIGN_OR_RETURN(window_, LoadWindow(kWindowKey));
  window_.set_options(setup_->config.window_options());
  ASSIGN_OR_RETURN(const SampleWindow pending, LoadWindow(kPendingKey));
  sample_buffer_.PutBack(pending);
  return ReadLastRound();
}

absl::Status Planner::ReadLastRound() {
  ASSIGN_OR_RETURN(const std::string last_round, ReadMeta(store_, kLastRoundKey));
  int64_t micros = 0;
  last_round_micros_ = absl::SimpleAtoi(last_round, &micros) ? micros : 0;
  return absl::OkStatus();
}

absl::Status Planner::ShareSamples() {
  // Without the lock, a round could end while samples are in neither the buffer nor the database.
  const absl::MutexLock lock(&mutex_);
  std::shared_ptr<const Setup> setup;
  const SampleWindow samples = sample_buffer_.Take(&setup);
  if (samples.size() == 0) return absl::OkStatus();
  const Blob blob = Encode(samples, *setup->pops);
  const absl::StatusOr<bool> added = store_.WriteAndGet([&](Database& db) {
    return AddSamples(db, blob, static_cast<int64_t>(samples.size()),
                      SampleBuffer::RoomIn(setup->config));
  });
  // Samples that were not stored go back into the buffer, which refuses more once it is full.
  if (!added.value_or(false)) sample_buffer_.PutBack(samples, setup->pops.get());
  return added.status();
}

absl::Status Planner::GatherSamples() {
  const auto merge = [&](const SampleWindow& samples) {
    mutex_.AssertHeld();
    if (const size_t dropped = window_.Merge(samples, setup_->config.max_origins))
      metrics_.CountSamples(kOverLimit, dropped);
  };
  RETURN_IF_ERROR(store_.Read([&](Database& db) {
    mutex_.AssertHeld();
    RETURN_IF_ERROR(store_.CheckFence(db));
    if (!store_.shared()) return absl::OkStatus();
    return ForEachSampleBatch(db, samples_gathered_, [&](const Blob& batch) -> absl::Status {
      mutex_.AssertHeld();
      ASSIGN_OR_RETURN(const SampleWindow samples, DecodeWindow(batch, *setup_->pops));
      merge(samples);
      return absl::OkStatus();
    });
  }));
  merge(sample_buffer_.Take());
  return absl::OkStatus();
}

absl::Status Planner::SaveRound(Database& db, const std::string& window_digest) {
  RETURN_IF_ERROR(store_.CheckFence(db));
  if (store_.shared()) RETURN_IF_ERROR(DeleteSamplesThrough(db, samples_gathered_));
  RETURN_IF_ERROR(SetMeta(db, kWindowKey, window_digest));
  RETURN_IF_ERROR(SetMeta(db, kPendingKey, ""));
  return SetMeta(db, kLastRoundKey, absl::StrCat(last_round_micros_.load()));
}

absl::Status Planner::SavePendingSamples() {
  if (store_.shared()) return ShareSamples();
  const absl::MutexLock lock(&mutex_);
  const SampleWindow pending = sample_buffer_.Take();
  if (pending.size() == 0) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string digest, PutBlob(store_, Encode(pending, *setup_->pops)));
  return store_.Write([&](Database& db) { return SetMeta(db, kPendingKey, digest); });
}

absl::Status Planner::PruneStore() {
  RETURN_IF_ERROR(store_.Write([&](Database& db) {
    mutex_.AssertHeld();
    RETURN_IF_ERROR(store_.CheckFence(db));
    return PruneHistory(db, setup_->config.rounds_kept);
  }));
  ASSIGN_OR_RETURN(std::set<std::string> in_use, store_.Read(BlobsOfVersions));
  for (const string_view key : {kWindowKey, kPendingKey}) {
    ASSIGN_OR_RETURN(const std::string digest, ReadMeta(store_, key));
    in_use.insert(digest);
  }
  return SweepBlobs(store_, in_use);
}

}  // namespace uptier
