#include "ipranges/feeds/catalogue_file.h"

#include "base/format/csv.h"
#include "base/text.h"
#include "ipranges/feeds/feed.h"

namespace uptier {
namespace {

enum { kVendor, kRegion, kLatitude, kLongitude, kCity, kCountry };
constexpr CsvColumn kColumns[] = {
    {.name = "vendor"},
    {.name = "region"},
    {.name = "latitude", .alias = "lat"},
    {.name = "longitude", .alias = "lon"},
    {.name = "city", .optional = true},
    {.name = "country", .optional = true},
};

}  // namespace

absl::StatusOr<std::vector<Region>> ReadRegions(TextStream stream) {
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
  std::vector<Region> regions;
  absl::flat_hash_map<std::string, size_t> first_lines;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    RETURN_IF_ERROR(CheckVendorName(csv[kVendor]));
    RETURN_IF_ERROR(CheckRegionName(csv[kRegion]));
    Region region = {.name = RegionName(csv[kVendor], csv[kRegion]),
                     .city = std::string(csv[kCity]),
                     .country = std::string(csv[kCountry])};
    ASSIGN_OR_RETURN(region.location, csv.Coordinates(kLatitude, kLongitude));
    if (const auto [first, is_new] = first_lines.try_emplace(region.name, csv.line()); !is_new) {
      return BadInput("region ", Quote(region.name), " is repeated: it is already on line ",
                      first->second);
    }
    regions.push_back(std::move(region));
    return absl::OkStatus();
  }));
  return regions;
}

}  // namespace uptier
