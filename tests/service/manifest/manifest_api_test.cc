#include "service/api/manifest_api.h"

#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "service/app/service.h"
#include "store/overrides.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/service/test_service.h"

namespace uptier {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

// One entry of each type, as they are exported.
constexpr char kFleetManifest[] = R"(version = 1

[[node]]
name = "fra-1"
pop = "FRA"
address = "198.51.100.1"

[[node]]
name = "iad-1"
pop = "IAD"
address = "198.51.100.2"

[[node]]
name = "iad-2"
pop = "IAD"
address = "198.51.100.3"

[[node]]
name = "ord-1"
pop = "ORD"
address = "198.51.100.4"

[[node]]
name = "sin-1"
pop = "SIN"
address = "198.51.100.5"

[[origin]]
zone = "blog"
hostname = "www.blog.example"
members = ["192.0.2.7:80"]

[[origin]]
zone = "shop"
hostname = "www.shop.example"
members = ["back.shop.example:443"]

[[hint]]
zone = "shop"
origin = "www.shop.example"
region = "aws:us-east-1"

[[pin]]
zone = "blog"
origin = "www.blog.example"
primary = "FRA"
fallback = "IAD"

[[pin]]
region = "aws:us-east-1"
primary = "ORD"
fallback = "IAD"

[[drain]]
pop = "NRT"

[[drain]]
node = "iad-2"
)";

class ManifestApiTest : public testing::Test {
 protected:
  enum Option { kDryRun = 1, kPrune = 2 };

  ManifestApiTest() {
    service.dns["back.shop.example"] = {Ip("203.0.113.10")};
    service.Start();
  }

  absl::StatusOr<v1::ApplyManifestResponse> Apply(const std::string& text, int options = 0) {
    v1::ApplyManifestRequest request;
    request.set_text(text);
    request.set_source("m.toml");
    request.set_dry_run((options & kDryRun) != 0);
    request.set_prune((options & kPrune) != 0);
    v1::ApplyManifestResponse response;
    RETURN_IF_ERROR(
        api::ApplyManifest(service.parts(), {Role::kOperator, "", "admin"}, request, response));
    return response;
  }

  // Applies the manifest, and returns lines such as "add drain PoP FRA", or else the error.
  std::vector<std::string> Changes(const std::string& text, int options = 0) {
    const absl::StatusOr<v1::ApplyManifestResponse> response = Apply(text, options);
    if (!response.ok()) return {ErrorOf(response)};
    std::vector<std::string> lines;
    for (const auto& change : response->changes())
      lines.push_back(absl::StrCat(change.action(), " ", change.kind(), " ", change.name()));
    return lines;
  }

  static std::string Edited(string_view from, string_view to) {
    return absl::StrReplaceAll(kFleetManifest, {{from, to}});
  }
  static std::string OriginAt(string_view zone, string_view hostname, string_view member) {
    return absl::Substitute("[[origin]]\nzone = '$0'\nhostname = '$1'\nmembers = ['$2']\n", zone,
                            hostname, member);
  }

  std::string Export() const { return service.Get("/v1/manifest")["/text"]; }
  uint64_t Version() const { return service.service().plan()->version(); }

  // Returns a field of each entry of the audit log but the oldest, which is the service's start.
  std::vector<std::string> Audited(string_view field) const {
    std::vector<std::string> values = service.Get("/v1/audit").Each("/entries", field);
    values.pop_back();
    return values;
  }

  // Returns the number of origins, hints and pins in the database, whatever the plan has.
  size_t StoredRows() const {
    Overrides stored;
    EXPECT_EQ(
        service.service().store().Read([&](Database& db) { return LoadOverrides(db, stored); }),
        absl::OkStatus());
    return stored.origins.size() + stored.hints.size() + stored.origin_pins.all().size();
  }

  const std::string empty = "version = 1\n";
  SimulatedClock clock;
  TestService service{clock};
};

