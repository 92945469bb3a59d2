#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "proto/convert/convert.h"
#include "service/api/admin_api.h"

namespace uptier::api {
namespace {

void AddPins(const Controls& controls, v1::GetStatusResponse& status) {
  const auto add = [&](const NamedPin& pin) -> v1::PinRequest& {
    v1::PinRequest& added = *status.add_pins();
    added.set_primary(pin.primary);
    added.set_fallback(pin.fallback);
    return added;
  };
  for (const auto& [region, pin] : controls.region_pins) add(pin).set_region(region);
  for (const auto& [origin, pin] : controls.origin_pins) {
    v1::PinRequest& added = add(pin);
    added.set_ip(origin.name());
    added.set_zone(origin.zone.name());
  }
}

void AddFeeds(Service& service, v1::GetStatusResponse& status) {
  const std::shared_ptr<const MergedRanges> ranges = service.planner().ranges();
  for (const FeedSource& source : service.setup()->config.ActiveFeeds()) {
    const FeedState state = service.feeds().StateOf(source);
    v1::FeedStatus& feed = *status.add_feeds();
    feed.set_name(source.vendor);
    feed.set_last_error(state.last_error);
    if (state.confirmed != absl::UnixEpoch()) {
      *feed.mutable_confirmed() = ToProto(state.confirmed);
      feed.set_age_seconds(
          std::max<int64_t>(0, absl::ToInt64Seconds(service.clock().Now() - state.confirmed)));
    }
    if (const auto copy = ranges->copies.find(source.vendor); copy != ranges->copies.end()) {
      feed.set_version(copy->second.version);
      feed.set_prefixes(copy->second.prefixes);
    }
  }
}

// From an even sample of the addresses, since there may be millions.
void AddProbeAges(const Aggregate& probes, absl::Duration since_round,
                  v1::GetStatusResponse& status) {
  constexpr size_t kSampled = 2000;
  std::vector<uint32_t> ages;
  for (size_t i = 0; i < probes.addresses.size(); i += 1 + probes.addresses.size() / kSampled) {
    const std::vector<Measurement>& measurements = probes.addresses[i].measurements;
    if (measurements.empty()) continue;
    ages.push_back(std::ranges::min(measurements, {}, &Measurement::age_seconds).age_seconds +
                   absl::ToInt64Seconds(since_round));
  }
  if (ages.empty()) return;
  std::ranges::sort(ages);
  status.mutable_probe_ages()->set_newest_seconds(ages.front());
  status.mutable_probe_ages()->set_median_seconds(ages[ages.size() / 2]);
}

}  // namespace

v1::GetStatusResponse StatusOf(Service& service) {
  const std::shared_ptr<const Plan> plan = service.plan();
  const std::shared_ptr<const Foundation> foundation = service.publisher().foundation();
  const Survey& survey = plan->survey();
  v1::GetStatusResponse status;
  status.set_plan_version(plan->version());
  if (const absl::Time ended = service.planner().last_round(); ended != absl::UnixEpoch()) {
    *status.mutable_last_round() = ToProto(ended);
  }
  status.set_frozen(foundation->controls.frozen || plan->alarmed());
  status.set_pops(survey.pops().size());
  status.set_probed_addresses(survey.probes().addresses.size());
  status.set_prefixes(survey.ranges().ranges().size());
  for (const std::string& pop : foundation->controls.drained) status.add_drained(pop);
  for (const Suspect& suspect : survey.vetting().suspects) {
    status.add_suspect_pops(survey.pops()[suspect.pop].name);
  }
  AddPins(foundation->controls, status);
  AddFeeds(service, status);
  const absl::Duration since_round = status.has_last_round()
                                         ? service.clock().Now() - service.planner().last_round()
                                         : absl::ZeroDuration();
  AddProbeAges(survey.probes(), std::max(since_round, absl::ZeroDuration()), status);
  status.set_round_error(service.round_error());
  status.set_reload_error(service.reload_error());
  if (service.store().shared()) {
    const Replica::State state = service.replica().state();
    status.set_replica(service.replica().name());
    status.set_leader(state.leader);
    status.set_database_error(state.error);
  }
  return status;
}

absl::Status GetStatus(const Call& call, const v1::GetStatusRequest& /*request*/,
                       v1::GetStatusResponse& response) {
  RETURN_IF_ERROR(call.RequireOperator());
  response = StatusOf(call.service);
  return absl::OkStatus();
}

}  // namespace uptier::api
