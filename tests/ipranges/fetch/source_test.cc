#include "ipranges/fetch/source.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(FeedSource, OnlyACloudHasAUrlOfItsOwn) {
  const FeedSource oracle = FeedSource::Make("Oracle", {}).value();
  EXPECT_EQ(oracle.FileName(), "oci.json");
  EXPECT_EQ(oracle.urls.size(), 1);
  EXPECT_ERROR(FeedSource::Make("host", {}), "needs a URL");
  EXPECT_EQ(FeedSource::Make("host", {"https://host.example/"}).value().FileName(), "host.csv");
}

TEST(FeedSource, RefusesAPathForAVendorAndAUrlThatIsNotHttp) {
  EXPECT_ERROR(FeedSource::Make("a/b", {"https://host.example/"}), "vendor's name");
  EXPECT_ERROR(FeedSource::Make("host", {"ftp://host.example/"}), "http");
}

TEST(FindAzureLink, PrefersTheNewestFileAndALinkToABareName) {
  EXPECT_EQ(FindAzureLink("ServiceTags_Public_20260112.json '/z/ServiceTags_Public_20260105.json' "
                          R"("\u002Fa\/ServiceTags_Public_20260112.json")"),
            "/a/ServiceTags_Public_20260112.json");
  EXPECT_EQ(FindAzureLink("<a href='/other.json'>"), "");
}

}  // namespace
}  // namespace uptier
