#include "service/failover/dns_updater.h"

#include <arpa/inet.h>
// Without this, ldns defines `bool` and `true` as macros for the rest of the unit.
#define HAVE_STDBOOL_H
#include <ldns/ldns.h>

#include <cstdlib>

#include "tests/service/failover/loopback_servers.h"
#include "tests/service/failover/simulated_witnesses.h"

namespace uptier {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr char kTsigSecret[] = "YSBrZXkgZm9yIHRlc3RzIG9ubHk=";

// Accepts every update, unless `refusing` is set. tests/e2e/standby_test.py has a real name server.
class TestNameServer {
 public:
  const Endpoint& endpoint() const { return server_.endpoint(); }

  // Returns the records that accepted updates have added, each as "ADDRESS for TTL".
  std::vector<std::string> added() const {
    const absl::MutexLock lock(&mutex_);
    return added_;
  }

  std::atomic<bool> refusing = false;

 private:
  void Serve(int fd) {
    uint16_t length = 0;
    if (recv(fd, &length, sizeof length, MSG_WAITALL) != sizeof length) return;
    const std::string wire = ReceiveBytes(fd, ntohs(length));
    ldns_pkt* update = nullptr;
    ASSERT_EQ(ldns_wire2pkt(&update, reinterpret_cast<const uint8_t*>(wire.data()), wire.size()),
              LDNS_STATUS_OK);
    const ldns_rr_list* changes = ldns_pkt_authority(update);
    for (size_t i = 0; !refusing && i < ldns_rr_list_rr_count(changes); ++i) {
      const ldns_rr* change = ldns_rr_list_rr(changes, i);
      if (ldns_rr_get_class(change) != LDNS_RR_CLASS_IN) continue;
      char* address = ldns_rdf2str(ldns_rr_rdf(change, 0));
      const absl::MutexLock lock(&mutex_);
      added_.push_back(absl::StrCat(address, " for ", ldns_rr_ttl(change)));
      std::free(address);
    }
    Answer(fd, update);
    ldns_pkt_free(update);
  }

  void Answer(int fd, const ldns_pkt* update) const {
    ldns_pkt* reply = ldns_pkt_new();
    ldns_pkt_set_id(reply, ldns_pkt_id(update));
    ldns_pkt_set_qr(reply, true);
    ldns_pkt_set_opcode(reply, LDNS_PACKET_UPDATE);
    ldns_pkt_set_rcode(reply, refusing ? LDNS_RCODE_REFUSED : LDNS_RCODE_NOERROR);
    ldns_pkt_push_rr(reply, LDNS_SECTION_QUESTION,
                     ldns_rr_clone(ldns_rr_list_rr(ldns_pkt_question(update), 0)));
    constexpr size_t kMacField = 3;
    ldns_pkt_tsig_sign(reply, "uptier", kTsigSecret, /*fudge=*/300, "hmac-sha256.",
                       ldns_rr_rdf(ldns_pkt_tsig(update), kMacField));
    uint8_t* wire = nullptr;
    size_t size = 0;
    ldns_pkt2wire(&wire, reply, &size);
    const uint16_t length = htons(static_cast<uint16_t>(size));
    send(fd, &length, sizeof length, MSG_NOSIGNAL | MSG_MORE);
    send(fd, wire, size, MSG_NOSIGNAL);
    std::free(wire);
    ldns_pkt_free(reply);
  }

  mutable absl::Mutex mutex_;
  std::vector<std::string> added_;
  LoopbackServer server_{[this](int fd) { Serve(fd); }};
};

class DnsUpdaterTest : public WitnessedTest {
 protected:
  DnsUpdaterTest() {
    service.config.failover.dns = {
        {kSite,
         {"direct.shop.example", "shop.example", name_server.endpoint()},
         service.Write("key", absl::StrCat("hmac-sha256:uptier:", kTsigSecret))}};
    service.Start();
    Register(WithStandby());
  }

  TestNameServer name_server;
};

TEST_F(DnsUpdaterTest, ARecordIsLeftAloneUntilTheFirstSwitchAndThenWrittenOnceForEach) {
  Pass(kInterval);
  EXPECT_THAT(name_server.added(), IsEmpty());
  for (const char* to : {"standby", "main"}) {
    Switch(to);
    Pass(kInterval);
  }
  service.Start();
  Pass(kInterval);
  EXPECT_THAT(name_server.added(), ElementsAre("198.18.128.10 for 60", "198.18.0.10 for 60"));
  EXPECT_EQ(Alerts(), "");
}

TEST_F(DnsUpdaterTest, AFailedUpdateIsAnAlertAndIsTriedAgainAfterARestart) {
  name_server.refusing = true;
  Switch("standby");
  Pass(kInterval);
  EXPECT_THAT(Alerts(), AllOf(HasSubstr("direct.shop.example"), HasSubstr("REFUSED")));
  name_server.refusing = false;
  service.Start();
  Pass(kInterval);
  EXPECT_THAT(name_server.added(), ElementsAre("198.18.128.10 for 60"));
  EXPECT_EQ(Alerts(), "");
}

TEST_F(DnsUpdaterTest, TheNameThatTheOriginIsRegisteredUnderIsNeverOverwritten) {
  service.dns["direct.shop.example"] = {Ip(kMainServer)};
  Register(WithStandby("", "direct.shop.example"));
  Switch("standby");
  Pass(kInterval);
  EXPECT_THAT(Alerts(), HasSubstr("registered under that name"));
  EXPECT_THAT(name_server.added(), IsEmpty());
}

}  // namespace
}  // namespace uptier