TEST_F(ManifestApiTest, EveryKindArrivesInOneVersionAndSurvivesARestart) {
  const uint64_t before = Version();
  EXPECT_EQ(Apply(kFleetManifest).value().plan_version(), before + 1);
  EXPECT_EQ(Version(), before + 1);
  EXPECT_EQ(service.Get("/v1/versions")["/versions/0/cause"], "apply m.toml");
  EXPECT_EQ(service.Tiers("www.shop.example", "shop"), "hint ORD IAD");
  EXPECT_EQ(service.Tiers("www.blog.example", "blog"), "pin FRA IAD");
  EXPECT_EQ(service.Get("/v1/status")["/drained"], R"(["NRT"])");
  EXPECT_EQ(service.Get("/v1/nodes")["/nodes/2/state"], "drained");
  EXPECT_THAT(Audited("/action"),
              UnorderedElementsAre("node.enrol", "node.enrol", "node.enrol", "node.enrol",
                                   "node.enrol", "origin.set", "origin.set", "hint.set", "pin",
                                   "pin", "drain", "node.drain", "apply"));
  EXPECT_THAT(Audited("/detail").front(), HasSubstr("m.toml: 12 changes, SHA-256 "));
  service.Start();
  EXPECT_EQ(Export(), kFleetManifest);
}

TEST_F(ManifestApiTest, WhatIsInForceIsNoChangeInAnySpelling) {
  ASSERT_OK(Apply(kFleetManifest));
  const uint64_t version = Version();
  const size_t audited = Audited("/id").size();
  service.dns.clear();
  EXPECT_THAT(Changes(absl::StrReplaceAll(kFleetManifest, {{"FRA", "fra"},
                                                           {"NRT", "nrt"},
                                                           {"iad-2", "IAD-2"},
                                                           {"aws:", "AWS:"},
                                                           {":443", ""},
                                                           {"zone = \"blog\"\norigin", "origin"}}),
                      kPrune),
              IsEmpty());
  EXPECT_EQ(Version(), version);
  EXPECT_THAT(Audited("/id"), SizeIs(audited));
}

TEST_F(ManifestApiTest, AnExportAppliesEvenIfItsEntriesCouldNoLongerBeMade) {
  ASSERT_OK(Apply(kFleetManifest));
  service.Ok("DELETE /v1/zones/blog/origins/www.blog.example");  // Its pin stays.
  service.config.files.pops = service.Write(
      "fewer.csv", absl::StrReplaceAll(kTestFleet, {{"ORD,", "DFW,"}, {"NRT,", "KIX,"}}));
  ASSERT_OK(service.Reload());
  const std::string exported = Export();
  EXPECT_THAT(exported, testing::AllOf(HasSubstr("ord-1"), HasSubstr("NRT"), HasSubstr("blog")));
  EXPECT_THAT(Changes(exported, kPrune), IsEmpty());
  EXPECT_THAT(Changes(empty, kPrune), SizeIs(11));
  EXPECT_EQ(Export(), empty);
}

TEST_F(ManifestApiTest, ADryRunChangesNothingAndForetellsTheRealRun) {
  ASSERT_OK(Apply(kFleetManifest));
  const uint64_t version = Version();
  const size_t audited = Audited("/id").size();
  const std::string text = Edited("pop = \"NRT\"", "pop = \"ORD\"") +
                           OriginAt("shop", "img.shop.example", "198.18.128.1");
  v1::ApplyManifestResponse foretold = Apply(text, kDryRun | kPrune).value();
  EXPECT_EQ(foretold.plan_version(), version);
  EXPECT_EQ(Version(), version);
  EXPECT_EQ(Export(), kFleetManifest);
  EXPECT_EQ(StoredRows(), 4);
  EXPECT_THAT(Audited("/id"), SizeIs(audited));
  ASSERT_EQ(foretold.moves_size(), 2);
  EXPECT_EQ(foretold.moves(0).name(), "shop/www.shop.example");
  EXPECT_EQ(foretold.moves(0).from(), "ORD, then IAD");
  EXPECT_THAT(foretold.moves(0).to(), testing::StartsWith("IAD"));
  EXPECT_EQ(foretold.moves(1).name(), "shop/img.shop.example");
  EXPECT_THAT(foretold.moves(1).to(), testing::StartsWith("SIN"));

  foretold.set_plan_version(version + 1);
  EXPECT_EQ(Apply(text, kPrune).value().DebugString(), foretold.DebugString());
  EXPECT_EQ(service.Get("/v1/moves?zone=shop&ip=www.shop.example")["/moves/0/to"],
            foretold.moves(0).to());
}

