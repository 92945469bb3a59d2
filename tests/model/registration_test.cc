#include "model/registration.h"

#include <utility>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

absl::StatusOr<Registration> NormalizedRegistration(Registration registration) {
  registration.hostname = "WWW.Shop.example";
  return Normalize(std::move(registration), Catalogue::BuiltIn());
}

TEST(Member, ParsesANameWithOrWithoutAPort) {
  EXPECT_EQ(Member::Parse("back.example:81").value(), (Member{"back.example", 81}));
  EXPECT_EQ(Member::Parse("[2001:db8::1]:81").value(), (Member{"2001:db8::1", 81}));
  EXPECT_EQ(Member::Parse("2001:db8::1").value(), Member{"2001:db8::1"});
  EXPECT_ERROR(Member::Parse("https://back.example"), "no scheme");
  EXPECT_ERROR(Member::Parse("back.example:0"), "port");
}

TEST(Registration, NormalizeFillsInTheDefaultsAndSorts) {
  const Registration normal = NormalizedRegistration({.members = {{"Back.example"}, {"192.0.2.1"}},
                                                      .bypass = {"/b", "/a", "/b"}})
                                  .value();
  EXPECT_EQ(normal, (Registration{.hostname = "www.shop.example",
                                  .members = {{"192.0.2.1", 443}, {"back.example", 443}},
                                  .scheme = "https",
                                  .host_header = "www.shop.example",
                                  .sni = "www.shop.example",
                                  .bypass = {"/a", "/b"}}));
  EXPECT_THAT(normal.DnsNames(), ElementsAre("back.example"));
}

TEST(Registration, Port80MeansPlainHttp) {
  const Registration normal = NormalizedRegistration({.members = {{"192.0.2.1", 80}}}).value();
  EXPECT_EQ(normal.scheme, "http");
  EXPECT_EQ(normal.sni, "");
}

TEST(Registration, NormalizeSaysWhatIsWrong) {
  const Member main = {"192.0.2.1"};
  const Member standby = {"192.0.2.2", 0, 1, kStandbyGroup};
  const std::pair<Registration, const char*> cases[] = {
      {{}, "from 1 to 32"},
      {{.members = {main, main}}, "twice"},
      {{.members = {standby}}, "needs a main"},
      {{.members = {{"www.shop.example"}}}, "own origin"},
      {{.members = {{"192.0.2.1", 0, 1001}}}, "weight"},
      {{.members = {{"192.0.2.1", 80}, {"192.0.2.2", 443}}}, "one scheme"},
      {{.members = {{"192.0.2.2"}, standby}}, "own standby"},
      {{.members = {{"a.s3.amazonaws.com"}, {"b.s3.amazonaws.com"}}}, "host_header"},
      {{.members = {main}, .scheme = "ftp"}, "scheme"},
      {{.members = {main}, .scheme = "http", .sni = "a.example"}, "sni"},
      {{.members = {main}, .host_header = "a;b"}, "host_header"},
      {{.members = {main}, .bucket_region = "aws:atlantis-1"}, "bucket_region"},
      {{.members = {main}, .probe_path = "health"}, "probe_path"},
      {{.members = {main}, .bypass = {"/api/*"}}, "prefix"},
      {{.members = {main}, .bypass = {"/$$$$$"}}, "dollar"},
      {{.members = {main}, .auto_failback = true}, "need a standby"},
  };
  for (const auto& [registration, words] : cases)
    EXPECT_ERROR(NormalizedRegistration(registration), words);
}

TEST(Registration, ACopyMustBeInAContourThatHasAPop) {
  const Registration copied = {.members = {{"192.0.2.1", 0, 1, {"isle"}}}};
  ASSERT_OK(CheckContours(copied, Inventory({Pop{.name = "AKL", .contour = "isle"}})));
  EXPECT_TRUE(absl::IsInvalidArgument(CheckContours(copied, Inventory({Pop{"FRA"}}))));
}

TEST(Registration, WarnsOfABucketThatCannotBePlaced) {
  const auto warnings = [](const char* name, const char* declared = "") {
    return RegistrationWarnings({.members = {{name}}, .bucket_region = declared},
                                Catalogue::BuiltIn());
  };
  EXPECT_THAT(warnings("b.s3.amazonaws.com"), ElementsAre(HasSubstr("bucket_region")));
  EXPECT_THAT(warnings("b.s3.xx-new-9.amazonaws.com"), ElementsAre(HasSubstr("aws:xx-new-9")));
  EXPECT_THAT(warnings("b.s3.amazonaws.com", "aws:us-east-1"), IsEmpty());
}

TEST(Registration, ABucketWorksOrIsRefusedWithTheRemedy) {
  const auto bucket = [](Member member) {
    return NormalizedRegistration({.members = {member}}).value();
  };
  for (const char* website :
       {"b.s3-website-us-east-1.amazonaws.com", "a.b.s3-website.eu-west-2.amazonaws.com"}) {
    EXPECT_EQ(bucket({website}).scheme, "http");
    ASSERT_OK(CheckBuckets(bucket({website})));
    EXPECT_ERROR(CheckBuckets(bucket({website, 443})), "has no HTTPS");
  }
  ASSERT_OK(CheckBuckets(bucket({"b.s3.eu-west-1.amazonaws.com"})));
  EXPECT_ERROR(CheckBuckets(bucket({"a.b.s3.eu-west-1.amazonaws.com"})),
               "register s3.eu-west-1.amazonaws.com with the path_prefix /a.b");
  EXPECT_ERROR(CheckBuckets(bucket({"a.b.storage.googleapis.com"})), "path_prefix /a.b");
  for (const auto& [endpoint, form] :
       {std::pair("objectstorage.eu-frankfurt-1.oraclecloud.com", "/n/NAMESPACE/b/BUCKET/o"),
        {"storage.me-central2.rep.googleapis.com", "/BUCKET"}}) {
    Registration registration = bucket({endpoint});
    EXPECT_THAT(RegistrationWarnings(registration, Catalogue::BuiltIn()),
                ElementsAre(HasSubstr(form)));
    registration.path_prefix = form;
    EXPECT_THAT(RegistrationWarnings(registration, Catalogue::BuiltIn()), IsEmpty());
  }
}

TEST(Registration, ChecksItsLimitsAndItsPathPrefix) {
  const auto with = [](Registration registration) {
    registration.members = {{"192.0.2.1"}};
    return NormalizedRegistration(std::move(registration));
  };
  EXPECT_EQ(with({.path_prefix = "/a/$web/"})->path_prefix, "/a/$web");
  EXPECT_EQ(with({.path_prefix = "/"})->path_prefix, "");
  for (const char* prefix : {"a", "/a//b", "/a/..", "/%2e%2E", "/a?b", "/a b", "/a\""})
    EXPECT_ERROR(with({.path_prefix = prefix}), "path_prefix");
  EXPECT_ERROR(with({.timeout_seconds = 3601}), "timeout");
  EXPECT_ERROR(with({.max_upload_bytes = Registration::kMaxUploadBytes + 1}), "max_upload");
  for (const char* timeout : {"90", "500ms", "2h"})
    EXPECT_ERROR(Registration().ParseTimeout(timeout), "timeout");
}

}  // namespace
}  // namespace uptier
