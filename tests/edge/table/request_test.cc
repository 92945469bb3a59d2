#include "edge/table/request.h"

#include <random>

#include "base/purge/purge_key.h"
#include "tests/edge/table/test_node.h"

namespace uptier::table {
namespace {

std::string Purge(uint64_t key, int serial, const std::string& rest = "") {
  return absl::StrCat("purges { key: ", key, " serial: ", serial, " ", rest, " } ");
}

std::string Shop(int serial, const std::string& log) {
  return edge::SiteText("shop",
                        absl::StrCat("via: 'SIN' servers { ip: '203.0.113.7' port: 80 weight: 1 } ",
                                     "purge_log { serial: ", serial, " ", log, " }"));
}

uptier_purge_state Check(const RequestPointer& request, const Lines& stored) {
  return uptier_check_stored(request.get(), FieldList(stored).get());
}

TEST(Request, TheMostSpecificNameWinsAndEachHasItsOwnKeys) {
  const TestNode node(
      "sites { hostname: '*.a.example' host_header: '*.a.example' }"
      "sites { hostname: '*.b.a.example' host_header: 'b.example' }"
      "sites { hostname: 'c.b.a.example' host_header: 'c.example' }");
  const auto site = [&](string_view name) {
    return View(uptier_find_site(node.get(), Text(name)));
  };
  EXPECT_EQ(site("c.b.a.example"), "c.b.a.example");
  EXPECT_EQ(site("d.c.b.a.example"), ".b.a.example");
  EXPECT_EQ(site("b.a.example"), ".a.example");
  for (const string_view name :
       {"a.example", ".a.example", "*.a.example", "x y.a.example", "x..a.example", ""})
    EXPECT_EQ(site(name), "") << name;
  EXPECT_EQ(View(node.Begin("/", {}, "GET", "x.a.example")->generation), "*.a.example");
  EXPECT_EQ(node.Begin("/", {}, "GET", "other.example"), nullptr);
}

TEST(Request, APeerIsTrustedByItsAddressAndItsOwnPop) {
  const auto trusts = [](const TestNode& node, string_view ip, string_view name) {
    sockaddr_storage address = {};
    Address::Parse(ip).value_or(Address()).CopyTo(address);
    return uptier_trusts(node.get(), reinterpret_cast<sockaddr*>(&address), Text(name));
  };
  const TestNode with_tls;
  EXPECT_TRUE(trusts(with_tls, "198.51.100.2", "SIN"));
  EXPECT_FALSE(trusts(with_tls, "198.51.100.2", "HKG"));
  EXPECT_FALSE(trusts(with_tls, "198.51.100.9", "SIN"));
  const TestNode plain("", {});
  EXPECT_TRUE(trusts(plain, "198.51.100.2", ""));
  EXPECT_FALSE(trusts(plain, "198.51.100.0", ""));
}

TEST(Request, AnObjectIsPurgedByWhatCoversItAndIsNewerThanItsStamp) {
  const TestNode node(Shop(50, "horizon: 10 " + Purge(UrlKey("shop.example/a"), 20) +
                                   Purge(PrefixKey("shop.example/p"), 30, "prefix_bytes: 14") +
                                   Purge(TagKey("t"), 40) + Purge(TagKey("t"), 50, "soft: true")));
  const auto check = [&](string_view target, const std::string& stamp,
                         const std::string& tags = "") {
    return Check(node.Begin(target), {{"Uptier-Stamp", stamp + " 123"}, {"surrogate-key", tags}});
  };
  EXPECT_EQ(check("/b", "9"), UPTIER_PURGED);
  EXPECT_EQ(check("/b", "10"), UPTIER_CURRENT);
  EXPECT_EQ(check("/%61?q", "19"), UPTIER_PURGED);
  EXPECT_EQ(check("/a", "20"), UPTIER_CURRENT);
  EXPECT_EQ(check("/pq/r", "29"), UPTIER_PURGED);
  EXPECT_EQ(check("/b", "39", "x T"), UPTIER_PURGED);
  EXPECT_EQ(check("/b", "49", "x T"), UPTIER_SOFT_PURGED);
  EXPECT_EQ(check("/b", "50", "x T"), UPTIER_CURRENT);
}

TEST(Request, APeerWithAnotherOriginAndOtherPurgesIsDeclined) {
  const TestNode node(Shop(5, ""));
  const auto source = [&](const std::string& terms, const std::string& serial,
                          const std::string& target = "/a") {
    return node
        .BeginFromPeer({{"Uptier-Site", "shop.example"},
                        {"Uptier-Terms", terms},
                        {"Uptier-Target", target},
                        {"Uptier-Hop", "fill;purges=" + serial + ",0,0 lookup="}})
        ->source;
  };
  EXPECT_EQ(source("0", "6"), UPTIER_PEER);
  EXPECT_EQ(source("1", "5"), UPTIER_PEER);
  EXPECT_EQ(source("1", "6"), UPTIER_PEER_DECLINED);
  EXPECT_EQ(source("0", "5", "/a HTTP/1.0"), UPTIER_PEER_DECLINED);
  EXPECT_EQ(node.BeginFromPeer({})->source, UPTIER_PEER_DECLINED);
}

// An edge and an upper tier with one object each, which hear of each purge at different times.
class TwoTiers {
 public:
  void PurgeAtOrigin(uint64_t key) {
    ++revision_;
    updates_.push_back(
        Shop(revision_, Purge(key, revision_, key == kPrefix ? "prefix_bytes: 13" : "")));
  }
  void Hear(bool at_edge) {
    Tier& tier = at_edge ? edge_ : upper_;
    if (tier.heard < std::ssize(updates_)) tier.node.Publish(updates_[tier.heard++]);
  }
  void EvictFromEdge() { edge_.stored.clear(); }
  int heard_by_edge() const { return edge_.heard; }