TEST_F(ManifestApiTest, BadEntriesAreAllNamedAndTheGoodOnesAreNotKept) {
  const uint64_t version = Version();
  const std::string text = absl::StrReplaceAll(
      kFleetManifest,
      {{"\"SIN\"", "\"SIM\""}, {"192.0.2.7", "10.0.0.7"}, {"y = \"FRA", "y = \"JNB"}});
  for (const int options : {0, int{kDryRun}}) {
    const std::string error = ErrorOf(Apply(text, options));
    EXPECT_THAT(error, HasSubstr("m.toml:23: node sin-1: PoP \"SIM\" is not in the inventory"));
    EXPECT_THAT(error, HasSubstr("m.toml:28: origin blog/www.blog.example: 10.0.0.7 is a private"));
    EXPECT_THAT(error, HasSubstr("m.toml:43: pin blog/www.blog.example: JNB is tier 3"));
  }
  EXPECT_EQ(Version(), version);
  EXPECT_EQ(StoredRows(), 0);
  EXPECT_EQ(Export(), empty);
  EXPECT_THAT(Audited("/action"), IsEmpty());
}

TEST_F(ManifestApiTest, AStoreThatFailsAfterTheOriginsAreWrittenKeepsNothing) {
  const auto run = [&](const char* sql) {
    ASSERT_OK(service.service().store().Write([&](Database& db) { return db.Run(sql, {}); }));
  };
  run("ALTER TABLE pins RENAME TO hidden");
  EXPECT_ERROR(Apply(kFleetManifest), "pins");
  EXPECT_THAT(Changes(kFleetManifest, kDryRun), SizeIs(12)) << "a dry run writes nothing";
  run("ALTER TABLE hidden RENAME TO pins");
  EXPECT_EQ(StoredRows(), 0);
  EXPECT_EQ(Export(), empty);
}

TEST_F(ManifestApiTest, EachEntryKeepsTheRulesOfItsOwnCall) {
  service.config.origins_per_zone = 2;
  ASSERT_OK(service.Reload());
  ASSERT_OK(Apply(kFleetManifest));
  const std::pair<std::string, std::string> cases[] = {
      {OriginAt("z", "a.example", "gone.example"), "gone.example does not resolve"},
      {OriginAt("z", "a.example", "192.0.2.9") + "[[node]]\npop = 'FRA'\naddress = '192.0.2.9'",
       "m.toml:2: origin z/a.example: 192.0.2.9 is one of the fleet's own addresses"},
      {OriginAt("z", "*.shop.example", "192.0.2.9"), "www.shop.example"},
      {OriginAt("z", "a.example", "192.0.2.9") + "bucket_region = 'aws:x'", "unknown region"},
      {OriginAt("z", "a.example", "192.0.2.9") + "copies = ['isle=192.0.2.8']", "no PoP is in"},
      {OriginAt("z", "a.example", "a.b.s3.eu-west-1.amazonaws.com"), "no certificate covers"},
      {OriginAt("shop", "a.example", "192.0.2.9") + OriginAt("shop", "b.example", "192.0.2.9"),
       "m.toml:6: origin shop/b.example: zone shop has its quota of 2"},
      {OriginAt("y", "a.example", "192.0.2.9") + OriginAt("z", "A.example", "192.0.2.9"),
       "m.toml:6: origin z/a.example: the hostname is also on line 2"},
      {"[[node]]\nname = 'x'\npop = 'FRA'\naddress = '198.51.100.1'", "node fra-1 already has"},
      {"[[hint]]\norigin = 'www.shop.example'\nregion = 'aws:us-esat-1'", "did you mean"},
      {"[[hint]]\norigin = 'a.example'\nregion = 'aws:us-east-1'", "neither listed nor registered"},
      {"[[pin]]\nzone = 'shpo'\norigin = 'www.shop.example'\nprimary = 'FRA'", "neither listed"},
      {"[[pin]]\nregion = 'aws:x'\nprimary = 'FRA'", "unknown region"},
      {"[[pin]]\norigin = '192.0.2.1'\nprimary = 'IAD'\nfallback = 'IAD2'", "another facility"},
      {"[[drain]]\npop = 'FRAA'", "did you mean \"FRA\"?"},
      {"[[drain]]\nnode = 'fra-9'", "that node is neither listed nor enrolled"},
      {"[[drain]]\npop = 'FRA'\n[[drain]]\npop = 'fra'", "m.toml:4: drain PoP fra: it is also on"},
  };
  for (const auto& [text, error] : cases) EXPECT_ERROR(Apply(empty + text), error) << text;
  EXPECT_EQ(Export(), kFleetManifest);
}

