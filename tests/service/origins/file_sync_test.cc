#include "service/origins/file_sync.h"

#include "tests/service/origins/origins_fixture.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class FileSync : public OriginsTest {
 protected:
  void WriteHints(string_view rows) {
    service.config.files.hints =
        service.Write("hints.csv", absl::StrCat("zone,origin_ip,vendor,region\n", rows));
  }

  absl::Status ReloadOrigins(string_view rows) {
    service.config.files.origins = service.Write(
        "origins.csv", absl::StrCat("zone,hostname,origin,weight,bucket_region\n", rows));
    return service.Reload();
  }
};

TEST_F(FileSync, TheHintsFileAndTheApiDoNotUndoEachOther) {
  const std::string hints = "/client/v4/zones/a/origin/cloud_regions";
  WriteHints(
      "a,::1,aws,us-east-1\na,::2,aws,us-east-1\na,::3,aws,us-east-1\n"
      "a,::4,aws,us-east-1\na,::5,aws,us-east-1\n");
  service.Start();
  service.Ok("DELETE " + hints + "/::1");
  service.Ok("PUT " + hints + "/batch", R"([
      {"origin_ip": "::2", "vendor": "aws", "region": "eu-west-1"},
      {"origin_ip": "::3", "vendor": "aws", "region": "eu-west-1"}])");
  WriteHints("a,::1,aws,us-east-1\na,::2,aws,us-east-1\na,::5,aws,us-west-1\n");
  service.Start();
  const JsonReply listed = service.Get(hints);
  EXPECT_THAT(listed.Each("/result", "/origin_ip"), ElementsAre("::2", "::3", "::5"));
  EXPECT_THAT(listed.Each("/result", "/region"),
              ElementsAre("eu-west-1", "eu-west-1", "us-west-1"));
}

TEST_F(FileSync, TheOriginsFileAndTheApiDoNotUndoEachOther) {
  ASSERT_OK(ReloadOrigins(
      "shop,same.example,192.0.2.7\nshop,gone.example,192.0.2.7\nshop,taken.example,192.0.2.7\n"));
  Register("192.0.2.8", "same.example");
  Register("192.0.2.8", "taken.example");
  service.dns["back.example"] = {Ip("192.0.2.9")};
  ASSERT_OK(ReloadOrigins("shop,same.example,192.0.2.7\nshop,new.example,back.example\n"));
  EXPECT_THAT(Addresses("same.example"), ElementsAre("192.0.2.8"));
  EXPECT_THAT(Addresses("taken.example"), ElementsAre("192.0.2.8"));
  EXPECT_THAT(Addresses("new.example"), ElementsAre("192.0.2.9"));
  EXPECT_THAT(Addresses("gone.example"), IsEmpty());
}

TEST_F(FileSync, AnUnchangedFilePublishesNothing) {
  WriteHints("a,::1,aws,us-east-1\n");
  ASSERT_OK(ReloadOrigins("shop,a.example,192.0.2.7\n"));
  const uint64_t version = Version();
  ASSERT_OK(service.Reload());
  EXPECT_EQ(Version(), version);
}

TEST_F(FileSync, ABadOriginsFileChangesNothing) {
  ASSERT_OK(ReloadOrigins("shop,a.example,192.0.2.7\n"));
  for (const auto& [rows, words] : {
           std::pair("a,x.example,192.0.2.1\nb,X.example,192.0.2.2",
                     ":3: x.example belongs to zone a on line 2"),
           {"a,x.example,192.0.2.1\na,x.example,192.0.2.1", "listed twice"},
           {"a,*.com,192.0.2.1", "two labels"},
           {"a,*.x.example,192.0.2.1\nb,b.x.example,192.0.2.1", ":3: b.x.example is under"},
           {"a,x.example;return 200,192.0.2.1", "not a hostname"},
           {"a,x.example,https://back.example/", "no scheme or path"},
           {"a,x.example,192.0.2.300", "neither a usable IP address"},
           {"a,x.example,x.example", "its own origin"},
           {"a,x.example,192.0.2.1,0", ":2: weight"},
           {"a,x.example,192.0.2.1,1,azure:westeurop", "did you mean"},
           {"a,x.example,10.0.0.1", "origins.csv:2: x.example: 10.0.0.1 is a private"},
       }) {
    EXPECT_ERROR(ReloadOrigins(absl::StrCat(rows, "\n")), words);
  }
  EXPECT_THAT(Addresses("a.example"), ElementsAre("192.0.2.7"));
}

TEST_F(FileSync, ASiteThatReturnsSoonAndUnchangedKeepsItsCache) {
  const auto generation_after = [&](absl::Duration away, string_view row) {
    EXPECT_EQ(ReloadOrigins("shop,b.example,192.0.2.7\n"), absl::OkStatus());
    clock.Advance(away);
    EXPECT_EQ(ReloadOrigins(row), absl::OkStatus());
    return Published("a.example").purges.all;
  };
  const uint64_t first = generation_after(absl::Hours(1), "shop,a.example,192.0.2.7\n");
  EXPECT_EQ(generation_after(absl::Hours(1), "shop,a.example,192.0.2.7\n"), first);
  const uint64_t moved = generation_after(absl::Hours(1), "shop,a.example,192.0.2.8\n");
  EXPECT_GT(moved, first);
  EXPECT_GT(generation_after(absl::Hours(25), "shop,a.example,192.0.2.8\n"), moved);
}

}  // namespace
}  // namespace uptier
