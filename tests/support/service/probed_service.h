// A fixture in which PoPs probe a TestService every five minutes, over days of simulated time.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "service/app/service.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/service/test_service.h"

namespace uptier {

class ProbedServiceTest : public testing::Test {
 protected:
  // From now on, two PoPs probe these addresses, and the faster is 1 ms away.
  void Probe(std::initializer_list<const char*> addresses, const char* faster, const char* slower) {
    for (const char* ip : addresses) probes[ip] = {{faster, ip, 1}, {slower, ip, 250}};
  }

  void Pass(absl::Duration duration) {
    for (const absl::Time end = clock.Now() + duration; clock.Now() < end;) {
      for (const auto& [ip, samples] : probes) sample_buffer().Add(samples, clock.Now());
      service.Pass(absl::Minutes(5));
    }
  }

  std::string Region(string_view name) const { return RegionSummary(*plan(), name); }

  // Returns the result of a query for one number.
  int64_t QueryInt(string_view sql) const {
    return service.service().store().Read([&](Database& db) { return db.QueryInt(sql); }).value();
  }

  std::shared_ptr<const Plan> plan() const { return service.service().plan(); }
  SampleBuffer& sample_buffer() const {
    return static_cast<const api::ProbeParts&>(service.parts()).sample_buffer;
  }

  SimulatedClock clock;
  TestService service{clock};
  std::map<std::string, std::vector<RawSample>> probes;  // By address.
};

}  // namespace uptier
