// A service with simulated witnesses. They fetch their check assignments and report through the API
// as agents do, but look each result up in `down` and `hanging`, and send no packet.

#pragma once

#include <list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "service/api/failover_api.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {

inline constexpr char kSite[] = "www.shop.example";
inline constexpr char kSitePath[] = "/v1/zones/shop/origins/www.shop.example";
inline constexpr char kMainServer[] = "198.18.0.10";       // In us-east-1.
inline constexpr char kStandbyServer[] = "198.18.128.10";  // In ap-southeast-1.

// The address of each PoP's node.
inline constexpr char kFra[] = "198.51.100.1";
inline constexpr char kIad[] = "198.51.100.2";
inline constexpr char kOrd[] = "198.51.100.3";
inline constexpr char kSin[] = "198.51.100.4";

class WitnessedTest : public testing::Test {
 protected:
  static constexpr absl::Duration kInterval = WitnessPolicy().interval;
  static inline const absl::Duration kHold = 3 * kInterval;

  // Long enough for witnesses to confirm a failure and for the service to act on it.
  static inline const absl::Duration kDetection = 2 * kInterval;

  WitnessedTest() {
    service.config.files.pops = service.Write(
        "pops.csv",
        "pop,lat,lon,asn\nFRA,50,9,64501\nIAD,39,-77,64502\nORD,42,-88,64503\nSIN,1,104,64504\n");
    service.config.files.allowed_ranges = {IpPrefix::Parse("127.0.0.1/32").value()};
    service.config.failover.policy.hold = kHold;
    service.config.failover.witnesses = {{.name = "home", .facility = "home", .asn = 4200000000}};
    service.Start();
  }

  void Enrol(const char* pop, const char* ip) const {
    service.Ok(absl::StrFormat("POST /v1/nodes?node=%s&pop=%s&ip=%s", pop, pop, ip));
  }

  void StartWitness(Role role, const std::string& name) {
    for (const char* part : {"pops", "origins", "newcomers"})
      loops_.push_back({{role, name, name}, part, clock.Now()});
  }

  // Enrols FRA, IAD and ORD, and runs their witnesses until the service relies on them.
  void StartFleet() {
    for (const auto& [pop, ip] : {std::pair{"FRA", kFra}, {"IAD", kIad}, {"ORD", kOrd}}) {
      Enrol(pop, ip);
      StartWitness(Role::kPop, pop);
    }
    Pass(kDetection);
  }

  void StopWitnesses() { loops_.clear(); }

  // Runs the witnesses and the service's jobs, a second at a time.
  void Pass(absl::Duration duration) {
    for (const absl::Time end = clock.Now() + duration; clock.Now() < end;) {
      RunWitnesses();
      service.Pass(absl::Seconds(1));
    }
  }

  // Has each witness begin a turn, or end one, if that is due.
  void RunWitnesses() {
    for (Loop& loop : loops_) {
      ReportIfDone(loop);
      if (!loop.results && loop.next_turn <= clock.Now()) Check(loop);
      ReportIfDone(loop);
    }
  }

  // Returns the body that registers a site with a standby. `rest` holds further JSON fields.
  static std::string WithStandby(string_view rest = "", string_view main = kMainServer,
                                 string_view standby = kStandbyServer) {
    return absl::StrFormat(R"({"members": [{"name": "%s"}, {"name": "%s", "standby": true}]%s%s})",
                           main, standby, rest.empty() ? "" : ",", rest);
  }

  JsonReply Register(string_view body) const {
    return service.Ok(absl::StrCat("PUT ", kSitePath), body);
  }

  JsonReply Switch(string_view to, string_view token = kAdminToken) const {
    return service.Http(absl::StrCat("POST ", kSitePath, "/switch?to=", to), "", token);
  }

  // Returns the addresses that the site's traffic goes to.
  std::string Serving() const {
    return absl::StrJoin(service.Get(kSitePath).Each("/result/addresses"), " ");
  }

  JsonReply Health() const { return service.Get("/v1/health"); }
  std::string Alerts() const { return absl::StrJoin(Health().Each("/alerts"), "\n"); }

  // Returns the events of one kind, newest first.
  std::vector<JsonReply> Events(string_view kind) const {
    std::vector<JsonReply> events;
    for (const std::string& event : service.Get("/v1/events?all=true").Each("/events")) {
      if (const JsonReply json = {.body = event}; json["/kind"] == kind) events.push_back(json);
    }
    return events;
  }

  SimulatedClock clock;
  TestService service{clock};
  std::set<std::string> down;     // The addresses that refuse connections.
  std::set<std::string> hanging;  // The addresses that never answer.

 private:
  // An agent checks each part of its assignments in a loop of its own.
  struct Loop {
    Caller caller;
    std::string part;
    absl::Time next_turn;
    std::optional<v1::TestifyRequest> results;
    absl::Time done;
  };

  static void Identify(const Loop& loop, auto& request) {
    *(loop.caller.role == Role::kPop ? request.mutable_node() : request.mutable_witness()) =
        loop.caller.subject;
    request.set_part(loop.part);
  }

  void Check(Loop& loop) {
    v1::GetDutyRequest request;
    Identify(loop, request);
    v1::GetDutyResponse assigned;
    ASSERT_OK(api::GetDuty(service.parts(), loop.caller, request, assigned));
    loop.next_turn = clock.Now() + absl::Milliseconds(assigned.interval_ms());
    loop.done = clock.Now();
    v1::TestifyRequest& results = loop.results.emplace();
    Identify(loop, results);
    results.set_stamp(assigned.stamp());
    int peers = 0;
    int peers_lost = 0;
    for (const v1::GetDutyResponse::Target& target : assigned.targets()) {
      bool up = false;
      for (const v1::GetDutyResponse::Server& server : target.servers()) {
        up |= !down.contains(server.ip()) && !hanging.contains(server.ip());
        // Hanging servers can hold CheckReach for a whole interval, and every result with it.
        if (hanging.contains(server.ip())) loop.done = loop.next_turn;
      }
      v1::TestifyRequest::Finding& result = *results.add_findings();
      result.set_id(target.id());
      result.set_sight(up ? "up" : "down");
      result.set_detail(up ? "" : "refused");
      peers += target.own_peer() ? 1 : 0;
      peers_lost += target.own_peer() && !up ? 1 : 0;
    }
    results.set_unfit(peers >= 2 && peers_lost == peers);
  }

  void ReportIfDone(Loop& loop) const {
    if (!loop.results || loop.done > clock.Now()) return;
    v1::TestifyResponse response;
    ASSERT_OK(api::Testify(service.parts(), loop.caller, *loop.results, response));
    loop.results.reset();
  }

  std::list<Loop> loops_;
};

}  // namespace uptier
