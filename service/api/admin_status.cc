#include <algorithm>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/clock.h"
#include "base/text.h"
#include "proto/convert/convert.h"
#include "service/api/admin_api.h"
#include "service/config/setup.h"
#include "service/feeds/feed_refresher.h"
#include "service/planning/planner.h"
#include "service/planning/publisher.h"
#include "service/replication/replica.h"
#include "service/telemetry/last_error.h"
#include "store/store.h"

namespace uptier::api {
namespace {

void AddPins(const OperatorState& operator_state, const OriginPins& origin_pins,
             v1::GetStatusResponse& status) {
  const auto add = [&](const NamedPin& pin) -> v1::PinRequest& {
    v1::PinRequest& added = *status.add_pins();
    added.set_primary(pin.primary);
    added.set_fallback(pin.fallback);
    return added;
  };
  for (const auto& [region, pin] : operator_state.region_pins) add(pin).set_region(region);
  for (const auto& [origin, pin] : origin_pins.all()) {
    v1::PinRequest& added = add(pin);
    added.set_ip(origin.name());
    added.set_zone(origin.zone.name());
  }
}

void AddFeeds(const StatusParts& parts, v1::GetStatusResponse& status) {
  const std::shared_ptr<const MergedRanges> ranges = parts.planner.ranges();
  for (const FeedSource& source : parts.setup.Get()->config.ActiveFeeds()) {
    const FeedState state = parts.feeds.StateOf(source);
    v1::FeedStatus& feed = *status.add_feeds();
    feed.set_name(source.vendor);
    feed.set_last_error(state.last_error);
    if (state.confirmed != absl::UnixEpoch()) {
      *feed.mutable_confirmed() = ToProto(state.confirmed);
      feed.set_age_seconds(
          std::max<int64_t>(0, absl::ToInt64Seconds(parts.clock.Now() - state.confirmed)));
    }
    if (const RangeSource* copy = ranges->CopyOf(source.vendor)) {
      feed.set_version(copy->version);
      feed.set_prefixes(copy->prefixes);
    }
  }
}

void AddRangeFiles(const MergedRanges& ranges, const Setup& setup, absl::Time now,
                   v1::GetStatusResponse& status) {
  for (const RangeSource& source : ranges.sources) {
    v1::RangeFileStatus& file = *status.add_range_files();
    file.set_vendor(source.vendor);
    file.set_path(source.path);
    file.set_fetched(source.fetched);
    file.set_prefixes(source.prefixes);
    if (const auto modified = setup.range_files_modified.find(source.path);
        modified != setup.range_files_modified.end())
      *file.mutable_modified() = ToProto(modified->second);
    if (!source.published) continue;
    *file.mutable_published() = ToProto(*source.published);
    file.set_published_age_seconds(
        std::max<int64_t>(0, absl::ToInt64Seconds(now - *source.published)));
    file.set_warning(source.AgeWarning(now));
  }
}

// Returns the times of the recorded probes, from an even sample of the addresses, since there may
// be millions. Returns nullopt if they have none.
std::optional<ProbeTimes> RecordedTimes(const Setup& setup) {
  constexpr size_t kSampled = 2000;
  const std::vector<ProbedAddress>& addresses = setup.recorded_probes.addresses;
  std::vector<absl::Duration> ages;
  for (size_t i = 0; i < addresses.size(); i += 1 + addresses.size() / kSampled) {
    const SharedArray<ProbeSummary> summaries = addresses[i].summaries.Unpack();
    if (!summaries.empty())
      ages.push_back(std::ranges::min(summaries, {}, &ProbeSummary::age_seconds).age());
  }
  if (ages.empty() || !setup.recorded_until) return std::nullopt;
  std::ranges::sort(ages);
  return ProbeTimes{*setup.recorded_until - ages.front(),
                    *setup.recorded_until - ages[ages.size() / 2]};
}

// The plan's own probes cannot tell these ages, since a plan that is held keeps its old ones.
void AddProbeAges(const StatusParts& parts, v1::GetStatusResponse& status) {
  const std::shared_ptr<const Setup> setup = parts.setup.Get();
  if (!setup->recorded_probes.addresses.empty()) {
    v1::RecordingStatus& recording = *status.mutable_recording();
    recording.set_addresses(setup->recorded_probes.addresses.size());
    if (setup->recorded_until) *recording.mutable_ended() = ToProto(*setup->recorded_until);
  }
  const std::shared_ptr<const ProbeTimes> reported = parts.planner.probe_times();
  const std::optional<ProbeTimes> times = reported != nullptr ? *reported : RecordedTimes(*setup);
  if (!times) return;
  const auto age = [now = parts.clock.Now()](absl::Time time) {
    return std::max<int64_t>(0, absl::ToInt64Seconds(now - time));
  };
  status.mutable_probe_ages()->set_newest_seconds(age(times->newest));
  status.mutable_probe_ages()->set_median_seconds(age(times->median));
  status.mutable_probe_ages()->set_recorded(reported == nullptr);
}

}  // namespace

std::string DiskWarning(const StatusParts& parts) {
  constexpr uintmax_t kLeastFreeBytes = uintmax_t{16} << 20;
  const Path& folder = parts.store.folder().root;
  std::error_code unknown;
  const uintmax_t free_bytes = std::filesystem::space(folder, unknown).available;
  if (unknown || free_bytes >= kLeastFreeBytes) return "";
  return absl::StrCat(
      "the disk of ", folder.string(), " is ",
      free_bytes == 0 ? "full" : "nearly full, with " + Count(free_bytes, "byte") + " free");
}

v1::GetStatusResponse StatusOf(const StatusParts& parts) {
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  const std::shared_ptr<const PlanInputs> inputs = parts.publisher.inputs();
  const Measurements& measurements = plan->measurements();
  v1::GetStatusResponse status;
  status.set_plan_version(plan->version());
  if (const absl::Time ended = parts.planner.last_round(); ended != absl::UnixEpoch()) {
    *status.mutable_last_round() = ToProto(ended);
  }
  status.set_frozen(inputs->operator_state.frozen || plan->alarmed());
  status.set_frozen_by_operator(inputs->operator_state.frozen);
  status.set_alarmed(!plan->health().alarmed.empty());
  status.set_pops(measurements.pops().size());
  status.set_probed_addresses(measurements.probes().addresses.size());
  status.set_prefixes(measurements.ranges().ranges().size());
  for (const std::string& pop : inputs->operator_state.drained) status.add_drained(pop);
  for (const Suspect& suspect : measurements.vetting().suspects) {
    status.add_suspect_pops(measurements.pops()[suspect.pop].name);
  }
  AddPins(inputs->operator_state, parts.publisher.plan()->overrides().origin_pins, status);
  AddFeeds(parts, status);
  AddRangeFiles(*parts.planner.ranges(), *parts.setup.Get(), parts.clock.Now(), status);
  AddProbeAges(parts, status);
  status.set_round_error(parts.planner.round_error());
  status.set_reload_error(parts.reload_error.message());
  status.set_database_error(parts.replica.database_error());
  status.set_disk_warning(DiskWarning(parts));
  if (parts.store.shared()) status.set_replica(parts.replica.name());
  if (!parts.replica.cut_off()) {
    const Replica::State state = parts.replica.state();
    status.set_leader(state.leader);
    status.set_leader_address(state.leader_address);
  }
  return status;
}

absl::Status GetStatus(const StatusParts& parts, const Caller& caller,
                       const v1::GetStatusRequest& /*request*/, v1::GetStatusResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  response = StatusOf(parts);
  return absl::OkStatus();
}

}  // namespace uptier::api
