#include "store/files/inventory_json.h"

#include <string>
#include <utility>

#include "store/files/inventory_file.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(InventoryJson, ReadsEachShape) {
  for (const char* text : {
           R"([{"id": 1, "name": "FRA", "lat": 50.03, "lon": 8.57}])",
           R"([{"id": 1, "name": "FRA", "latitude": "50.03", "longitude": "8.57"}])",
           R"([{"iata": "FRA", "lat": 50.03, "lon": 8.57}])",
           R"({"FRA": {"name": "Frankfurt", "lat": 50.03, "lon": 8.57}, "IAD": {"name": "a"}})",
           R"([{"code": "FRA", "name": "Frankfurt",
                "coordinates": {"x": 0, "y": 0, "latitude": 50.03, "longitude": 8.57}}])",
           R"({"count": 1, "results": [{"pop": "FRA", "lat": 50.03, "lon": 8.57}]})",
           "HTTP/2 200\n\n[{\"pop\": \"FRA\", \"lat\": 50.03, \"lon\": 8.57}]",
       }) {
    const Pop pop = ReadInventory(File(text)).value()[0];
    EXPECT_EQ(pop.name, "FRA") << text;
    EXPECT_NEAR(pop.location.value().latitude(), 50.03, 1e-4) << text;
    EXPECT_NEAR(pop.location.value().longitude(), 8.57, 1e-4) << text;
  }
}

TEST(InventoryJson, ReadsTheOptionalColumns) {
  const Pop pop = ReadJsonInventory("f", R"([{"pop": "A", "lat": null, "lon": null, "tier": 2,
      "asn": 4200000000, "ipv6": false, "capacity": 1.125, "tags": []}])")
                      .value()[0];
  EXPECT_TRUE(!pop.location && pop.tier == 2 && !pop.ipv6);
  EXPECT_EQ(pop.asn, 4200000000);
  EXPECT_EQ(pop.capacity, 1.125);
}

TEST(InventoryJson, NamesAtlasProbesByTheirIds) {
  for (
      const char* text : {
          R"({"meta": {}, "objects": [{"id": 7, "latitude": 1, "longitude": 2}]})",
          R"({"results": [{"id": 7, "geometry": {"coordinates": [2, 1]}, "tags": [{"name": "a"}]}]})",
          R"([{"id": 7, "name": "home", "asn_v4": 1}])",
          "{\"id\": 7, \"country_code\": \"DE\"}\n{\"id\": 8}\n",
      }) {
    EXPECT_EQ(ReadJsonInventory("f", text).value()[0].name, "7") << text;
  }
}

TEST(InventoryJson, ABadEntryOrAnUnknownShapeIsAnError) {
  const std::string good = "[{\"pop\": \"A\", \"lat\": 1, \"lon\": 2},\n";
  const std::pair<std::string, std::string> cases[] = {
      {good + R"({"pop": "B", "lat": 95, "lon": 2}])", "f:2: entry 2: latitude"},
      {good + R"({"pop": "B", "lat": [1], "lon": 2}])", "text or a number"},
      {good + R"({"pop": "a"}])", "repeated"},
      {good + R"({"lat": 1, "lon": 2}])", "no name"},
      {good + "7]", "not an object"},
      {good, "truncated"},
      {R"([{"id": 1, "site": "FRA", "lat": 1, "lon": 2}])", "CSV or JSON"},
      {R"([{"name": "FRA", "coordinates": [8, 50]}])", "CSV or JSON"},
      {R"([{"id": 1, "city": "Oslo", "latitude": 1, "longitude": 2}])", "CSV or JSON"},
      {R"({"msg": "Forbidden"})", "CSV or JSON"},
  };
  for (const auto& [text, message] : cases) EXPECT_ERROR(ReadJsonInventory("f", text), message);
}

}  // namespace
}  // namespace uptier
