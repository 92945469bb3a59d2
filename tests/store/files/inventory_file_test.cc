#include "store/files/inventory_file.h"

#include <string>
#include <utility>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

absl::StatusOr<Inventory> Pops(const std::string& rows) {
  return ReadInventory(File("pop,latitude,longitude,tier\n" + rows));
}

TEST(InventoryFile, AppliesDefaults) {
  const Inventory pops = Pops("b,,,\nA,1,2,3\n").value();
  EXPECT_EQ(pops[0].name, "A");
  EXPECT_EQ(pops[1].tier, 1);
  EXPECT_EQ(pops[1].facility, "b");
  EXPECT_FALSE(pops[1].location.has_value());
  EXPECT_EQ(pops.Find("B"), 1);
}

TEST(InventoryFile, NamesLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"A,95,0,1\n", "f.csv:2: latitude \"95\" is not between"},
      {"A,1,,1\n", "f.csv:2: longitude is empty"},
      {"A,1,2,1\n\na,1,2,1\n", "f.csv:4: PoP \"a\" is repeated"},
      {"A,1,2,1\n\na,1,2,1\n", "on line 2"},
      {"A,1,2,1.5\n", "f.csv:2: tier \"1.5\""},
      {"A,1,5,2,5,1\n", "f.csv:2: 6 fields"},
      {"A,1,2,1\nB,1,2", "f.csv:3: 3 fields"},
      {"A,1,2,1\nB,1,2", "truncated"},
      {"A,1,2,1\n\"B,1,2,1\n", "f.csv:3: a quote"},
      {"192.0.2.1,1,2,1\n", "mistaken for an origin"},
      {"", "no PoPs"},
      {std::string(70'000, 'x'), "f.csv:2: the line is longer"},
  };
  for (const auto& [rows, message] : cases) EXPECT_ERROR(Pops(rows), message);
}

TEST(InventoryFile, RefusesAnAmbiguousOrIncompleteHeader) {
  EXPECT_ERROR(ReadInventory(File("pop,lat,latitude,lon\n")), "columns 2 and 3 both give latitude");
  EXPECT_ERROR(ReadInventory(File("title\npop;lat\n")),
               "f.csv:2: the header has no column longitude");
}

TEST(InventoryFile, APlaceholderIsNoFacility) {
  EXPECT_FALSE(
      ReadInventory(File("pop,lat,lon,facility\nA,1,2,N/A\nB,1,2,N/A\n"))->ShareFacility(0, 1));
}

TEST(InventoryFile, RefusesAMistypedColumn) {
  EXPECT_ERROR(ReadInventory(File("pop,lat,lon,teir\nA,1,2,3\n")), "mistyped tier");
}

TEST(InventoryFile, CountsLinesInsideQuotes) {
  EXPECT_ERROR(ReadInventory(File("pop,lat,lon,note\nA,1,2,\"two\nlines\"\nB,99,2,\n")),
               "f.csv:4:");
}

TEST(InventoryFile, HoldsExactlyTheLimit) {
  std::string rows;
  for (size_t i = 0; i < Inventory::kMaxPops; ++i) absl::StrAppend(&rows, "p", i, ",1,2,1\n");
  EXPECT_EQ(Pops(rows).value().size(), 20'000);
  EXPECT_ERROR(Pops(rows + "extra,1,2,1\n"), "limit of 20,000 PoPs");
}

TEST(InventoryFile, ReadsOptionalColumnsAsSpreadsheetsWriteThem) {
  const Inventory pops =
      ReadInventory(File("colo,lat,lon,asn,ipv6,capacity\nA,1,2,AS64500,no,0\nB,1,2,64501.0,,\n"))
          .value();
  EXPECT_EQ(pops[0].asn, 64500);
  EXPECT_EQ(pops[1].asn, 64501);
  EXPECT_TRUE(!pops[0].ipv6 && pops[1].ipv6);
  EXPECT_TRUE(pops[0].capacity == 0 && !pops[1].capacity);
}

TEST(InventoryFile, TakesTheBestOfSeveralNames) {
  for (const char* text : {"name,lat,lon\nFRA,1,2\n", "name,IATA,lat,lng\nFrankfurt,FRA,1,2\n",
                           "iata,code,lat,lon\nHHN,FRA,1,2\n", "code,colo,lat,lon\n7,FRA,1,2\n",
                           "pop,lat,lon,note\nFRA,1,2,\"\n{\"\"a\"\": 1}\"\n"}) {
    EXPECT_EQ(ReadInventory(File(text)).value()[0].name, "FRA") << text;
  }
  EXPECT_ERROR(ReadInventory(File("site,lat,lon\nFRA,1,2\n")), "CSV or JSON");
}

TEST(InventoryFile, RefusesACapacityThatTheCoordinatesMakeAmbiguous) {
  EXPECT_ERROR(ReadInventory(File("pop;lat;lon;capacity\nA;50,033;8;1.600\n")), "ambiguous");
  ASSERT_OK(ReadInventory(File("pop;lat;lon;capacity\nA;50.033;8,5;1600\n")));
}

TEST(InventoryFile, RefusesRowsThatStrayQuotesJoin) {
  EXPECT_ERROR(ReadInventory(File("pop,city,lat,lon\nA,\"a,1,2\nB,b,1,2\nC,c\",1,2\n")),
               "f.csv:2: a stray quote");
}

}  // namespace
}  // namespace uptier
