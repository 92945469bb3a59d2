#include "store/files/origins_file.h"

#include <map>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/format/csv.h"
#include "base/text.h"
#include "base/web_names.h"

namespace uptier {
namespace {

enum {
  kZone,
  kHostname,
  kOrigin,
  kPort,
  kWeight,
  kScheme,
  kHostHeader,
  kSni,
  kBucketRegion,
  kProbePath,
  kBypass,
  kStandby,
  kContour,
  kWebhook,
  kAutoFailback,
  kTimeout,
  kMaxUpload,
  kPathPrefix,
  kUpperTiersOnly
};
constexpr CsvColumn kOriginColumns[] = {
    {.name = "zone"},
    {.name = "hostname"},
    {.name = "origin", .alias = "address"},
    {.name = "port", .optional = true},
    {.name = "weight", .optional = true},
    {.name = "scheme", .optional = true},
    {.name = "host_header", .optional = true},
    {.name = "sni", .optional = true},
    {.name = "bucket_region", .optional = true},
    {.name = "probe_path", .optional = true},
    {.name = "bypass", .optional = true},
    {.name = "standby", .optional = true},
    {.name = "contour", .optional = true},
    {.name = "webhook", .optional = true},
    {.name = "auto_failback", .optional = true},
    {.name = "timeout", .alias = "timeout_seconds", .optional = true},
    {.name = "max_upload", .alias = "max_upload_bytes", .optional = true},
    {.name = "path_prefix", .optional = true},
    {.name = "upper_tiers_only", .alias = "upper_tier_only", .optional = true},
};

// A registration that is being assembled from a hostname's rows.
struct Draft {
  size_t line = 0;
  Registration registration;
  std::string bypass;
  std::string timeout;
  std::string max_upload;
  std::optional<bool> upper_tiers_only;
};

absl::StatusOr<bool> ReadFlag(const CsvReader& csv, size_t column) {
  if (csv.Optional(column).empty()) return false;
  return Annotate(ParseYesNo(csv[column]), kOriginColumns[column].name);
}

absl::StatusOr<Member> ReadMember(const CsvReader& csv) {
  ASSIGN_OR_RETURN(Member member, Member::Parse(csv[kOrigin]));
  ASSIGN_OR_RETURN(const uint32_t port, csv.WholeNumber(kPort, {1, UINT16_MAX}, member.port));
  if (member.port != 0 && port != member.port)
    return BadInput("the origin has one port, and the port column another");
  member.port = port;
  ASSIGN_OR_RETURN(member.weight, csv.WholeNumber(kWeight, {1, Registration::kMaxWeight}, 1));
  member.group.contour = std::string(csv.Optional(kContour));
  ASSIGN_OR_RETURN(member.group.standby, ReadFlag(csv, kStandby));
  return member;
}

// Adds the current row to `draft`. A column that applies to the whole origin may be filled in on
// any of its rows, but the rows must agree.
absl::Status AddRow(const CsvReader& csv, Draft& draft) {
  Registration& origin = draft.registration;
  ASSIGN_OR_RETURN(const Zone zone, Zone::Parse(csv[kZone]));
  if (!origin.zone.empty() && origin.zone != zone) {
    return BadInput(origin.hostname, " belongs to zone ", origin.zone.name(), " on line ",
                    draft.line);
  }
  origin.zone.MergeSpelling(zone);
  ASSIGN_OR_RETURN(origin.members.emplace_back(), ReadMember(csv));
  ASSIGN_OR_RETURN(const bool auto_failback, ReadFlag(csv, kAutoFailback));
  origin.auto_failback |= auto_failback;
  ASSIGN_OR_RETURN(const bool upper_tiers_only, ReadFlag(csv, kUpperTiersOnly));
  if (!csv.Optional(kUpperTiersOnly).empty() &&
      std::exchange(draft.upper_tiers_only, upper_tiers_only) == !upper_tiers_only)
    return BadInput("upper_tiers_only differs from an earlier row for ", origin.hostname);
  origin.upper_tiers_only |= upper_tiers_only;
  for (const auto& [column, field] : {std::pair(kScheme, &origin.scheme),
                                      {kHostHeader, &origin.host_header},
                                      {kSni, &origin.sni},
                                      {kBucketRegion, &origin.bucket_region},
                                      {kProbePath, &origin.probe_path},
                                      {kBypass, &draft.bypass},
                                      {kWebhook, &origin.webhook},
                                      {kTimeout, &draft.timeout},
                                      {kMaxUpload, &draft.max_upload},
                                      {kPathPrefix, &origin.path_prefix}}) {
    // In other columns "none" means an empty cell. In the webhook column it is a value.
    const string_view value = column == kWebhook && FoldCase(csv[column]) == kNoWebhook
                                  ? kNoWebhook
                                  : csv.Optional(column);
    if (field->empty()) *field = std::string(value);
    const bool is_path =
        column == kProbePath || column == kBypass || column == kWebhook || column == kPathPrefix;
    if (!value.empty() && (is_path ? value != *field : !absl::EqualsIgnoreCase(value, *field))) {
      return BadInput(kOriginColumns[column].name, " is ", Quote(value), ", but ", Quote(*field),
                      " on an earlier row for ", origin.hostname);
    }
  }
  RETURN_IF_ERROR(origin.ParseTimeout(draft.timeout));
  return origin.ParseMaxUpload(draft.max_upload);
}

// Returns an error if one zone's hostname is under another's wildcard. `origins` must be sorted by
// hostname.
absl::Status CheckWildcards(const std::vector<Registration>& origins,
                            const std::map<std::string, Draft>& drafts, string_view source) {
  for (const Registration& origin : origins) {
    for (const std::string& wildcard : WildcardsOver(origin.hostname)) {
      const auto over = std::ranges::lower_bound(origins, wildcard, {}, &Registration::hostname);
      if (over == origins.end() || over->hostname != wildcard || over->zone == origin.zone)
        continue;
      return BadInput(source, ":", drafts.at(origin.hostname).line, ": ", origin.hostname,
                      " is under ", wildcard, ", which belongs to zone ", over->zone.name(),
                      " on line ", drafts.at(wildcard).line);
    }
  }
  return absl::OkStatus();
}

// Returns `number` followed by `unit`, or an empty cell for 0.
std::string CellUnlessZero(uint64_t number, string_view unit) {
  return number == 0 ? "" : absl::StrCat(number, unit);
}

}  // namespace

absl::StatusOr<std::vector<Registration>> ReadOrigins(
    TextStream stream, const Catalogue& catalogue,
    absl::FunctionRef<absl::Status(const Registration&)> check) {
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kOriginColumns));
  std::map<std::string, Draft> drafts;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::string hostname, ParseSiteName(csv[kHostname]));
    return AddRow(
        csv, drafts.try_emplace(hostname, Draft{csv.line(), {.hostname = hostname}}).first->second);
  }));

  std::vector<Registration> origins;
  for (auto& [hostname, draft] : drafts) {
    const std::string where = absl::StrCat(csv.source(), ":", draft.line, ": ", hostname);
    draft.registration.bypass = absl::StrSplit(draft.bypass, ' ', absl::SkipEmpty());
    ASSIGN_OR_RETURN(origins.emplace_back(),
                     Annotate(Normalize(std::move(draft.registration), catalogue), where));
    RETURN_IF_ERROR(Annotate(check(origins.back()), where));
  }
  RETURN_IF_ERROR(CheckWildcards(origins, drafts, csv.source()));
  return origins;
}

std::vector<string_view> OriginsFileHeader() {
  std::vector<string_view> header;
  for (const CsvColumn& column : kOriginColumns) header.push_back(column.name);
  return header;
}

std::vector<std::vector<std::string>> OriginsFileRows(const Registration& registration) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(registration.members.size());
  for (const Member& member : registration.members) {
    rows.push_back({registration.zone.name(), registration.hostname, member.name,
                    absl::StrCat(member.port), absl::StrCat(member.weight), registration.scheme,
                    registration.host_header, registration.sni, registration.bucket_region,
                    registration.probe_path, absl::StrJoin(registration.bypass, " "),
                    member.group.standby ? "yes" : "", member.group.contour, registration.webhook,
                    registration.auto_failback ? "yes" : "",
                    CellUnlessZero(registration.timeout_seconds, "s"),
                    CellUnlessZero(registration.max_upload_bytes, "B"), registration.path_prefix,
                    registration.upper_tiers_only ? "yes" : ""});
  }
  return rows;
}

}  // namespace uptier
