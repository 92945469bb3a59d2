// Reads RIPE Atlas's ping results and its list of probes. Before firmware 4460, a result may have
// `addr` for `dst_addr`, no `type`, numbers in strings, and a summary but no list of packets.

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_format.h"
#include "base/format/fields.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "probes/formats/json_probes.h"
#include "probes/formats/ping_run.h"

namespace uptier {
namespace {

std::optional<double> NumberMember(const JsonValue& object, const char* name) {
  const JsonValue* member = FindMember(object, name);
  return member != nullptr && member->IsNumber() ? std::optional(member->GetDouble())
                                                 : std::nullopt;
}

// Returns a sample with the result's PoP, target and time.
absl::StatusOr<Sample> PairOfResult(const JsonValue& result, const Inventory& pops) {
  const std::string name = TextOf(FindMember(result, "prb_id"));
  Sample sample = {.pop = pops.Find(name)};
  if (sample.pop == kNoPop) {
    return BadInput("probe ", ParseCount(name) ? name : Quote(name), " is not in the inventory");
  }
  string_view address;
  for (const char* member : {"dst_addr", "addr", "dst_name", "name"}) {
    if (address.empty()) address = StringMember(result, member);
  }
  ASSIGN_OR_RETURN(sample.target, Annotate(ParseOriginAddress(address), "dst_addr"));
  ASSIGN_OR_RETURN(sample.time,
                   Annotate(ParseTimestamp(TextOf(FindMember(result, "timestamp"))), "timestamp"));
  return sample;
}

// Returns the round trip in the member `name`, which is kLost for Atlas's -1. Warns if it is bad.
std::optional<float> RoundTripMember(const JsonValue& object, const char* name,
                                     const RecordContext& context) {
  const absl::StatusOr<double> ms =
      ParseNumber(TextOf(FindMember(object, name)), {-kMaxProbeMs, kMaxProbeMs}, false);
  if (ms.ok()) return static_cast<float>(std::max(0.0, *ms));
  context.tally.SkippedValue(context.line, Annotate(ms.status(), name));
  return std::nullopt;
}

// Returns `sent` and `received`, which are both 0 unless the result gives both.
PingSummary CountsOfResult(const JsonValue& result) {
  const std::optional<int64_t> sent = ParseCount(TextOf(FindMember(result, "sent")));
  const std::optional<int64_t> received = ParseCount(TextOf(FindMember(result, "rcvd")));
  return sent && received ? PingSummary{*sent, *received} : PingSummary();
}

std::vector<float> SummarisedRoundTrips(const JsonValue& result, const RecordContext& context) {
  PingSummary summary = CountsOfResult(result);
  if (summary.received > 0) {
    summary.least_ms = RoundTripMember(result, "min", context);
    summary.mean_ms = RoundTripMember(result, "avg", context);
    summary.greatest_ms = RoundTripMember(result, "max", context);
  }
  return RoundTripsOf(summary);
}

// A packet with an error is a loss only if Atlas counts it as sent. A duplicate is no new packet.
std::vector<float> ListedRoundTrips(const JsonValue& result, const RecordContext& context) {
  std::vector<float> round_trips;
  int64_t others = 0;
  for (const JsonValue& packet : ArrayMember(result, "result")) {
    if (FindMember(packet, "dup") != nullptr) continue;
    if (FindMember(packet, "x") != nullptr) {
      round_trips.push_back(kLost);
    } else if (FindMember(packet, "rtt") == nullptr) {
      ++others;
    } else if (const std::optional<float> ms = RoundTripMember(packet, "rtt", context)) {
      round_trips.push_back(*ms);
    }
  }
  const PingSummary counts = CountsOfResult(result);
  const int64_t unlisted =
      std::clamp<int64_t>(counts.sent - counts.received - std::ranges::count(round_trips, kLost), 0,
                          kMaxSamplesPerCount);
  round_trips.insert(round_trips.end(), unlisted, kLost);
  for (; others > unlisted && !round_trips.empty(); --others)
    context.tally.SkippedValue(context.line, BadInput("a packet was not sent"));
  return round_trips;
}

absl::Status ReadResult(const JsonValue& result, const RecordContext& context) {
  ASSIGN_OR_RETURN(Sample sample, PairOfResult(result, context.pops));
  const std::vector<float> round_trips = ArrayMember(result, "result").empty()
                                             ? SummarisedRoundTrips(result, context)
                                             : ListedRoundTrips(result, context);
  if (round_trips.empty())
    return BadInput("probe ", context.pops[sample.pop].name, " sent no packet that can be read");
  for (const float ms : round_trips) {
    sample.rtt_ms = ms;
    context.take(sample, context.line);
  }
  return absl::OkStatus();
}

absl::StatusOr<Pop> ReadProbe(const JsonValue& probe) {
  const std::optional<double> id = NumberMember(probe, "id");
  if (!id) return BadInput("it is not a probe of RIPE Atlas, since it has no id");
  Pop pop = {.name = absl::StrFormat("%.0f", *id),
             .country = std::string(StringMember(probe, "country_code"))};
  pop.asn = static_cast<uint32_t>(
      std::clamp<double>(NumberMember(probe, "asn_v4").value_or(0), 0, UINT32_MAX));

  std::optional<double> latitude = NumberMember(probe, "latitude");
  std::optional<double> longitude = NumberMember(probe, "longitude");
  if (const JsonValue* geometry = FindMember(probe, "geometry")) {
    const std::span<const JsonValue> point = ArrayMember(*geometry, "coordinates");
    if (point.size() == 2 && point[0].IsNumber() && point[1].IsNumber())
      std::tie(longitude, latitude) = std::pair(point[0].GetDouble(), point[1].GetDouble());
  }
  if (!latitude || !longitude) return pop;
  if (std::abs(*latitude) > 90 || std::abs(*longitude) > 180)
    return BadInput("probe ", pop.name, " has impossible coordinates");
  pop.location.emplace(*latitude, *longitude);
  return pop;
}

}  // namespace

bool IsAtlasPing(const JsonValue& record) {
  if (FindMember(record, "prb_id") == nullptr) return false;
  const string_view type = StringMember(record, "type");
  return type.empty() ? FindMember(record, "rcvd") != nullptr : type == "ping";
}

void ReadAtlasPing(const JsonValue& result, const RecordContext& context) {
  context.tally.Count(context.line, ReadResult(result, context));
}

absl::StatusOr<Inventory> ReadAtlasProbes(TextStream stream) {
  std::map<std::string, Pop> by_name;  // A later day's entry replaces an earlier one's.
  absl::Status status;
  RETURN_IF_ERROR(
      ForEachRecord(stream, [&](const absl::StatusOr<const JsonValue*>& probe, size_t line) {
        const absl::StatusOr<Pop> pop = probe.ok() ? ReadProbe(**probe) : probe.status();
        status.Update(Annotate(pop.status(), absl::StrCat(stream.name(), ":", line)));
        if (pop.ok()) by_name[pop->name] = *pop;
      }));
  RETURN_IF_ERROR(status);
  if (by_name.empty() || by_name.size() > Inventory::kMaxPops) {
    return BadInput(stream.name(), ":1: it lists ", Count(by_name.size(), "probe"),
                    ", and an inventory holds from 1 to ", WithCommas(Inventory::kMaxPops));
  }
  std::vector<Pop> pops;
  pops.reserve(by_name.size());
  for (auto& [name, pop] : by_name) pops.push_back(std::move(pop));
  return Inventory(std::move(pops));
}

}  // namespace uptier