TEST_F(ManifestApiTest, AZoneHasALimitOfHints) {
  std::string text = empty;
  for (int i = 1; i <= 3501; ++i) {
    absl::StrAppend(&text, "[[hint]]\nzone = 'z'\nregion = 'aws:us-east-1'\norigin = '198.18.",
                    i / 256, ".", i % 256, "'\n");
  }
  EXPECT_EQ(ErrorOf(Apply(text)),
            "m.toml:14002: hint z/198.18.13.173: zone z has the limit of 3,500 hints");
}

TEST_F(ManifestApiTest, OnlyPruningDeletes) {
  ASSERT_OK(Apply(kFleetManifest));
  const v1::ApplyManifestResponse kept = Apply(empty).value();
  EXPECT_THAT(kept.changes(), IsEmpty());
  EXPECT_EQ(kept.unlisted_count(), 12);
  EXPECT_THAT(kept.unlisted(), testing::AllOf(SizeIs(10), Contains("node fra-1")));
  EXPECT_EQ(Export(), kFleetManifest);

  const uint64_t version = Version();
  EXPECT_THAT(Changes(empty, kPrune), SizeIs(12));
  EXPECT_EQ(Version(), version + 1);
  EXPECT_EQ(Export(), empty);
  EXPECT_EQ(StoredRows(), 0);
  EXPECT_THAT(Audited("/action"), testing::IsSupersetOf({"node.remove", "origin.delete",
                                                         "hint.delete", "unpin", "undrain"}));
}

TEST_F(ManifestApiTest, PruningMayNotDeleteWhatAListedEntryIsAbout) {
  ASSERT_OK(Apply(kFleetManifest));
  EXPECT_ERROR(Apply(empty + "[[drain]]\nnode = 'iad-2'", kPrune), "--prune would delete it");
  EXPECT_ERROR(
      Apply(empty + "[[hint]]\norigin = 'www.shop.example'\nregion = 'aws:us-east-1'", kPrune),
      "that origin is not listed, so --prune would delete it");
}

TEST_F(ManifestApiTest, AnUpdateSaysWhichSettingsChangeAndKeepsTheRest) {
  ASSERT_OK(Apply(kFleetManifest));
  const v1::ApplyManifestResponse response =
      Apply(empty + "[[node]]\nname = 'iad-2'\npop = 'IAD'\naddress = '198.51.100.3'\nweight = 2")
          .value();
  ASSERT_EQ(response.changes_size(), 1);
  ASSERT_EQ(response.changes(0).settings_size(), 1);
  EXPECT_EQ(response.changes(0).settings(0).ShortDebugString(),
            R"(key: "weight" before: "1" after: "2")");
  EXPECT_EQ(Export(), Edited("100.3\"\n", "100.3\"\nweight = 2\n"));
}

TEST_F(ManifestApiTest, NodesMaySwapAddresses) {
  ASSERT_OK(Apply(kFleetManifest));
  const std::string text =
      absl::StrReplaceAll(kFleetManifest, {{"100.2", "100.3"}, {"100.3", "100.2"}});
  EXPECT_THAT(Changes(text), ElementsAre("update node iad-1", "update node iad-2"));
  EXPECT_EQ(Export(), text);
}

