#include "bench/replay/truth.h"

#include <cmath>

#include "base/format/csv.h"
#include "base/format/fields.h"
#include "base/format/text_stream.h"
#include "probes/formats/probe_file.h"

namespace uptier::replay {

absl::StatusOr<Labels> ReadLabels(const std::string& path) {
  enum { kIp, kAnycast, kInstances };
  static constexpr CsvColumn kColumns[] = {
      {.name = "ip"}, {.name = "anycast"}, {.name = "sites", .optional = true}};
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(path, kMaxProbeFileBytes));
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
  Labels labels;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const IpAddress address, ParseOriginAddress(csv[kIp]));
    Label label;
    ASSIGN_OR_RETURN(label.anycast, Annotate(ParseYesNo(csv[kAnycast]), "anycast"));
    ASSIGN_OR_RETURN(label.instances, csv.WholeNumber(kInstances, {0, UINT16_MAX}, 0));
    return labels.emplace(address, label).second ? absl::OkStatus()
                                                 : BadInput(address.ToString(), " is repeated");
  }));
  return labels;
}

absl::StatusOr<CostsByAddress> ReadBackendCosts(const std::string& path, const Inventory& pops) {
  enum { kIp, kPop, kCost };
  static constexpr CsvColumn kColumns[] = {
      {.name = "ip"}, {.name = "pop"}, {.name = "backend_rtt_ms"}};
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(path, kMaxProbeFileBytes));
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
  CostsByAddress costs;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const IpAddress address, ParseOriginAddress(csv[kIp]));
    ASSIGN_OR_RETURN(const PopId pop, pops.Require(csv[kPop]));
    if (IsMissingValue(csv[kCost])) return absl::OkStatus();
    ASSIGN_OR_RETURN(const double ms, csv.Number(kCost, {0, kMaxProbeMs}));
    float& cost = costs.try_emplace(address, pops.size(), NAN).first->second[pop];
    if (!std::isnan(cost)) return BadInput(address.ToString(), " from ", csv[kPop], " is repeated");
    cost = static_cast<float>(ms);
    return absl::OkStatus();
  }));
  return costs;
}

}  // namespace uptier::replay
