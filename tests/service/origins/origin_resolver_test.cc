#include "service/origins/origin_resolver.h"

#include "absl/strings/str_replace.h"
#include "tests/service/origins/origins_fixture.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OriginResolverTest : public OriginsTest {
 protected:
  // Returns a resolver whose answers are those of `service.dns` and last `ttl`.
  OriginResolver WithTtl(absl::Duration ttl) {
    const auto resolve = [this, ttl](const std::set<std::string>& names) {
      DnsAnswers answers;
      for (const std::string& name : names) answers[name] = {service.dns.at(name), ttl};
      lookups += names.size();
      return answers;
    };
    return {static_cast<const api::QueryParts&>(service.parts()).plan_feed, publisher(), clock,
            resolve, /*least_ttl=*/absl::Seconds(30)};
  }

  // Returns how long a name is left alone after a look-up.
  absl::Duration Pause(const std::string& name, absl::Duration ttl) {
    service.dns[name] = {Ip("192.0.2.7")};
    Register(name);
    OriginResolver resolver = WithTtl(ttl);
    const absl::Time began = clock.Now();
    for (lookups = 0; clock.Now() < began + absl::Hours(3); clock.Advance(absl::Seconds(10))) {
      if (!resolver.Refresh().ok() || lookups == 2) break;
    }
    return clock.Now() - began;
  }

  void Answer(std::vector<IpAddress> addresses) {
    service.dns = {{"back.example", addresses}};
    if (addresses.empty()) service.dns.clear();
    service.Pass(absl::Minutes(1));
  }

  void Probe(string_view ip, int nrt_ms, int sin_ms, int fra_ms) {
    service.Ok("POST /v1/probes", absl::Substitute(R"({"samples": [
        {"pop": "NRT", "target": "$0", "rtt_ms": $1}, {"pop": "SIN", "target": "$0", "rtt_ms": $2},
        {"pop": "FRA", "target": "$0", "rtt_ms": $3}]})",
                                                   ip, nrt_ms, sin_ms, fra_ms));
    service.Ok("POST /v1/replan");
  }

  size_t lookups = 0;
};

TEST_F(OriginResolverTest, ANameIsLookedUpAgainAtItsTimeToLiveWithinBounds) {
  EXPECT_EQ(Pause("back.example", absl::Minutes(2)), absl::Minutes(2));
  EXPECT_EQ(Pause("back.example", absl::Seconds(1)), absl::Seconds(30));
  EXPECT_EQ(Pause("back.example", absl::Hours(2)), absl::Hours(1));
  EXPECT_EQ(Pause("assets.s3.ap-southeast-1.amazonaws.com", absl::Seconds(5)), absl::Minutes(30));
}

TEST_F(OriginResolverTest, ANewMemberIsDueAtOnceAndTheSameAnswerPublishesNothing) {
  OriginResolver resolver = WithTtl(absl::Hours(1));
  for (const std::string name : {"one.example", "two.example"}) {
    service.dns[name] = {Ip("192.0.2.7")};
    Register(name);
    const uint64_t version = Version();
    ASSERT_OK(resolver.Refresh());
    EXPECT_EQ(Version(), version);
  }
  EXPECT_EQ(lookups, 2U);
}

TEST_F(OriginResolverTest, ANewAddressInTheSamePlaceKeepsTheUpperTier) {
  Answer({Ip("192.0.2.101")});
  Probe("192.0.2.101", 3, 70, 220);
  Register("back.example");
  EXPECT_EQ(service.Tiers(kShop, "shop"), "probe NRT SIN");

  Answer({Ip("192.0.2.102")});
  EXPECT_THAT(Addresses(), ElementsAre("192.0.2.102"));
  EXPECT_EQ(service.Tiers(kShop, "shop"), "probe NRT SIN");
  const std::string text = service.Get("/v1/explain?ip=www.shop.example")["/text"];
  EXPECT_THAT(absl::StrReplaceAll(text, {{"\n", " "}}),
              testing::ContainsRegex("former +address +192.0.2.101"));
  EXPECT_EQ(service.Get("/v1/moves?ip=www.shop.example")["/moves"], "[]");

  Probe("192.0.2.102", 220, 160, 2);
  EXPECT_EQ(service.Tiers(kShop, "shop"), "probe FRA SIN");
}

TEST_F(OriginResolverTest, TheLastGoodAddressesOutliveBadAnswersAndARestart) {
  Answer({Ip("192.0.2.101")});
  Register("back.example");
  Answer({Ip("192.168.0.1")});
  EXPECT_THAT(Published().resolve_error, HasSubstr("private"));
  Answer({});
  service.Start();
  EXPECT_THAT(Published().resolve_error, HasSubstr("does not resolve"));
  EXPECT_THAT(Addresses(), ElementsAre("192.0.2.101"));
  EXPECT_THAT(service.Get("/metrics").body, HasSubstr("\nuptier_unresolved_origins 1\n"));
  Answer({Ip("192.0.2.102")});
  EXPECT_EQ(Published().resolve_error, "");
}

}  // namespace
}  // namespace uptier