TEST_F(ManifestApiTest, AHostnameChangesZoneOnlyByPruning) {
  ASSERT_OK(Apply(kFleetManifest));
  const std::string text = Edited("\"shop\"", "\"mall\"");
  EXPECT_ERROR(Apply(text), "the hostname belongs to zone shop: --prune deletes it there");
  EXPECT_THAT(Changes(text, kPrune),
              ElementsAre("add origin mall/www.shop.example", "delete origin shop/www.shop.example",
                          "add hint mall/www.shop.example", "delete hint shop/www.shop.example"));
  EXPECT_EQ(Export(), text);
}

TEST_F(ManifestApiTest, AScopeBoundsWhatIsExportedListedAndPruned) {
  ASSERT_OK(Apply(kFleetManifest));
  const std::string blog = empty + "\n[scope]\nzones = [\"blog\"]\n";
  const std::string exported = service.Ok("GET /v1/manifest", R"({"zones": ["blog"]})")["/text"];
  EXPECT_THAT(exported, testing::AllOf(testing::StartsWith(blog), Not(HasSubstr("shop"))));
  EXPECT_THAT(Changes(exported, kPrune), IsEmpty());
  EXPECT_ERROR(Apply(blog + "[[drain]]\npop = 'FRA'"), "it is outside the file's [scope]");
  EXPECT_ERROR(Apply(blog + OriginAt("blog", "www.shop.example", "192.0.2.9"), kPrune),
               "belongs to zone shop, which is outside the file's [scope]");
  EXPECT_THAT(Changes(blog, kPrune), ElementsAre("delete origin blog/www.blog.example",
                                                 "delete pin blog/www.blog.example"));
  EXPECT_THAT(Changes(empty + "[scope]\nkinds = ['drain']", kPrune),
              ElementsAre("delete drain PoP NRT", "delete drain node iad-2"));
  EXPECT_THAT(
      Changes(empty + "[scope]\nkinds = ['origin']", kPrune),
      ElementsAre("delete origin shop/www.shop.example", "delete hint shop/www.shop.example"));
}

TEST_F(ManifestApiTest, WhatTheServicesOwnFilesListIsLeftToThem) {
  InputFiles& files = service.config.files;
  files.nodes = service.Write("nodes.csv", "pop,address,node\nFRA,198.51.100.1,fra-1\n");
  files.origins = service.Write("origins.csv", "zone,hostname,origin\nz,a.example,192.0.2.7\n");
  files.hints =
      service.Write("hints.csv", "zone,origin_ip,vendor,region\nz,192.0.2.7,aws,us-east-1\n");
  ASSERT_OK(service.Reload());
  EXPECT_EQ(Export(), empty);
  EXPECT_THAT(
      service.Get("/v1/manifest").Each("/warnings"),
      ElementsAre("Left out 1 hint of the hints file.", "Left out 1 node of the nodes file.",
                  "Left out 1 origin of the origins file."));
  EXPECT_THAT(Changes(empty, kPrune), IsEmpty());
  EXPECT_THAT(Changes(empty + OriginAt("z", "a.example", "192.0.2.7")), IsEmpty());
  EXPECT_ERROR(Apply(empty + OriginAt("z", "a.example", "192.0.2.8")),
               "belongs to the origins file");
  EXPECT_ERROR(
      Apply(empty + "[[hint]]\nzone = 'z'\norigin = '192.0.2.7'\nregion = 'aws:eu-west-1'"),
      "belongs to the hints file");
  EXPECT_ERROR(Apply(empty + "[[node]]\nname = 'fra-1'\npop = 'ORD'\naddress = '198.51.100.1'"),
               "belongs to the nodes file");
  EXPECT_THAT(Changes(empty + "[[drain]]\nnode = 'fra-1'"), ElementsAre("add drain node fra-1"));

  files.origins = files.hints = "";
  ASSERT_OK(service.Reload());
  EXPECT_THAT(Export(), testing::AllOf(HasSubstr("[[origin]]"), HasSubstr("[[hint]]")));
}

