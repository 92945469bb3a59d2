#include "ipranges/metros.h"

#include <cmath>
#include <set>

#include "absl/strings/str_split.h"
#include "ipranges/catalogue.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(BuiltInMetros, ListEachRegionOnceByItsCanonicalNameAtAPlaceOnEarth) {
  std::set<string_view> names;
  for (const Metro& metro : BuiltInMetros()) {
    EXPECT_TRUE(std::abs(metro.latitude) <= 90 && std::abs(metro.longitude) <= 180) << metro.city;
    for (const string_view name : absl::StrSplit(metro.regions, ' ')) {
      EXPECT_EQ(RegionName(name.substr(0, name.find(':')), name), name);
      EXPECT_TRUE(names.insert(name).second) << name;
    }
  }
  EXPECT_EQ(names.size(), Catalogue::BuiltIn().size());
}

}  // namespace
}  // namespace uptier
