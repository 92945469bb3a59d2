#include "model/bucket.h"

#include <map>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(RecogniseBucket, ReadsTheRegionFromTheRight) {
  const std::map<string_view, string_view> kRegions = {
      {"b.s3.eu-west-1.amazonaws.com", "aws:eu-west-1"},
      {"s3.eu-west-1.amazonaws.com", "aws:eu-west-1"},
      {"b.s3-eu-west-1.amazonaws.com", "aws:eu-west-1"},
      {"b.s3-website-eu-west-1.amazonaws.com", "aws:eu-west-1"},
      {"b.s3-website.eu-central-1.amazonaws.com", "aws:eu-central-1"},
      {"b.s3-fips.dualstack.us-east-2.amazonaws.com", "aws:us-east-2"},
      {"b.s3.cn-north-1.amazonaws.com.cn", "aws:cn-north-1"},
      {"b.s3-external-1.amazonaws.com", "aws:us-east-1"},
      {"s3.us-west-1.b.s3.sa-east-1.amazonaws.com", "aws:sa-east-1"},
      {"b.s3.us-west-1.s3.amazonaws.com", ""},
      {"b.s3-accelerate.amazonaws.com", ""},
      {"b.s3-accelerate.dualstack.amazonaws.com", ""},
      {"objectstorage.eu-frankfurt-1.oraclecloud.com", "oci:eu-frankfurt-1"},
      {"ns.compat.objectstorage.us-phoenix-1.oci.customer-oci.com", "oci:us-phoenix-1"},
      {"b.storage.me-central2.rep.googleapis.com", "gcp:me-central2"},
      {"europe-west3-storage.googleapis.com", "gcp:europe-west3"},
      {"b.storage.googleapis.com", ""},
      {"storage.eu.rep.googleapis.com", ""},
      {"a.blob.core.windows.net", ""},
      {"a.r2.cloudflarestorage.com", ""},
  };
  for (const auto& [name, region] : kRegions)
    EXPECT_EQ(RecogniseBucket(name).value_or(BucketEndpoint{"none"}).region, region) << name;
  for (const char* name : {"x.eu-west-1.elb.amazonaws.com", "s3.eu-west-1.amazonaws.com.example",
                           "www.googleapis.com"}) {
    EXPECT_FALSE(RecogniseBucket(name)) << name;
  }
}

}  // namespace
}  // namespace uptier
