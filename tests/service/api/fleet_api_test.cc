#include "service/api/fleet_api.h"

#include "tests/service/api/example_service.h"

namespace uptier {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class FleetApi : public ExampleServiceTest {
 protected:
  static constexpr char kNodesButLondon[] = R"(pop,address,node
FRA,198.51.100.1,fra-1
HKG,198.51.100.2,hkg-1
ORD,198.51.100.4,ord-1
SIN,198.51.100.5,sin-1
)";

  FleetApi() {
    service.config.files.nodes =
        service.Write("nodes.csv", absl::StrCat(kNodesButLondon, "LHR,198.51.100.3,lhr-1\n"));
    service.config.files.origins = service.Write("origins.csv", R"(zone,hostname,origin,probe_path
shop,www.shop.example,203.0.113.10,/p
blog,www.blog.example,192.0.2.7:80,
)");
    EXPECT_EQ(service.Reload(), absl::OkStatus());
  }

  // Returns the upper tiers that the agents of `pop` are given: the blog's, then the shop's.
  std::vector<std::string> Routes(string_view pop) {
    const auto chunks = Watch(absl::Substitute(R"({"pop": "$0", "sites": true})", pop));
    std::map<std::string, std::string> routes;
    for (const v1::Site& site : chunks.at(0).sites())
      routes[site.hostname()] = absl::StrJoin(site.via(), " ");
    return {routes.at(kBlog), routes.at(kShop)};
  }
};

TEST_F(FleetApi, APopIsAnUpperTierOnlyWhileItHasANodeInUse) {
  EXPECT_EQ(Tiers(kBlog), "probe LHR FRA");
  const uint64_t before = Version();
  service.Ok("PUT /v1/nodes/198.51.100.3/drain");
  EXPECT_THAT(Tiers(kBlog), StartsWith("probe FRA"));
  EXPECT_THAT(Explanation(kBlog), HasSubstr("no node in use"));
  ASSERT_OK(service.Reload());
  service.Ok(absl::StrCat("POST /v1/rollback?version=", before));
  EXPECT_THAT(Tiers(kBlog), StartsWith("probe FRA"));
  EXPECT_EQ(service.Get("/v1/nodes")["/nodes/2/state"], "drained");

  EXPECT_EQ(service.Ok("POST /v1/nodes?pop=lhr&ip=2001:db8::3&node=LHR-2")["/node"], "lhr-2");
  EXPECT_EQ(Tiers(kBlog), "probe LHR FRA");
  service.Ok("DELETE /v1/nodes/lhr-2");
  EXPECT_THAT(Tiers(kBlog), StartsWith("probe FRA"));
  service.Ok("DELETE /v1/nodes/lhr-1/drain");
  EXPECT_EQ(Tiers(kBlog), "probe LHR FRA");

  service.Write("nodes.csv", kNodesButLondon);
  ASSERT_OK(service.Reload());
  EXPECT_THAT(service.Get("/v1/nodes").Each("/nodes", "/node"),
              ElementsAre("fra-1", "hkg-1", "ord-1", "sin-1"));
}

TEST_F(FleetApi, ABadRequestChangesNothing) {
  const uint64_t version = Version();
  for (const auto& [request, status, words] : {
           std::tuple("POST /v1/nodes?pop=FRAA&ip=192.0.2.1", 404, R"(did you mean "FRA")"),
           {"POST /v1/nodes?pop=FRA&ip=198.51.100.1", 409, "fra-1 already has 198.51.100.1:7443"},
           {"POST /v1/nodes?pop=FRA&ip=192.0.2.1&node=a\"b", 400, "not a node name"},
           {"POST /v1/nodes?pop=FRA&ip=192.0.2.1&weight=101", 400, "100"},
           {"POST /v1/nodes?pop=FRA&ip=192.0.2.1&node=fra-1", 400, "nodes file"},
           {"DELETE /v1/nodes/fra-1", 400, "nodes file"},
           {"PUT /v1/nodes/fra-2/drain", 404, "not enrolled"},
           {"POST /v1/cutover", 400, "either everything"},
           {"POST /v1/cutover?percent=101", 400, "percentage"},
       }) {
    EXPECT_REFUSED(service.Http(request), status, words);
  }
  EXPECT_EQ(Version(), version);
}

TEST_F(FleetApi, APopGetsItsOwnAssignmentAndNoOther) {
  const std::string token = service.NewToken("pop", "FRA");
  const JsonReply own = service.Ok("GET /v1/nodes/fra-1/assignment", "", token);
  EXPECT_THAT(own.Each("/targets", "/pop"), ElementsAre("HKG", "LHR", "ORD", "SIN", "", ""));
  EXPECT_EQ(own["/targets/4/ip"], "192.0.2.7");
  EXPECT_EQ(own["/targets/5/ip"], kAnycast);
  EXPECT_THAT(own.Each("/targets", "/requests"), Contains("[]").Times(5));
  EXPECT_THAT(own.Each("/targets/5/requests", "/path"), ElementsAre("/p"));
  EXPECT_EQ(service.Http("GET /v1/nodes/sin-1/assignment", "", token).status, 403);
  EXPECT_EQ(service.Http("PUT /v1/nodes/sin-1/drain", "", token).status, 403);
}

