#include "model/registration.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/byte_size.h"
#include "base/endpoint.h"
#include "base/ip.h"
#include "base/runs.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/web_names.h"
#include "model/bucket.h"

namespace uptier {
namespace {

constexpr uint32_t kHttpPort = 80;
constexpr uint32_t kHttpsPort = 443;

BucketEndpoint BucketOf(const Member& member) {
  return RecogniseBucket(ParseHostname(member.name).value_or("")).value_or(BucketEndpoint());
}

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
    const bool lacks_https = std::ranges::any_of(members, [](const Member& member) {
      return member.port == 0 && BucketOf(member).http_only;
    });
    origin.scheme = any_on(kHttpPort) || lacks_https ? "http" : "https";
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

// Parses a name that is sent to the origin. The only wildcard that it may be is the origin's own.
absl::StatusOr<std::string> ParseSentName(string_view text, const Registration& origin) {
  if (ParseSiteName(text).value_or("") == origin.hostname) return origin.hostname;
  return ParseHostname(text);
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
  ASSIGN_OR_RETURN(origin.host_header,
                   Annotate(ParseSentName(origin.host_header, origin), "host_header"));
  if (!origin.https()) {
    return origin.sni.empty() ? absl::OkStatus() : BadInput("sni needs the scheme https");
  }
  ASSIGN_OR_RETURN(
      origin.sni,
      Annotate(ParseSentName(origin.sni.empty() ? origin.host_header : origin.sni, origin), "sni"));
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
  if (absl::EndsWith(origin.path_prefix, "/")) origin.path_prefix.pop_back();
  return Annotate(CheckPathPrefix(origin.path_prefix), "path_prefix");
}

absl::Status CheckLimits(const Registration& origin) {
  if (origin.timeout_seconds > Registration::kMaxTimeoutSeconds)
    return BadInput("timeout: ", origin.timeout_seconds, " seconds is over an hour");
  if (origin.max_upload_bytes > Registration::kMaxUploadBytes)
    return BadInput("max_upload: ", origin.max_upload_bytes, " bytes is over 64 GiB");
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

absl::Status Registration::ParseTimeout(string_view text) {
  if (text.empty()) return absl::OkStatus();
  const absl::Duration timeout = ParseDuration(text).value_or(absl::InfiniteDuration());
  const int64_t seconds = absl::ToInt64Seconds(timeout);
  if (timeout != absl::Seconds(seconds) || seconds > kMaxTimeoutSeconds)
    return BadInput("timeout: ", Quote(text),
                    " is not from 1s to 1h, in whole seconds and with a unit");
  timeout_seconds = seconds;
  return absl::OkStatus();
}

absl::Status Registration::ParseMaxUpload(string_view text) {
  if (text.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(max_upload_bytes, Annotate(ParseByteSize(text), "max_upload"));
  return absl::OkStatus();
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
  ASSIGN_OR_RETURN(registration.hostname, ParseSiteName(registration.hostname));
  RETURN_IF_ERROR(NormalizeMembers(registration));
  RETURN_IF_ERROR(NormalizeNames(registration));
  RETURN_IF_ERROR(NormalizePaths(registration));
  RETURN_IF_ERROR(NormalizeFailover(registration));
  RETURN_IF_ERROR(CheckLimits(registration));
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

absl::Status CheckPathPrefix(string_view prefix) {
  if (prefix.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(CheckBypassPath(prefix));
  for (const string_view segment : absl::StrSplit(prefix.substr(1), '/')) {
    if (absl::StrReplaceAll(segment, {{".", ""}, {"%2e", ""}, {"%2E", ""}}).empty())
      return BadInput(Quote(prefix), " has a segment that is empty, or only dots");
  }
  return absl::OkStatus();
}

absl::Status CheckBuckets(const Registration& registration) {
  if (!registration.https()) return absl::OkStatus();
  for (const Member& member : registration.members) {
    const BucketEndpoint endpoint = BucketOf(member);
    if (endpoint.http_only) {
      return BadInput(member.name,
                      " is an S3 website endpoint, which has no HTTPS: use the scheme http and "
                      "port 80, or the bucket's REST endpoint");
    }
    if (absl::StrContains(endpoint.bucket, '.') && registration.sni == member.name) {
      return BadInput("no certificate covers ", member.name,
                      ", since the bucket's name has dots: register ",
                      member.name.substr(endpoint.bucket.size() + 1),
                      endpoint.region.empty() ? ", or the endpoint of the bucket's region," : "",
                      " with the path_prefix /", endpoint.bucket);
    }
  }
  return absl::OkStatus();
}

std::vector<std::string> RegistrationWarnings(const Registration& registration,
                                              const Catalogue& catalogue) {
  std::vector<std::string> warnings;
  const std::string& first = registration.members.front().name;
  const std::optional<BucketEndpoint> endpoint = RecogniseBucket(first);
  const std::string region = registration.BucketRegion();
  if (region.empty() && endpoint) {
    warnings.emplace_back(
        "This bucket's endpoint does not say where it is. Declare its bucket_region.");
  }
  if (!region.empty() && catalogue.Find(region) == kNoRegion) {
    warnings.push_back(absl::StrCat("The bucket is in ", region,
                                    ", which is not a known region, so its addresses decide."));
  }
  if (endpoint && !endpoint->path_form.empty() && registration.path_prefix.empty() &&
      registration.host_header == first) {
    warnings.push_back(absl::StrCat(
        "This endpoint takes the bucket from the path, so clients can ask for any of its buckets. "
        "Set the path_prefix ",
        endpoint->path_form, "."));
  }
  if (const absl::Status usable = CheckBuckets(registration); !usable.ok())
    warnings.push_back(absl::StrCat("Every fetch fails, as ", usable.message(), "."));
  return warnings;
}

}  // namespace uptier
