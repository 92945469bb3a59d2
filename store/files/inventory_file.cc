#include "store/files/inventory_file.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/format/csv.h"
#include "base/ip.h"
#include "base/text.h"

namespace uptier {
namespace {

enum {
  kPop,
  kLatitude,
  kLongitude,
  kTier,
  kFacility,
  kPopContour,
  kAsn,
  kCity,
  kCountry,
  kIpv6,
  kCapacity
};
constexpr CsvColumn kPopColumns[] = {
    {.name = "pop", .alias = "colo"},       {.name = "latitude", .alias = "lat"},
    {.name = "longitude", .alias = "lon"},  {.name = "tier", .optional = true},
    {.name = "facility", .optional = true}, {.name = "contour", .optional = true},
    {.name = "asn", .optional = true},      {.name = "city", .optional = true},
    {.name = "country", .optional = true},  {.name = "ipv6", .optional = true},
    {.name = "capacity", .optional = true},
};

constexpr size_t kMaxNameBytes = 128;

absl::Status CheckName(string_view name) {
  if (name.empty()) return BadInput("the PoP has no name");
  if (name.size() > kMaxNameBytes || HasControlCharacter(name)) {
    return BadInput("PoP name ", Quote(name), " must be one line of at most ", kMaxNameBytes,
                    " bytes");
  }
  if (IpAddress::Parse(name).ok() || absl::EqualsIgnoreCase(name, kOriginHop)) {
    return BadInput("PoP name ", Quote(name), " would be mistaken for an origin: rename it");
  }
  return absl::OkStatus();
}

absl::StatusOr<int> ReadTier(const CsvReader& csv) {
  if (IsMissingValue(csv[kTier])) return 1;
  const absl::StatusOr<double> tier = csv.Number(kTier, {1, 3});
  if (!tier.ok() || *tier != std::floor(*tier)) {
    return BadInput("tier ", Quote(csv[kTier]), " is not 1, 2 or 3");
  }
  return static_cast<int>(*tier);
}

absl::StatusOr<uint32_t> ParseAsn(string_view text) {
  if (IsMissingValue(text)) return 0;
  // A data frame writes a column of integers with gaps as "64500.0".
  const std::string lower = absl::AsciiStrToLower(text);
  const string_view digits = absl::StripSuffix(absl::StripPrefix(lower, "as"), ".0");
  if (uint32_t asn = 0; absl::SimpleAtoi(digits, &asn)) return asn;
  return BadInput("asn ", Quote(text), " is not an AS number, such as 64500 or AS64500");
}

absl::StatusOr<Pop> ReadPop(const CsvReader& csv) {
  RETURN_IF_ERROR(CheckName(csv[kPop]));
  Pop pop = {.name = std::string(csv[kPop]),
             .facility = std::string(csv.Optional(kFacility)),
             .contour = std::string(csv.Optional(kPopContour)),
             .city = std::string(csv[kCity]),
             .country = std::string(csv[kCountry])};
  ASSIGN_OR_RETURN(pop.location, csv.Coordinates(kLatitude, kLongitude));
  ASSIGN_OR_RETURN(pop.tier, ReadTier(csv));
  if (pop.contour.size() > kMaxNameBytes || HasControlCharacter(pop.contour)) {
    return BadInput("contour ", Quote(pop.contour), " must be one line of at most ", kMaxNameBytes,
                    " bytes");
  }
  ASSIGN_OR_RETURN(pop.asn, ParseAsn(csv[kAsn]));
  if (!IsMissingValue(csv[kCapacity])) {
    ASSIGN_OR_RETURN(pop.capacity, csv.Number(kCapacity, {0, kMaxWeight}));
  }
  if (!IsMissingValue(csv[kIpv6])) {
    ASSIGN_OR_RETURN(pop.ipv6, Annotate(ParseYesNo(csv[kIpv6]), "ipv6"));
  }
  return pop;
}

}  // namespace

absl::StatusOr<Inventory> ReadInventory(TextStream stream) {
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kPopColumns));
  std::vector<Pop> pops;
  absl::flat_hash_map<std::string, size_t> first_lines;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    if (pops.size() == Inventory::kMaxPops) {
      return BadInput("there are more than the limit of ", Count(Inventory::kMaxPops, "PoP"));
    }
    ASSIGN_OR_RETURN(Pop pop, ReadPop(csv));
    const auto [first, is_new] = first_lines.try_emplace(FoldCase(pop.name), csv.line());
    if (!is_new) {
      return BadInput("PoP ", Quote(pop.name), " is repeated: it is already on line ",
                      first->second);
    }
    pops.push_back(std::move(pop));
    return absl::OkStatus();
  }));
  if (pops.empty()) return BadInput(csv.source(), ":", csv.line(), ": the file lists no PoPs");
  return Inventory(std::move(pops));
}

}  // namespace uptier
