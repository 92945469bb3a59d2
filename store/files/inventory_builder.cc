#include "store/files/inventory_builder.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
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
constexpr string_view kNameSubstitutes[] = {"code", "iata", "name"};
constexpr string_view kLongitudeSubstitutes[] = {"lng", "long"};
constexpr CsvColumn kPopColumns[] = {
    {.name = "pop", .alias = "colo", .substitutes = kNameSubstitutes},
    {.name = "latitude", .alias = "lat"},
    {.name = "longitude", .alias = "lon", .substitutes = kLongitudeSubstitutes},
    {.name = "tier", .optional = true},
    {.name = "facility", .optional = true},
    {.name = "contour", .optional = true},
    {.name = "asn", .optional = true},
    {.name = "city", .optional = true},
    {.name = "country", .optional = true},
    {.name = "ipv6", .optional = true},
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

absl::StatusOr<int> ReadTier(const NamedFields& row) {
  if (IsMissingValue(row[kTier])) return 1;
  const absl::StatusOr<double> tier = row.Number(kTier, {1, 3});
  if (!tier.ok() || *tier != std::floor(*tier)) {
    return BadInput("tier ", Quote(row[kTier]), " is not 1, 2 or 3");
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

absl::StatusOr<Pop> ReadPop(const NamedFields& row) {
  RETURN_IF_ERROR(CheckName(row[kPop]));
  Pop pop = {.name = std::string(row[kPop]),
             .facility = std::string(row.Optional(kFacility)),
             .contour = std::string(row.Optional(kPopContour)),
             .city = std::string(row[kCity]),
             .country = std::string(row[kCountry])};
  ASSIGN_OR_RETURN(pop.location, row.Coordinates(kLatitude, kLongitude));
  ASSIGN_OR_RETURN(pop.tier, ReadTier(row));
  if (pop.contour.size() > kMaxNameBytes || HasControlCharacter(pop.contour)) {
    return BadInput("contour ", Quote(pop.contour), " must be one line of at most ", kMaxNameBytes,
                    " bytes");
  }
  ASSIGN_OR_RETURN(pop.asn, ParseAsn(row[kAsn]));
  if (!IsMissingValue(row[kCapacity])) {
    ASSIGN_OR_RETURN(pop.capacity, row.Number(kCapacity, {0, kMaxWeight}));
  }
  if (!IsMissingValue(row[kIpv6])) {
    ASSIGN_OR_RETURN(pop.ipv6, Annotate(ParseYesNo(row[kIpv6]), "ipv6"));
  }
  return pop;
}

}  // namespace

std::span<const CsvColumn> InventoryBuilder::Columns() { return kPopColumns; }

absl::Status InventoryBuilder::Add(const NamedFields& row, size_t line) {
  if (pops_.size() == Inventory::kMaxPops) {
    return BadInput("there are more than the limit of ", Count(Inventory::kMaxPops, "PoP"));
  }
  ASSIGN_OR_RETURN(Pop pop, ReadPop(row));
  const auto [first, is_new] = first_lines_.try_emplace(FoldCase(pop.name), line);
  if (!is_new) {
    return BadInput("PoP ", Quote(pop.name), " is repeated: it is already on line ", first->second);
  }
  pops_.push_back(std::move(pop));
  return absl::OkStatus();
}

absl::StatusOr<Inventory> InventoryBuilder::Finish() && {
  if (pops_.empty()) return BadInput("the file lists no PoPs");
  return Inventory(std::move(pops_));
}

}  // namespace uptier
