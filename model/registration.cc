#include "model/registration.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/endpoint.h"
#include "base/ip.h"
#include "base/runs.h"
#include "base/text.h"
#include "base/web_names.h"
#include "model/bucket.h"

namespace uptier {
namespace {

constexpr uint32_t kHttpPort = 80;
constexpr uint32_t kHttpsPort = 443;

absl::Status NormalizeMember(Member& member, bool https) {
  if (LooksLikeHostname(member.name)) {
    ASSIGN_OR_RETURN(member.name, ParseHostname(member.name));
  } else if (const absl::StatusOr<IpAddress> address = ParseOriginAddress(member.name);
             address.ok()) {
    member.name = address->ToString();
  } else {
    return BadInput("origin ", Quote(member.name),
                    " is neither a usable IP address nor a DNS name");
  }
  member.group.contour = FoldCase(member.group.contour);
  if (member.group.standby && !member.group.contour.empty())
    return BadInput(member.name, " cannot be both a standby and a contour's copy");
  if (member.port == 0) member.port = https ? kHttpsPort : kHttpPort;
  if (member.port > UINT16_MAX) return BadInput("port ", member.port, " is not from 1 to 65535");
  if (member.weight < 1 || member.weight > Registration::kMaxWeight) {
    return BadInput("weight ", member.weight, " is not from 1 to ", Registration::kMaxWeight);
  }
  return absl::OkStatus();
}

absl::Status NormalizeMembers(Registration& origin) {
  std::vector<Member>& members = origin.members;
  if (members.empty() || members.size() > Registration::kMaxMembers) {
    return BadInput("an origin needs from 1 to ", Registration::kMaxMembers,
                    " addresses or DNS names");
  }
  absl::AsciiStrToLower(&origin.scheme);
  if (origin.scheme.empty()) {
    const auto any_on = [&](uint32_t port) {
      return std::ranges::count(members, port, &Member::port) > 0;
    };
    if (any_on(kHttpPort) && any_on(kHttpsPort))
      return BadInput("all members share one scheme, and these have ports 80 and 443");
    origin.scheme = any_on(kHttpPort) ? "http" : "https";
  }
  if (!origin.https() && origin.scheme != "http") {
    return BadInput("scheme ", Quote(origin.scheme), " is not http or https");
  }
  for (Member& member : members) {
    RETURN_IF_ERROR(NormalizeMember(member, origin.https()));
    if (member.name == origin.hostname) {
      return BadInput(origin.hostname,
                      " cannot be its own origin, since that name leads to the CDN");
    }
  }
  const auto endpoint = [](const Member& member) {
    return std::tie(member.group, member.name, member.port);
  };
  std::ranges::sort(members, {}, endpoint);
  if (!members.front().group.is_main())
    return BadInput("an origin needs a main address or DNS name, beside any standby or copy");
  if (const auto twice = std::ranges::adjacent_find(members, {}, endpoint);
      twice != members.end()) {
    return BadInput(twice->name, " port ", twice->port, " is listed twice: give it a weight");
  }
  return absl::OkStatus();
}

absl::Status NormalizeNames(Registration& origin) {
  // An object store finds the bucket by the name that it is asked for.
  if (const std::string& first = origin.members.front().name; origin.host_header.empty()) {
    const bool bucket =
        RecogniseBucket(first) || (!origin.bucket_region.empty() && LooksLikeHostname(first));
    if (bucket &&
        std::ranges::count(origin.members, first, &Member::name) != std::ssize(origin.members)) {
      return BadInput("a pool of buckets needs a host_header, since all members get the same one");
    }
    origin.host_header = bucket ? first : origin.hostname;
  }
  ASSIGN_OR_RETURN(origin.host_header, Annotate(ParseHostname(origin.host_header), "host_header"));
  if (!origin.https()) {
    return origin.sni.empty() ? absl::OkStatus() : BadInput("sni needs the scheme https");
  }
  ASSIGN_OR_RETURN(
      origin.sni,
      Annotate(ParseHostname(origin.sni.empty() ? origin.host_header : origin.sni), "sni"));
  return absl::OkStatus();
}

absl::Status NormalizeFailover(Registration& origin) {
  if (!origin.has_standby() && (origin.auto_failback || !origin.webhook.empty()))
    return BadInput("webhook and auto_failback need a standby");
  for (Member member : origin.members) {
    const bool standby = std::exchange(member.group, {}).standby;
    const auto same = [&](const Member& other) {
      return other.group.is_main() && other.name == member.name && other.port == member.port;
    };
    if (standby && std::ranges::any_of(origin.members, same))
      return BadInput(member.name, " cannot be its own standby");
  }
  if (FoldCase(origin.webhook) == kNoWebhook) origin.webhook = std::string(kNoWebhook);
  return absl::OkStatus();
}

absl::Status NormalizePaths(Registration& origin) {
  if (!origin.probe_path.empty())
    RETURN_IF_ERROR(Annotate(CheckUrlPath(origin.probe_path), "probe_path"));
  SortAndDeduplicate(origin.bypass);
  if (origin.bypass.size() > Registration::kMaxBypassPaths) {
    return BadInput("an origin has at most ", Count(Registration::kMaxBypassPaths, "bypass path"));
  }
  for (const std::string& path : origin.bypass)
    RETURN_IF_ERROR(Annotate(CheckBypassPath(path), "bypass"));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Member> Member::Parse(string_view text) {
  if (absl::StrContains(text, '/')) {
    return BadInput("origin ", Quote(text),
                    " must be an address or a DNS name, with no scheme or path");
  }
  if (!absl::StrContains(text, ':') || IpAddress::Parse(text).ok())
    return Member{std::string(text)};
  ASSIGN_OR_RETURN(const Endpoint endpoint, Endpoint::Parse(text));
  if (endpoint.port == 0) return BadInput("port 0 is not from 1 to 65535");
  return Member{endpoint.host, endpoint.port};
}

std::set<std::string> Registration::DnsNames() const {
  std::set<std::string> names;
  for (const Member& member : members) {
    if (LooksLikeHostname(member.name)) names.insert(member.name);
  }
  return names;
}

std::string Registration::BucketRegion() const {
  if (!bucket_region.empty()) return bucket_region;
  std::set<std::string> regions;
  for (const Member& member : members) {
    if (member.group.is_main())
      regions.insert(RecogniseBucket(member.name).value_or(BucketEndpoint()).region);
  }
  return regions.size() == 1 ? *regions.begin() : "";
}

absl::StatusOr<Registration> Normalize(Registration registration, const Catalogue& catalogue) {
  ASSIGN_OR_RETURN(registration.hostname, ParseHostname(registration.hostname));
  RETURN_IF_ERROR(NormalizeMembers(registration));
  RETURN_IF_ERROR(NormalizeNames(registration));
  RETURN_IF_ERROR(NormalizePaths(registration));
  RETURN_IF_ERROR(NormalizeFailover(registration));
  if (!registration.bucket_region.empty()) {
    ASSIGN_OR_RETURN(const RegionId region,
                     Annotate(catalogue.Require(registration.bucket_region), "bucket_region"));
    registration.bucket_region = catalogue[region].name;
  }
  return registration;
}

absl::Status CheckContours(const Registration& registration, const Inventory& pops) {
  for (const Member& member : registration.members) {
    if (member.group.contour.empty()) continue;
    if (const absl::Status known = pops.RequireContour(member.group.contour).status(); !known.ok())
      return BadInput(known.message());
  }
  return absl::OkStatus();
}

absl::Status CheckBypassPath(string_view path) {
  constexpr size_t kMaxBytes = 128;
  constexpr int kMaxDollars = 4;  // nginx spells each one as a variable.
  if (path.size() > kMaxBytes || std::ranges::count(path, '$') > kMaxDollars) {
    return BadInput(Quote(path), " has more than ", kMaxBytes, " bytes or ", kMaxDollars,
                    " dollar signs");
  }
  if (absl::EndsWith(path, "*")) {
    return BadInput(Quote(path), " is matched as a prefix, with no patterns: leave out the *");
  }
  return CheckUrlPath(path);
}

std::vector<std::string> RegistrationWarnings(const Registration& registration,
                                              const Catalogue& catalogue) {
  const std::string region = registration.BucketRegion();
  if (region.empty() && RecogniseBucket(registration.members.front().name)) {
    return {"This bucket's endpoint does not say where it is. Declare its bucket_region."};
  }
  if (!region.empty() && catalogue.Find(region) == kNoRegion) {
    return {absl::StrCat("The bucket is in ", region,
                         ", which is not a known region, so its addresses decide.")};
  }
  return {};
}

}  // namespace uptier
