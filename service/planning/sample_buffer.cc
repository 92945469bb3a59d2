#include "service/planning/sample_buffer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "store/codec/codec.h"

namespace uptier {
namespace {

// The window holds four rounds while a fifth comes in.
constexpr int64_t kRoundsInMemory = 5;

// One PoP may send this many times its even share of a round, so that a faulty one cannot crowd out
// the rest.
constexpr int64_t kEvenSharesPerPop = 4;

bool IsPlausibleMs(float ms) { return std::abs(ms) <= kMaxProbeMs; }  // Also false for NaN.

SampleCounts ByName(const std::vector<int64_t>& counts, const Inventory& pops) {
  SampleCounts by_name;
  for (PopId pop = 0; pop < pops.size(); ++pop) {
    if (counts[pop] > 0) by_name[pops[pop].name] = counts[pop];
  }
  return by_name;
}

std::vector<int64_t> ById(const SampleCounts& counts, const Inventory& pops) {
  std::vector<int64_t> by_id(pops.size());
  for (const auto& [name, count] : counts) {
    if (const PopId pop = pops.Find(name); pop != kNoPop) by_id[pop] += count;
  }
  return by_id;
}

}  // namespace

void SampleBuffer::Configure(std::shared_ptr<const Setup> setup) {
  const absl::MutexLock lock(&mutex_);
  if (setup_ != nullptr && !NumberAlike(*setup_->pops, *setup->pops))
    pending_ = Renumber(pending_, *setup_->pops, *setup->pops);
  for (std::vector<int64_t>* counts : {&reported_by_, &shared_by_})
    *counts =
        ById(setup_ == nullptr ? SampleCounts() : ByName(*counts, *setup_->pops), *setup->pops);
  setup_ = std::move(setup);
  recorder_.Configure(setup_->config.record_folder, setup_->config.record_keep);
}

bool SampleBuffer::Admit(IpAddress address, const Plan& plan) {
  if (pending_.Has(address) || unplanned_.contains(address) ||
      plan.measurements().probes().Find(address) != nullptr)
    return true;
  // A registered origin's address is always let in, so that no PoP can crowd it out.
  if (std::cmp_greater_equal(addresses_, setup_->config.max_origins) &&
      !plan.overrides().origins.HasServerAt(address))
    return false;
  unplanned_.insert(address);
  ++addresses_;
  return true;
}

const char* SampleBuffer::AddOne(const RawSample& raw, const Plan& plan, absl::Time now,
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
  const IpAddress* address = std::get_if<IpAddress>(&*target);
  if (std::ssize(pending_) + shared_ >= room || reported_by_[pop] + shared_by_[pop] >= share ||
      (address != nullptr && !Admit(*address, plan))) {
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
  const std::shared_ptr<const Plan> plan = plan_feed_.current();
  {
    const absl::MutexLock lock(&mutex_);
    for (const RawSample& sample : samples) ++outcomes[AddOne(sample, *plan, now, accepted)];
    pops = setup_->pops;
  }
  recorder_.Record(accepted, *pops, now);
  return outcomes;
}

void SampleBuffer::AddTimings(const SampleBatch& timings, const Inventory& pops) {
  const absl::MutexLock lock(&mutex_);
  if (timings.size() > 0 && std::ssize(pending_) + shared_ < RoomIn(setup_->config))
    pending_.Add(Renumber(timings, pops, *setup_->pops));
}

int64_t SampleBuffer::RoomIn(const Config& config) { return config.max_samples / kRoundsInMemory; }

SampleBatch SampleBuffer::Take() {
  const absl::MutexLock lock(&mutex_);
  std::ranges::fill(reported_by_, 0);
  std::ranges::fill(shared_by_, shared_ = 0);
  return std::exchange(pending_, SampleBatch());
}

SampleBuffer::Batch SampleBuffer::TakeToShare() {
  const absl::MutexLock lock(&mutex_);
  Batch batch = {std::exchange(pending_, SampleBatch()), setup_->pops,
                 ByName(reported_by_, *setup_->pops)};
  for (size_t pop = 0; pop < reported_by_.size(); ++pop) {
    shared_ += reported_by_[pop];
    shared_by_[pop] += std::exchange(reported_by_[pop], 0);
  }
  return batch;
}

void SampleBuffer::PutBack(const Batch& batch) {
  const absl::MutexLock lock(&mutex_);
  const Inventory& pops = *setup_->pops;
  pending_.Add(batch.pops.get() == &pops ? batch.samples
                                         : Renumber(batch.samples, *batch.pops, pops));
  const std::vector<int64_t> counts = ById(batch.counts, pops);
  for (size_t pop = 0; pop < counts.size(); ++pop) {
    reported_by_[pop] += counts[pop];
    shared_by_[pop] -= counts[pop];
    shared_ -= counts[pop];
  }
}

void SampleBuffer::SetShared(const SampleCounts& counts) {
  const absl::MutexLock lock(&mutex_);
  shared_by_ = ById(counts, *setup_->pops);
  shared_ = std::reduce(shared_by_.begin(), shared_by_.end());
}

void SampleBuffer::SetWindow(const SampleWindow& window) {
  const std::shared_ptr<const Plan> plan = plan_feed_.current();
  absl::flat_hash_set<IpAddress> unplanned;
  const Aggregate& probes = plan->measurements().probes();
  for (auto next = probes.addresses.begin(); const SampleWindow::Row& row : window.rows()) {
    while (next != probes.addresses.end() && next->address < row.address()) ++next;
    if (next == probes.addresses.end() || next->address != row.address())
      unplanned.insert(row.address());
  }
  const size_t planned = window.rows().size() - unplanned.size();

  const absl::MutexLock lock(&mutex_);
  for (const IpAddress address : pending_.addresses()) {
    if (probes.Find(address) == nullptr) unplanned.insert(address);
  }
  addresses_ = planned + unplanned.size();
  unplanned_.swap(unplanned);
}

void SampleBuffer::SetWindowSize(size_t addresses) {
  const absl::MutexLock lock(&mutex_);
  addresses_ = addresses;
  unplanned_ = {};
}

size_t SampleBuffer::size() const {
  const absl::MutexLock lock(&mutex_);
  return pending_.size();
}

}  // namespace uptier
