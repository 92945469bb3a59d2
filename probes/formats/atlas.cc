// Reads RIPE Atlas's ping results and its list of probes, each as a JSON array or with one object
// on each line.

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/format/csv_record.h"
#include "base/format/json_reader.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "probes/formats/probe_formats.h"

namespace uptier {
namespace {

using Visit = absl::FunctionRef<void(const absl::StatusOr<const JsonValue*>&, size_t line)>;

std::optional<double> NumberMember(const JsonValue& object, const char* name) {
  const JsonValue* member = FindMember(object, name);
  return member != nullptr && member->IsNumber() ? std::optional(member->GetDouble())
                                                 : std::nullopt;
}

absl::Status ForEachObject(TextStream& stream, Visit visit) {
  ASSIGN_OR_RETURN(const string_view whole, stream.PeekAll());
  const string_view text = Trim(whole);
  const size_t first_end = text.find('\n');
  if (first_end != string_view::npos && text.front() == '{' &&
      JsonDocument::Parse("", text.substr(0, first_end)).ok()) {
    size_t number = 0;
    for (const string_view line : absl::StrSplit(whole, '\n')) {
      ++number;
      if (Trim(line).empty()) continue;
      const absl::StatusOr<JsonDocument> document = JsonDocument::Parse("it", line);
      visit(document.ok() ? absl::StatusOr<const JsonValue*>(&document->root())
                          : BadInput("the line is not JSON"),
            number);
    }
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const JsonDocument document, JsonDocument::Parse(stream.name(), whole));
  const JsonValue* list = &document.root();
  for (const char* wrapper : {"objects", "results"}) {  // Of the daily archive, and of the API.
    if (const JsonValue* inside = FindMember(document.root(), wrapper)) list = inside;
  }
  for (const JsonValue& object :
       list->IsArray() ? std::span(list->Begin(), list->End()) : std::span(list, 1))
    visit(&object, document.LineOf(object));
  return absl::OkStatus();
}

absl::Status ReadResult(const JsonValue& result, size_t line, const Inventory& pops,
                        SampleSink take) {
  const std::optional<double> id = NumberMember(result, "prb_id");
  const std::optional<double> time = NumberMember(result, "timestamp");
  if (!id || !time || StringMember(result, "type") != "ping")
    return BadInput("it is not a ping result of RIPE Atlas");
  const std::string name = absl::StrFormat("%.0f", *id);
  Sample sample = {.pop = pops.Find(name)};
  if (sample.pop == kNoPop) return BadInput("probe ", name, " is not in the inventory");
  ASSIGN_OR_RETURN(sample.target,
                   Annotate(ParseOriginAddress(StringMember(result, "dst_addr")), "dst_addr"));
  ASSIGN_OR_RETURN(sample.time, ParseTimestamp(absl::StrFormat("%.0f", *time)));

  // A reply with an error is the Atlas probe's own fault, and a duplicate is no new packet, so
  // neither is a sample.
  bool any = false;
  for (const JsonValue& reply : ArrayMember(result, "result")) {
    const std::optional<double> ms = NumberMember(reply, "rtt");
    if ((!ms && FindMember(reply, "x") == nullptr) || FindMember(reply, "dup") != nullptr ||
        ms > kMaxProbeMs)
      continue;
    sample.rtt_ms = static_cast<float>(std::max(0.0, ms.value_or(0)));
    take(sample, line);
    any = true;
  }
  return any ? absl::OkStatus() : BadInput("probe ", name, " sent no packet");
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

bool LooksLikeJson(string_view start) {
  start = Trim(start.substr(0, kMaxRecordBytes));
  if (absl::ConsumePrefix(&start, "[")) start = Trim(start);
  return absl::StartsWith(start, "{") || start == "]";
}

absl::Status ReadAtlasResults(TextStream stream, const Inventory& pops, Warnings& warnings,
                              SampleSink take) {
  RowTally tally(stream.name(), warnings);
  RETURN_IF_ERROR(
      ForEachObject(stream, [&](const absl::StatusOr<const JsonValue*>& result, size_t line) {
        tally.Count(line, result.ok() ? ReadResult(**result, line, pops, take) : result.status());
      }));
  return tally.Finish(1);
}

absl::StatusOr<Inventory> ReadAtlasProbes(TextStream stream) {
  std::map<std::string, Pop> by_name;  // A later day's entry replaces an earlier one's.
  absl::Status status;
  RETURN_IF_ERROR(
      ForEachObject(stream, [&](const absl::StatusOr<const JsonValue*>& probe, size_t line) {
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
