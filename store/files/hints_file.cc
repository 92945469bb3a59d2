#include "store/files/hints_file.h"

#include <map>

#include "base/format/csv.h"

namespace uptier {
namespace {

enum { kHintZone, kOriginIp, kVendor, kRegion };
constexpr CsvColumn kHintColumns[] = {
    {.name = "zone"}, {.name = "origin_ip", .alias = "ip"}, {.name = "vendor"}, {.name = "region"}};

struct ZoneRows {
  Zone spelling;
  std::map<OriginId, std::string> regions;
  std::map<OriginId, size_t> lines;
};

}  // namespace

absl::StatusOr<Hints> ReadHints(TextStream stream, const Catalogue& catalogue) {
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kHintColumns));
  std::map<Zone, ZoneRows> zones;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Zone zone, Zone::Parse(csv[kHintZone]));
    ASSIGN_OR_RETURN(const OriginId key, OriginId::Parse(csv[kOriginIp], ""));
    ASSIGN_OR_RETURN(const RegionId region, catalogue.Require(csv[kVendor], csv[kRegion]));
    ZoneRows& rows = zones[zone];
    rows.spelling.MergeSpelling(zone);
    const size_t first_line = rows.lines.try_emplace(key, csv.line()).first->second;
    const std::string& known = rows.regions.try_emplace(key, catalogue[region].name).first->second;
    if (known != catalogue[region].name) {
      return BadInput("zone ", zone.name(), " puts ", key.name(), " in ", catalogue[region].name,
                      ", but in ", known, " on line ", first_line);
    }
    return absl::OkStatus();
  }));
  Hints hints;
  for (const auto& [zone, rows] : zones) {
    for (const auto& [key, region] : rows.regions)
      hints.Set({key.address, rows.spelling, key.hostname}, region);
  }
  return hints;
}

}  // namespace uptier
