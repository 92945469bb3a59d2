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

}  // namespace
}  // namespace uptier