TEST_F(ManifestApiTest, AContoursOwnServiceLeavesOriginsAndHintsToTheMainOne) {
  std::string pops = "pop,lat,lon,contour\nAKL,-37,175,isle\n";
  for (int i = 1; i < 8; ++i) absl::StrAppend(&pops, "WLG", i, ",-41,175,isle\n");
  service.config.files.pops = service.Write("isle.csv", pops);
  service.Start();
  ASSERT_OK(Apply(empty + OriginAt("z", "a.example", "192.0.2.7")));
  service.config.contour = {"isle", "http://127.0.0.1:1", service.Write("token", "a-token")};
  service.Start();
  EXPECT_EQ(Export(), empty);
  EXPECT_THAT(Changes(empty + "[[drain]]\npop = 'AKL'", kPrune), ElementsAre("add drain PoP AKL"));
  EXPECT_ERROR(Apply(empty + OriginAt("z", "b.example", "192.0.2.7")),
               "it belongs to the main service http://127.0.0.1:1: make the change there");
}

TEST_F(ManifestApiTest, ANewPopWaitsForWitnessesAsAfterEnrolling) {
  ASSERT_OK(Apply(kFleetManifest));
  EXPECT_THAT(service.service().plan()->health().unreached,
              ElementsAre("fra", "iad", "ord", "sin"));
}

TEST_F(ManifestApiTest, ItWarnsOfAPinToADrainedPopAndOfTooFewPops) {
  ASSERT_OK(Apply(kFleetManifest));
  EXPECT_THAT(Apply(empty + "[[pin]]\norigin = '192.0.2.1'\nprimary = 'nrt'").value().warnings(),
              ElementsAre(HasSubstr("pin 192.0.2.1: NRT is drained")));
  EXPECT_THAT(
      Apply(empty + "[[pin]]\nzone = 'shpo'\norigin = '192.0.2.1'\nprimary = 'FRA'")->warnings(),
      ElementsAre(HasSubstr("check its name")));
  EXPECT_THAT(
      Apply(empty + "drain = [{pop = 'FRA'}, {pop = 'ORD'}, {pop = 'SIN'}]").value().warnings(),
      ElementsAre(HasSubstr("Fewer than two facilities")));
}

TEST_F(ManifestApiTest, AnEditDuringTheLookUpsIsComparedToo) {
  // The look-ups come between the first comparison and the transaction.
  const api::ManifestParts& parts = service.parts();
  auto setup = std::make_shared<uptier::Setup>(*parts.setup.Get());
  setup->resolve = [this, resolve = setup->resolve](const std::set<std::string>& names) {
    service.Ok("PUT /v1/drains/HKG");
    return resolve(names);
  };
  Latest<const uptier::Setup> racing;
  racing.Set(setup);
  v1::ApplyManifestRequest request;
  request.set_text(kFleetManifest);
  request.set_prune(true);
  v1::ApplyManifestResponse response;
  ASSERT_OK(api::ApplyManifest({parts.publisher, racing, parts.clock},
                               {Role::kOperator, "", "admin"}, request, response));
  EXPECT_EQ(response.changes_size(), 13);
  EXPECT_EQ(Export(), kFleetManifest);
}

TEST_F(ManifestApiTest, AnyReplicaAppliesAndExportsTheNewestVersion) {
  if (service.config.database.empty()) GTEST_SKIP() << "replicas need PostgreSQL";
  TestService follower(clock);
  follower.config.database = service.config.database;
  follower.Start();
  ASSERT_OK(Apply(kFleetManifest));
  EXPECT_EQ(follower.Get("/v1/manifest")["/text"], kFleetManifest);
  follower.Ok("POST /v1/manifest", R"({"text": "version = 1", "prune": true})");
  EXPECT_EQ(Export(), empty);
}

TEST_F(ManifestApiTest, OnlyAnOperatorMayCall) {
  const std::string token = service.NewToken("zone", "shop");
  EXPECT_REFUSED(service.Http("GET /v1/manifest", "", token), 403, "an operator");
  EXPECT_REFUSED(service.Http("POST /v1/manifest", R"({"text": "version = 1"})", token), 403,
                 "an operator");
}

}  // namespace
}  // namespace uptier
