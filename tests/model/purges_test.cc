#include "model/purges.h"

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/purge/purge_key.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Purges, NeverReuseAGenerationAndStayBounded) {
  Purges purges;
  uint64_t newest = 0;
  for (size_t i = 0; i < 2 * Purges::kMaxUrls; ++i) {
    const std::string target = absl::StrCat("/", i);
    purges.PurgeUrl(target, absl::FromUnixSeconds(i % 2 == 0 ? 5000 : 10));
    const uint64_t generation = purges.urls.contains(target) ? purges.urls[target] : purges.all;
    ASSERT_GT(generation, std::exchange(newest, generation));
    ASSERT_LE(purges.urls.size(), Purges::kMaxUrls);
  }
}

TEST(Purges, AMergeKeepsTheNewerGenerationAndDropsUrlsThatAWholePurgeCovers) {
  Purges purges = {1, {{"/old", 2}, {"/both", 9}}};
  purges.Merge({5, {{"/both", 7}, {"/new", 8}}});
  EXPECT_EQ(purges, (Purges{5, {{"/both", 9}, {"/new", 8}}}));
  purges.PurgeAll(absl::UnixEpoch());
  EXPECT_EQ(purges, Purges{10});
}

TEST(Purges, AHundredASecondStayBehindTheClock) {
  Purges purges;
  for (int i = 0; i < 100; ++i) purges.PurgeAll(absl::FromUnixSeconds(5000));
  EXPECT_LT(purges.newest(), absl::ToUnixMicros(absl::FromUnixSeconds(5001)));
}

TEST(PurgeLog, TheHorizonCoversWhatIsDroppedAndACopyKeepsIt) {
  PurgeLog log;
  for (uint64_t serial = 1; serial <= 100; ++serial)
    log.Add({.serial = serial, .version = 1 + serial / 10});
  const PurgeLog copy = log;
  log.DropOldest(40);
  EXPECT_EQ(log.horizon(), 40);
  EXPECT_EQ(log.After(0).front().serial, 41);
  EXPECT_EQ(log.After(98).size(), 2);
  EXPECT_EQ(log.SerialAt(5), 49);
  EXPECT_EQ(log.SerialAt(4), 0);
  EXPECT_EQ(copy.size(), 100);

  PurgeLog later(0, 40);
  later.Inherit(copy);
  EXPECT_TRUE(later.After(0) == log.After(0));
}

TEST(PurgeTarget, APrefixIsComparedOnceDecoded) {
  const PurgeLog::Entry entry =
      PurgeTarget::ParsePrefix("HTTPS://A.example:443//%7Eb/").value().ToEntry();
  EXPECT_EQ(entry.key, PrefixKey("a.example/~b/"));
  EXPECT_EQ(entry.prefix_bytes, 13);
  EXPECT_EQ(PurgeTarget::ParsePrefix("a.example").value().text, "/");
  EXPECT_ERROR(PurgeTarget::ParsePrefix("a.example/%2"), "escape");
  EXPECT_ERROR(PurgeTarget::ParseTag(""), "from 1 to");
}

}  // namespace
}  // namespace uptier