TEST_F(FleetApi, AnOriginWhoseAddressTheFleetTakesIsNotProbed) {
  service.Ok("POST /v1/nodes?pop=ORD&ip=192.0.2.7&node=ord-2");
  const JsonReply assignment = service.Get("/v1/nodes/fra-1/assignment");
  EXPECT_THAT(assignment.Each("/targets", "/pop"), Contains("").Times(1));
  EXPECT_EQ(assignment.Each("/targets", "/ip").back(), kAnycast);
}

TEST_F(FleetApi, ANodesReportIsListedPrintablyAndCountsOnlyForThisState) {
  const auto report = [&](string_view node, string_view state_id) {
    return Call(api::ReportNode,
                absl::Substitute(
                    R"({"node": "$0", "state_id": "$1", "applied_version": 2, "error": "a\nb"})",
                    node, state_id),
                As(Role::kPop, "FRA"));
  };
  ASSERT_OK(report("fra-1", "another"));
  EXPECT_EQ(service.Get("/v1/nodes")["/nodes/0/applied_version"], "0");
  ASSERT_OK(report("fra-1", Watch("{}").at(0).state_id()));
  EXPECT_EQ(service.Get("/v1/nodes")["/nodes/0/applied_version"], "2");
  EXPECT_EQ(service.Get("/v1/nodes")["/nodes/0/note"], "a?b");
  EXPECT_TRUE(absl::IsPermissionDenied(report("sin-1", "").status()));
}

TEST_F(FleetApi, ACutOverGoesAPartAtATime) {
  const std::vector<std::string> planned_hkg = Routes("HKG");
  const std::vector<std::string> planned_fra = Routes("FRA");
  const JsonReply imported = service.Ok("PUT /v1/cutover/parents", R"({"rules": [
      {"parent": "198.51.100.4", "fallback": "lhr-1"},
      {"hostname": "www.blog.example", "parent": "SIN"}]})");
  EXPECT_THAT(imported["/warning"], HasSubstr("follows these parents"));
  EXPECT_THAT(Routes("HKG"), ElementsAre("SIN", "ORD LHR"));
  EXPECT_EQ(Tiers(kShop), "parent ORD LHR");

  const auto preview = Call(api::PreviewCutover, "{}").value();
  EXPECT_EQ(preview.origins_size(), 2);
  for (const auto& entry : preview.origins()) {
    EXPECT_LT(entry.proposed().to_origin_ms(), 20);
    EXPECT_GT(entry.today().to_origin_ms(), 100);
    EXPECT_GT(entry.edges_changed(), 0U);
  }

  service.Ok("POST /v1/cutover", R"({"enabled": true, "zones": ["shop"]})");
  EXPECT_THAT(Routes("FRA"), ElementsAre("SIN", planned_fra[1]));
  service.Ok("POST /v1/cutover", R"({"enabled": true, "pops": ["HKG"]})");
  EXPECT_EQ(Routes("HKG"), planned_hkg);
  service.Ok("POST /v1/cutover", R"({"enabled": true, "percent": 100})");
  EXPECT_EQ(Routes("FRA"), planned_fra);
  service.Ok("POST /v1/cutover", R"({"pops": ["fra"]})");
  EXPECT_THAT(Routes("FRA"), ElementsAre("SIN", "ORD LHR"));
  EXPECT_THAT(service.Get("/v1/cutover").Each("/disabled_pops"), ElementsAre("FRA"));
  service.Ok("POST /v1/cutover", R"({"enabled": true, "everything": true})");
  EXPECT_EQ(Routes("FRA"), planned_fra);
}

TEST_F(FleetApi, OneBadParentRuleRefusesThemAll) {
  for (const auto& [rule, status, words] : {
           std::tuple(R"({"parent": "ORDD", "source": "parents.csv:3"})", 404,
                      "parents.csv:3: PoP"),
           {R"({"zone": "blog"})", 400, "rule 2: parent is required"},
           {R"({"zone": "shop", "parent": "SIN"})", 400, "earlier rule"},
       }) {
    const std::string body =
        absl::Substitute(R"({"rules": [{"zone": "shop", "parent": "ORD"}, $0]})", rule);
    EXPECT_REFUSED(service.Http("PUT /v1/cutover/parents", body), status, words);
  }
  EXPECT_EQ(Tiers(kShop), "hint SIN HKG");
}

}  // namespace
}  // namespace uptier