  // Returns the revision that a client of the edge gets.
  int Get() {
    const RequestPointer request = edge_.node.Begin();
    if (edge_.stored.empty() || Check(request, edge_.stored) != UPTIER_CURRENT) {
      const uptier_hop* hop = FirstHop(request);
      for (uptier_outcome outcome = UPTIER_OUT_OF_DATE; outcome != UPTIER_ANSWERED;) {
        EXPECT_TRUE(hop->is_peer) << "the upper tier's second answer must do";
        edge_.stored = AskUpperTier(Forward(request));
        outcome = uptier_check_reply(request.get(), FieldList(edge_.stored).get());
        if (outcome != UPTIER_ANSWERED) hop = uptier_next_hop(request.get(), outcome);
      }
      edge_.stored.front() = {"Uptier-Stamp", std::to_string(request->stamp)};
    }
    return std::stoi(edge_.stored.back().second);
  }

  static inline const uint64_t kPrefix = PrefixKey("shop.example/");

 private:
  struct Tier {
    TestNode node{Shop(0, "")};
    int heard = 0;
    Lines stored;
  };

  Lines AskUpperTier(const Lines& sent) {
    const RequestPointer request = upper_.node.BeginFromPeer(sent);
    if (upper_.stored.empty() || Check(request, upper_.stored) != UPTIER_CURRENT)
      upper_.stored = {{"Uptier-Stamp", std::to_string(request->stamp)},
                       {"Cache-Tag", "t"},
                       {"Revision", std::to_string(revision_)}};
    const FieldList stored(upper_.stored);
    const uptier_reply reply = {200, UPTIER_FRESH, stored.get()};
    Lines lines = LinesOf(uptier_reply_to_peer(request.get(), &reply));
    lines.push_back(upper_.stored.back());
    return lines;
  }

  int revision_ = 0;
  std::vector<std::string> updates_;
  Tier edge_;
  Tier upper_;
};

TEST(Request, AnEdgeNeverServesFromBeforeAPurgeThatItHasHeardOf) {
  const std::array keys = {UrlKey("shop.example/a"), TwoTiers::kPrefix, TagKey("t"), kWholeSiteKey};
  std::mt19937 random(1);
  TwoTiers tiers;
  for (int step = 0; step < 600; ++step) {
    const auto draw = random() % 10;
    if (draw < 2) tiers.PurgeAtOrigin(keys[random() % keys.size()]);
    if (draw >= 2 && draw < 7) tiers.Hear(draw < 6);
    if (draw == 7) tiers.EvictFromEdge();
    if (random() % 2 == 0) {
      ASSERT_GE(tiers.Get(), tiers.heard_by_edge()) << step;
    }
  }
}

}  // namespace
}  // namespace uptier::table
