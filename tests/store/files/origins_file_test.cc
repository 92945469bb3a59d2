#include "store/files/origins_file.h"

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

constexpr char kOriginRows[] =
    "zone,hostname,origin,port,scheme,bypass,standby,webhook\n"
    "shop,www.shop.example,192.0.2.1:81,,http,/a /b,,\n";

absl::StatusOr<std::vector<Registration>> OriginsIn(const std::string& text) {
  return ReadOrigins(File(text), Catalogue());
}

TEST(OriginsFile, JoinsAHostnamesRowsAndReadsWhatItWrites) {
  const std::vector<Registration> origins =
      OriginsIn(absl::StrCat(kOriginRows, "blog,blog.example,192.0.2.3,,,,,\n",
                             "SHOP,WWW.shop.example,192.0.2.2,,,,yes,None\n"))
          .value();
  ASSERT_EQ(origins.size(), 2);
  const Registration& shop = origins[1];
  EXPECT_EQ(shop.members.at(0).endpoint() + " " + shop.members.at(1).endpoint(),
            "192.0.2.1:81 192.0.2.2:80");
  EXPECT_TRUE(shop.has_standby());
  EXPECT_EQ(shop.bypass.size(), 2);
  EXPECT_EQ(shop.webhook, kNoWebhook);

  std::string text = absl::StrJoin(OriginsFileHeader(), ",") + "\n";
  for (const auto& row : OriginsFileRows(shop)) text += absl::StrJoin(row, ",") + "\n";
  EXPECT_TRUE(OriginsIn(text).value().at(0) == shop);
}

TEST(OriginsFile, RefusesRowsThatDisagree) {
  for (const auto& [row, words] :
       {std::pair("blog,www.shop.example,192.0.2.2,,,,,\n", "zone shop"),
        {"shop,www.shop.example,192.0.2.2,,https,,,\n", "f.csv:3: scheme"},
        {"shop,www.shop.example,192.0.2.2,,,/A /b,,\n", "f.csv:3: bypass"},
        {"shop,www.shop.example,192.0.2.2:81,82,,,,\n", "port column"}}) {
    EXPECT_ERROR(OriginsIn(absl::StrCat(kOriginRows, row)), words);
  }
}

TEST(OriginsFile, SaysWhichOriginTheCallerRefused) {
  EXPECT_ERROR(ReadOrigins(File(kOriginRows), Catalogue(),
                           [](const Registration&) { return BadInput("refused"); }),
               "f.csv:2: www.shop.example: refused");
}

TEST(OriginsFile, ReadsAndWritesASitesLimits) {
  const std::string header =
      "zone,hostname,origin,timeout,max_upload,path_prefix,upper_tiers_only\n";
  const Registration shop =
      OriginsIn(header + "shop,a.example,192.0.2.1,2m,1.5 MB,/B/,yes\n").value().at(0);
  EXPECT_EQ(absl::StrCat(shop.timeout_seconds, " ", shop.max_upload_bytes, " ", shop.path_prefix),
            "120 1500000 /B");
  EXPECT_TRUE(shop.upper_tiers_only);
  const std::string written = absl::StrCat(absl::StrJoin(OriginsFileHeader(), ","), "\n",
                                           absl::StrJoin(OriginsFileRows(shop).at(0), ","), "\n");
  EXPECT_TRUE(OriginsIn(written).value().at(0) == shop);
  EXPECT_ERROR(OriginsIn(header + "s,a.example,192.0.2.1,,,,yes\ns,a.example,192.0.2.2,,,,no\n"),
               "f.csv:3: upper_tiers_only");
  EXPECT_ERROR(OriginsIn(header + "shop,a.example,192.0.2.1,,lots,,\n"), "f.csv:2: max_upload");
}

}  // namespace
}  // namespace uptier
