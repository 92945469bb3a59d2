// The whole service in the test's own process, on a simulated clock, with no port and no thread.
// Requests enter through the real HTTP router and authorizer.
//
//   SimulatedClock clock;
//   TestService service(clock);
//   service.config.failover.origins = kEnforced;
//   service.Start();
//   EXPECT_EQ(service.Http("PUT /v1/drains/IAD").status, 200);
//   service.Pass(absl::Minutes(15));
//   EXPECT_EQ(service.Get("/v1/status")["/drained"], R"(["IAD"])");

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "base/os/files.h"
#include "base/os/scheduler.h"
#include "service/api/parts.h"
#include "service/config/config.h"
#include "tests/support/simulated_clock.h"

namespace uptier {

class Router;
class Service;

inline constexpr char kAdminToken[] = "the-operators-token-for-tests-only";

// An HTTP response whose body is usually JSON.
struct JsonReply {
  int status = 0;
  std::string body;
  std::map<std::string, std::string> headers;

  // Returns the value at a JSON Pointer, such as "/nodes/0/pop": a string as its text, any other
  // value as compact JSON, and "<absent>" if there is none.
  std::string operator[](string_view pointer) const;

  // Returns the value at `field`, a JSON Pointer too, in each element of the array at `pointer`.
  std::vector<std::string> Each(string_view pointer, string_view field = "") const;

  // Returns the message of a refusal.
  std::string error() const { return (*this)["/errors/0/message"]; }

  friend std::ostream& operator<<(std::ostream& out, const JsonReply& reply) {
    return out << reply.status << " " << reply.body;
  }
};

// The state is in SQLite, or in PostgreSQL where test_database.h finds a server.
class TestService {
 public:
  // Configures the fleet and the ranges of scenario.h, with fetching off.
  explicit TestService(SimulatedClock& clock);
  ~TestService();

  // Writes a file into the service's own scratch folder, and returns its path.
  std::string Write(string_view name, string_view text) const;

  // Starts the service on `config`, or restarts it. A replica takes part in the election at once.
  void Start();

  // Shuts the service down, as SIGTERM does.
  void Stop();

  // Applies `config` and its files, as SIGHUP does. Returns why they were refused, if they were.
  absl::Status Reload();

  // Runs each job that is due, once.
  void RunDueJobs();

  // Advances the clock by `duration`, and runs the due jobs after each `step`.
  void Pass(absl::Duration duration, absl::Duration step = absl::Minutes(5));

  // Sends a request such as "GET /v1/upstream?ip=192.0.2.1". Nothing in it is percent-decoded.
  JsonReply Http(string_view request, string_view body = "", string_view token = kAdminToken) const;

  // As Http, but fails the test unless the status is 200.
  JsonReply Ok(string_view request, string_view body = "", string_view token = kAdminToken) const;
  JsonReply Get(string_view url) const { return Ok(absl::StrCat("GET ", url)); }

  // Creates a token, and returns its secret.
  std::string NewToken(string_view role, string_view subject = "") const;

  // Returns an origin's basis and upper tiers, as Summary of scenario.h does.
  std::string Tiers(string_view origin, string_view zone = "") const;

  // For calls that have no HTTP route, and for the parts themselves.
  const api::Parts& parts() const;
  Service& service() const { return *service_; }

  Config config;

  // What DNS names resolve to. Any other name fails, and no name server is ever asked.
  std::map<std::string, std::vector<IpAddress>> dns;

  // Runs each time the service sleeps, so that a test can act while a call is waiting.
  std::function<void()> while_sleeping = [] {};

  // Runs once, when the service next reads the clock, so that a test can act in the middle of a
  // job.
  std::function<void()> at_next_clock_reading;

 private:
  // The simulated clock as the service sees it, with `while_sleeping` run at each sleep.
  class ServiceClock final : public Clock {
   public:
    explicit ServiceClock(TestService& owner) : owner_(owner) {}
    absl::Time Now() const override {
      if (owner_.at_next_clock_reading) std::exchange(owner_.at_next_clock_reading, nullptr)();
      return owner_.clock_.Now();
    }
    bool Sleep(absl::Duration duration, const absl::Notification& stop) override {
      owner_.while_sleeping();
      return owner_.clock_.Sleep(duration, stop);
    }

   private:
    TestService& owner_;
  };

  absl::StatusOr<std::shared_ptr<const Setup>> LoadSetup() const;

  SimulatedClock& clock_;
  ServiceClock service_clock_{*this};
  const ScratchFolder folder_;
  std::unique_ptr<Service> service_;
  std::unique_ptr<Router> router_;
  std::unique_ptr<Scheduler> replica_jobs_;
  std::unique_ptr<Scheduler> jobs_;
};

}  // namespace uptier

// Expects a JsonReply to be a refusal with this HTTP status, whose message has the key words.
#define EXPECT_REFUSED(reply, http_status, words)              \
  do {                                                         \
    const ::uptier::JsonReply& refusal = (reply);              \
    EXPECT_EQ(refusal.status, http_status) << refusal;         \
    EXPECT_THAT(refusal.error(), ::testing::HasSubstr(words)); \
  } while (false)
