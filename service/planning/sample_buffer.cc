#include "service/planning/sample_buffer.h"

#include <algorithm>
#include <cmath>

#include "store/codec/codec.h"

namespace uptier {
namespace {

// The window holds four rounds while a fifth comes in.
constexpr int64_t kRoundsInMemory = 5;

// One PoP may send this many times its even share of a round, so that a faulty one cannot crowd out
// the rest.
constexpr int64_t kEvenSharesPerPop = 4;

bool IsPlausibleMs(float ms) { return std::abs(ms) <= kMaxProbeMs; }  // Also false for NaN.

}  // namespace

void SampleBuffer::Configure(std::shared_ptr<const Setup> setup) {
  const absl::MutexLock lock(&mutex_);
  if (setup_ != nullptr) pending_ = Renumber(pending_, *setup_->pops, *setup->pops);
  setup_ = std::move(setup);
  reported_by_.assign(setup_->pops->size(), 0);
  recorder_.Configure(setup_->config.record_folder, setup_->config.record_keep);
}

const char* SampleBuffer::AddOne(const RawSample& raw, absl::Time now,
                                 std::vector<Sample>& accepted) {
  const Config& config = setup_->config;
  const Inventory& pops = *setup_->pops;
  const PopId pop = pops.Find(raw.pop);
  if (pop == kNoPop) return "unknown_pop";
  const absl::StatusOr<Target> target = ParseTarget(raw.target, pops);
  if (!target.ok()) return "bad_target";
  absl::StatusOr<Zone> zone = Zone::ParseOptional(raw.zone);
  if (!zone.ok()) return "bad_zone";
  if (!IsPlausibleMs(raw.rtt_ms) || !IsPlausibleMs(raw.ttfb_ms)) return "bad_value";
  const absl::Time time = raw.time.value_or(now);
  if (time > now + kClockTolerance || time < std::max(now - config.window, absl::UnixEpoch())) {
    return "bad_time";
  }

  const int64_t room = RoomIn(config);
  const int64_t share =
      room * kEvenSharesPerPop / std::max<int64_t>(pops.size(), 2 * kEvenSharesPerPop);
  if (std::ssize(pending_) >= room || reported_by_[pop] >= share ||
      !pending_.HasRoomFor(*target, config.max_origins)) {
    return kOverLimit;
  }
  ++reported_by_[pop];
  accepted.push_back({.pop = pop,
                      .target = *target,
                      .rtt_ms = raw.rtt_ms,
                      .time = std::min(time, now),
                      .ttfb_ms = raw.ttfb_ms > 0 ? std::optional(raw.ttfb_ms) : std::nullopt,
                      .zone = *std::move(zone)});
  pending_.Add(accepted.back());
  return kAccepted;
}

SampleOutcomes SampleBuffer::Add(std::span<const RawSample> samples, absl::Time now) {
  SampleOutcomes outcomes;
  std::vector<Sample> accepted;
  std::shared_ptr<const Inventory> pops;
  {
    const absl::MutexLock lock(&mutex_);
    for (const RawSample& sample : samples) ++outcomes[AddOne(sample, now, accepted)];
    pops = setup_->pops;
  }
  recorder_.Record(accepted, *pops, now);
  return outcomes;
}

int64_t SampleBuffer::RoomIn(const Config& config) { return config.max_samples / kRoundsInMemory; }

SampleWindow SampleBuffer::Take(std::shared_ptr<const Setup>* setup) {
  const absl::MutexLock lock(&mutex_);
  if (setup != nullptr) *setup = setup_;
  reported_by_.assign(reported_by_.size(), 0);
  return std::exchange(pending_, SampleWindow());
}

void SampleBuffer::PutBack(const SampleWindow& samples, const Inventory* pops) {
  const absl::MutexLock lock(&mutex_);
  const bool same = pops == nullptr || pops == setup_->pops.get();
  pending_.Merge(same ? samples : Renumber(samples, *pops, *setup_->pops),
                 setup_->config.max_origins);
}

size_t SampleBuffer::size() const {
  const absl::MutexLock lock(&mutex_);
  return pending_.size();
}

}  // namespace uptier
