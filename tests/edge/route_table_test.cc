#include "edge/route_table.h"

#include <cstdlib>
#include <new>
#include <string>

#include "absl/strings/str_join.h"
#include "base/os/files.h"
#include "edge/held_plan.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

thread_local size_t allocations = 0;

class RouteTableTest : public testing::Test {
 protected:
  RouteTableTest() {
    Apply(R"(snapshot: true plan_version: 1 fleet { pop: "FRA" }
             origins { id: "any" route: ["AMS", "origin"] }
             origins { id: "1" ip: "192.0.2.1" route: ["IAD", "ORD", "origin"] }
             origins { id: "s1" zone: "shop" ip: "192.0.2.1" route: ["SIN", "origin"] }
             origins { id: "off" zone: "off" route: ["origin"] }
             sites { hostname: "www.shop.example" via: ["NRT", "HKG"] })");
  }

  void Apply(const std::string& text) {
    const v1::WatchResponse update = FromText(text);
    table = table.With(update, plan.Apply(update));
  }

  std::string Via(string_view zone, string_view origin) const {
    return absl::StrJoin(table.Route(zone, origin), " ");
  }

  HeldPlan plan;
  RouteTable table;
  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  const Path file = scratch.path() / "plan";
};

TEST_F(RouteTableTest, TakesTheNarrowestEntry) {
  EXPECT_EQ(Via("SHOP", "192.0.2.1"), "SIN");
  EXPECT_EQ(Via("off", "192.0.2.1"), "");
  EXPECT_EQ(Via("blog", "::ffff:192.0.2.1"), "IAD ORD");
  EXPECT_EQ(Via("shop", "192.0.2.2"), "AMS");
  EXPECT_EQ(Via("shop", "WWW.shop.example"), "NRT HKG");
  EXPECT_EQ(Via("shop", "unknown.example"), "AMS");
  EXPECT_TRUE(RouteTable().Route("shop", Ip("192.0.2.1")).empty());
}

TEST_F(RouteTableTest, AnUpdateCopiesLittleAndLeavesTheOldTableAlone) {
  std::string many;
  for (int i = 0; i < 2000; ++i)
    absl::StrAppend(&many, SiteText(absl::StrCat("a-name-on-the-heap-", i), ""));
  Apply("plan_version: 2 " + many);
  const RouteTable old = table;
  const size_t before = allocations;
  Apply(R"(plan_version: 3 removed_ids: "s1" sites { hostname: "www.shop.example" via: ["GRU"] })");
  EXPECT_LT(allocations - before, 200);
  EXPECT_EQ(Via("shop", "www.shop.example"), "GRU");
  EXPECT_EQ(Via("shop", "192.0.2.1"), "IAD ORD");
  table = old;
  EXPECT_EQ(Via("shop", "www.shop.example"), "NRT HKG");
  EXPECT_EQ(Via("shop", "192.0.2.1"), "SIN");
}

TEST_F(RouteTableTest, FollowsAServiceOfALaterRelease) {
  v1::WatchResponse later = FromText(R"(plan_version: 2 fleet { pop: "FRA" }
      origins { id: "1" ip: "192.0.2.1" basis: "tide" anycast: "partly" route: ["GRU", "origin"] }
      sites { hostname: "www.shop.example" via: ["SYD"] })");
  for (google::protobuf::Message* part : std::initializer_list<google::protobuf::Message*>{
           &later, later.mutable_fleet(), later.mutable_origins(0), later.mutable_sites(0)}) {
    part->GetReflection()->MutableUnknownFields(part)->AddLengthDelimited(999, "new");
  }
  v1::WatchResponse received;
  ASSERT_TRUE(received.ParseFromString(later.SerializeAsString()));
  plan.Apply(received);
  ASSERT_OK(SavePlan(plan, file));
  table = RouteTable().With(LoadSavedPlan(file, "FRA").value().Snapshot(), {});
  EXPECT_EQ(Via("blog", "192.0.2.1"), "GRU");
  EXPECT_EQ(Via("shop", "www.shop.example"), "SYD");
}

TEST_F(RouteTableTest, FollowsDeltasAndSnapshots) {
  Apply(R"(removed_ids: ["s1", "off", "never held"] removed_hostnames: "www.shop.example")");
  EXPECT_EQ(Via("shop", "192.0.2.1"), "IAD ORD");
  EXPECT_EQ(Via("off", "192.0.2.1"), "IAD ORD");
  EXPECT_EQ(Via("shop", "www.shop.example"), "AMS");
  Apply(R"(snapshot: true origins { id: "any" route: ["LHR", "origin"] })");
  EXPECT_EQ(Via("", "192.0.2.1"), "LHR");
}

TEST_F(RouteTableTest, AnUnlistedNameTakesTheMostSpecificWildcard) {
  Apply(R"(sites { hostname: "*.shop.example" refused: true }
           sites { hostname: "*.eu.shop.example" via: ["LHR"] })");
  EXPECT_EQ(Via("shop", "www.shop.example"), "NRT HKG");
  EXPECT_EQ(Via("shop", "a.b.EU.shop.example"), "LHR");
  EXPECT_TRUE(table.Find("shop", "eu.shop.example").refused);
  EXPECT_FALSE(table.Refuses("www.shop.example"));
  for (const char* name : {"shop.example", ".shop.example", "a.myshop.example"})
    EXPECT_EQ(Via("shop", name), "AMS") << name;
  Apply(R"(removed_hostnames: "*.eu.shop.example")");
  EXPECT_TRUE(table.Refuses("a.eu.shop.example"));
}

TEST_F(RouteTableTest, ALookUpAllocatesNothing) {
  Apply(R"(sites { hostname: "*.shop.example" })");
  const std::string long_name(200, 'x');
  size_t hops = 0;
  const size_t before = allocations;
  for (const string_view origin :
       {string_view("192.0.2.1"), {"2001:db8::1"}, {"www.shop.example"}, {long_name}, {""}}) {
    hops += table.Route("shop", origin).size() + table.Route(long_name, origin).size();
  }
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(hops, 13);
  EXPECT_EQ(Via("shop", "x").append(long_name).size(), 203);
  EXPECT_GT(allocations, before) << "the count does not work";
}

TEST_F(RouteTableTest, ASavedPlanGivesTheSameRoutesAndTakesTheSameDeltas) {
  ASSERT_OK(SavePlan(plan, file));
  plan = LoadSavedPlan(file, "fra").value();
  table = RouteTable().With(plan.Snapshot(), {});
  EXPECT_EQ(Via("shop", "192.0.2.1"), "SIN");
  Apply(R"(removed_ids: "s1")");
  EXPECT_EQ(Via("shop", "192.0.2.1"), "IAD ORD");
}

TEST_F(RouteTableTest, RefusesASiteOnlyForAsLongAsThePlanDoes) {
  Apply(R"(sites { hostname: "www.shop.example" refused: true })");
  EXPECT_TRUE(table.Refuses("WWW.shop.example"));
  EXPECT_TRUE(table.Find("shop", "www.shop.example").refused);
  Apply(R"(sites { hostname: "www.shop.example" })");
  EXPECT_FALSE(table.Find("shop", "www.shop.example").refused);
}

}  // namespace
}  // namespace uptier::edge

// These count allocations, for ALookUpAllocatesNothing. The nothrow form is replaced too, since a
// sanitizer's own would not match this operator delete.
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++uptier::edge::allocations;
  return std::malloc(size);
}
void* operator new(size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
