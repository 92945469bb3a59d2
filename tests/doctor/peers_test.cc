#include "doctor/peers.h"

#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

class PeersTest : public DoctorTest {
 protected:
  PeersTest() {
    servers["https://198.51.100.1:7443"] = {End::kAnswered, 502, Issue("FRA")};
    servers["https://198.51.100.3:7443"] = {End::kAnswered, 502, Issue("HKG")};
  }

  std::vector<std::string> WithSingapore(const VisitResult& result) {
    servers["https://198.51.100.2:7443"] = result;
    Findings findings;
    CheckPeers(fleet, settings, context, findings);
    return Problems(findings);
  }

  edge::View fleet = edge::ViewFrom("");
  edge::RenderSettings settings = {
      .bind_address = "198.51.100.1", .tier_certificate = "fra.pem", .tier_ca_file = ca_file};
  VisitResult well = {End::kAnswered, 502, Issue("SIN")};
};

TEST_F(PeersTest, AreTriedAsTheCacheWould) {
  EXPECT_THAT(WithSingapore(well), IsEmpty());
  ASSERT_EQ(visits.size(), 3);
  EXPECT_EQ(visits[0].from, Ip("198.51.100.1"));
  EXPECT_EQ(visits[0].certificate, "fra.pem");
}

TEST_F(PeersTest, EachFailureHasItsCause) {
  for (const auto& [result, words] : std::vector<std::pair<VisitResult, std::string>>{
           {{End::kRefused}, "198.51.100.2:7443 refuses"},
           {{End::kUnreachable}, "Let TCP from 198.51.100.1 through to port 7443"},
           {{End::kNoHandshake}, "does not speak TLS"},
           {{End::kSilent, 0, well.chain}, "does not answer"},
           {{End::kHungUp, 0, well.chain}, "does not take this node for a peer"},
           {{End::kAnswered, 403, well.chain}, "does not take this node for a peer"},
           {{End::kAnswered, 502, Issue("HKG")}, "not for the name sin"},
           {{End::kAnswered, 502, Issue("SIN", -1)}, "has expired"},
           {{End::kAnswered, 502, TestCertificate("SIN", nullptr).Pem()}, "is not signed"}}) {
    EXPECT_THAT(WithSingapore(result), Only("fault sin-1", words));
  }
  EXPECT_THAT(WithSingapore({End::kNotTried}), Only("warning sin-1", "not checked"));
}

TEST_F(PeersTest, APeerWithTlsIsFoundFromANodeWithout) {
  settings = {};
  servers["http://198.51.100.1:7443"] = servers["http://198.51.100.3:7443"] = {End::kAnswered, 200};
  servers["http://198.51.100.2:7443"] = {End::kHungUp};
  EXPECT_THAT(WithSingapore(well), Only("fault sin-1", "speaks TLS, and this node does not"));
}

TEST_F(PeersTest, ADrainedPeerMayBeOff) {
  fleet.peers[1].drained = true;
  EXPECT_THAT(WithSingapore({End::kRefused}), Only("warning sin-1", "refuses"));
}

TEST_F(PeersTest, ANodeNeedNotReachItselfButMustListen) {
  servers["https://198.51.100.1:7443"] = {End::kUnreachable};
  EXPECT_THAT(WithSingapore(well), IsEmpty());
  servers["https://198.51.100.1:7443"] = {End::kRefused};
  EXPECT_THAT(WithSingapore(well), Only("fault fra-1", "refuses"));
}

}  // namespace
}  // namespace uptier::doctor
