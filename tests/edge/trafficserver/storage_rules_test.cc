#include "edge/trafficserver/storage_rules.h"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

namespace uptier::trafficserver {
namespace {

std::vector<uptier_field> With(std::initializer_list<std::pair<string_view, string_view>> lines) {
  std::vector<uptier_field> fields;
  for (const auto& [name, value] : lines) fields.push_back({table::Text(name), table::Text(value)});
  return fields;
}

TEST(StorageRules, SitesStoreOnlyWhatHasALifetimeAndNoCookie) {
  EXPECT_TRUE(SitesMayStore(With({{"cache-control", "public"}, {"Cache-Control", "S-MaxAge=5"}})));
  EXPECT_TRUE(SitesMayStore(With({{"Expires", "Fri, 01 Jan 2038 00:00:00 GMT"}})));
  EXPECT_TRUE(SitesMayStore(With({{"X-Accel-Expires", "60"}})));
  EXPECT_FALSE(SitesMayStore(With({{"Cache-Control", "public, max-age=soon"}})));
  EXPECT_FALSE(SitesMayStore(With({{"Cache-Control", "max-age=60"}, {"Set-Cookie", "a=b"}})));
  EXPECT_FALSE(SitesMayStore(With({{"Cache-Control", "max-age=60"}, {"X-Accel-Expires", "0"}})));
  EXPECT_FALSE(SitesMayStore(With({{"X-Accel-Expires", "soon"}})));
}

TEST(StorageRules, AccelExpiresCountsTheTimeInOtherTiers) {
  const auto relative = With({{"X-Accel-Expires", "60"}, {"Age", "50"}});
  EXPECT_EQ(IsFreshByAccelExpires(relative, 1000, 1010), true);
  EXPECT_EQ(IsFreshByAccelExpires(relative, 1000, 1011), false);
  const auto absolute = With({{"X-Accel-Expires", "@1020"}, {"Age", "50"}});
  EXPECT_EQ(IsFreshByAccelExpires(absolute, 1000, 1020), true);
  EXPECT_EQ(IsFreshByAccelExpires(absolute, 1000, 1021), false);
  EXPECT_EQ(IsFreshByAccelExpires(With({{"X-Accel-Expires", "18446744073709551615"}}), 1, 2), true);
  EXPECT_EQ(IsFreshByAccelExpires({}, 1000, 1000), std::nullopt);
}

TEST(StorageRules, StaleIfErrorBeginsWhereTheLifetimeEnds) {
  EXPECT_EQ(MostAgeOnError(With({{"Cache-Control", "max-age=10, stale-if-error=\"60\""}})), 70);
  EXPECT_EQ(MostAgeOnError(With({{"Cache-Control", "max-age=10"}})), -1);
}

TEST(StorageRules, OnlyAnEarlyRangeWaitsForTheWholeObject) {
  EXPECT_TRUE(IsEarlyRange("bytes=0-"));
  EXPECT_TRUE(IsEarlyRange("bytes=8388607-9000000"));
  for (const string_view range : {"bytes=8388608-", "bytes=-500", "lines=1-2", ""})
    EXPECT_FALSE(IsEarlyRange(range)) << range;
}

TEST(UncacheableUrls, AUrlIsForgottenOnlyByItsOwnCacheableReply) {
  const auto urls = std::make_unique<UncacheableUrls>();
  const uint64_t url = 7;
  const uint64_t neighbour = url + (uint64_t{1} << 40);
  urls->Note(url, false);
  urls->Note(neighbour, true);
  EXPECT_TRUE(urls->Has(url));
  EXPECT_FALSE(urls->Has(neighbour));
  urls->Note(url, true);
  EXPECT_FALSE(urls->Has(url));
}

TEST(MarkedUrls, AUrlStaysUntilItsLastMarkEnds) {
  const auto urls = std::make_unique<MarkedUrls>();
  {
    const MarkedUrls::Mark first(*urls, 7);
    { const MarkedUrls::Mark second(*urls, 7); }
    EXPECT_TRUE(urls->MayHave(7));
    EXPECT_FALSE(urls->MayHave(8));
  }
  EXPECT_FALSE(urls->MayHave(7));
}

}  // namespace
}  // namespace uptier::trafficserver
