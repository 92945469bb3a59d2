// Names are read from the right, since a bucket's own name may have dots and imitate an endpoint.

#include "model/bucket.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "ipranges/catalogue.h"

namespace uptier {
namespace {

// Removes the last label from `name`, and returns it.
string_view TakeLabel(string_view& name) {
  const size_t dot = name.rfind('.');
  const string_view label = name.substr(dot + 1);
  name = name.substr(0, dot == string_view::npos ? 0 : dot);
  return label;
}

// Returns the endpoint in `region`, or one with no region if the label cannot be a region's name.
// Every vendor's regions have a hyphen and end in a digit.
BucketEndpoint In(string_view vendor, string_view region) {
  if (!absl::StrContains(region, '-') || !absl::ascii_isdigit(region.back())) return {};
  return {RegionName(vendor, region)};
}

// Completes `endpoint` with what was left of its name, which is the bucket if it is not empty.
BucketEndpoint Holding(string_view rest, BucketEndpoint endpoint) {
  endpoint.bucket = std::string(rest);
  if (rest.empty() && !endpoint.http_only) endpoint.path_form = "/BUCKET";
  return endpoint;
}

bool IsS3(string_view label) { return label == "s3" || absl::StartsWith(label, "s3-"); }

// Reads BUCKET.s3[-KIND][.dualstack].REGION, or the older BUCKET.s3[-website]-REGION.
std::optional<BucketEndpoint> ReadS3(string_view rest) {
  absl::ConsumeSuffix(&rest, ".dualstack");  // The global endpoints have no region after it.
  string_view region = TakeLabel(rest);
  string_view service = region;
  if (IsS3(service)) {
    for (const string_view prefix : {"s3", "-website", "-fips", "-"})
      absl::ConsumePrefix(&region, prefix);
  } else {
    absl::ConsumeSuffix(&rest, ".dualstack");
    service = TakeLabel(rest);
    if (!IsS3(service)) return std::nullopt;
  }
  BucketEndpoint endpoint = In("aws", region == "external-1" ? "us-east-1" : region);
  endpoint.http_only = absl::StartsWith(service, "s3-website");
  return Holding(rest, std::move(endpoint));
}

// Reads [NAMESPACE.][compat.]objectstorage.REGION.
std::optional<BucketEndpoint> ReadOracle(string_view rest) {
  const string_view region = TakeLabel(rest);
  const string_view service = TakeLabel(rest);
  if (!absl::EndsWith(service, "objectstorage")) return std::nullopt;
  BucketEndpoint endpoint = In("oci", region);
  const string_view api = TakeLabel(rest);
  if (api == "compat") {
    endpoint.path_form = "/BUCKET";
  } else if (service == "objectstorage" && api != "vhcompat") {
    endpoint.path_form = "/n/NAMESPACE/b/BUCKET/o";
  }
  return endpoint;
}

// Reads [BUCKET.] and then storage.REGION.rep, REGION-storage, or the global storage.
std::optional<BucketEndpoint> ReadGoogle(string_view rest) {
  string_view last = TakeLabel(rest);
  if (last == "storage") return Holding(rest, {});
  if (absl::ConsumeSuffix(&last, "-storage")) return Holding(rest, In("gcp", last));
  const string_view region = TakeLabel(rest);
  if (last != "rep" || TakeLabel(rest) != "storage") return std::nullopt;
  return Holding(rest, In("gcp", region));
}

}  // namespace

std::optional<BucketEndpoint> RecogniseBucket(string_view name) {
  const auto under = [&](string_view domain) { return absl::ConsumeSuffix(&name, domain); };
  if (under(".amazonaws.com") || under(".amazonaws.com.cn")) return ReadS3(name);
  if (under(".oraclecloud.com") || under(".oci.customer-oci.com")) return ReadOracle(name);
  if (under(".googleapis.com")) return ReadGoogle(name);
  if (under(".blob.core.windows.net") || under(".web.core.windows.net") ||
      under(".r2.cloudflarestorage.com") || under(".r2.dev")) {
    return BucketEndpoint();
  }
  return std::nullopt;
}

}  // namespace uptier
