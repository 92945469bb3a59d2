#include "ipranges/feeds/catalogue_file.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ReadRegions, TakesAnOperatorsCorrections) {
  const Catalogue built_in = Catalogue::BuiltIn();
  const Catalogue catalogue = built_in.With(
      ReadRegions(File("vendor,region,lat,lon,city\naws,us-east-1,1,2,Moved\nlab,one,3,4,\n"))
          .value());
  EXPECT_EQ(catalogue.size(), built_in.size() + 1);
  EXPECT_EQ(catalogue[catalogue.Find("aws:us-east-1")].city, "Moved");
  EXPECT_ERROR(ReadRegions(File("vendor,region,lat,lon\na,b,1,2\nA,B,1,2\n")),
               "f.csv:3: region \"a:b\" is repeated");
}

}  // namespace
}  // namespace uptier
