// Makes the calls of a large fleet's agents to a service on loopback, and sends no probe or check.
// bench/costs.py starts it. The nodes are named n0, n1 and so on.
//
//   agent_load HOST:PORT TOKEN NODES assignments    each node fetches its probe assignment
//   agent_load HOST:PORT TOKEN NODES checks         each node reports all well, over one interval
//   agent_load HOST:PORT TOKEN NODES traffic        each node reports its traffic, over 10 s

#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "bench/synthetic.h"
#include "edge/connection.h"
#include "uptier/v1/failover.pb.h"
#include "uptier/v1/fleet.pb.h"
#include "uptier/v1/traffic.pb.h"

namespace uptier::bench {
namespace {

constexpr absl::Duration kAgentTimeout = absl::Minutes(5);

absl::Status FetchAssignment(edge::Connection& service, const std::string& node) {
  v1::GetAssignmentRequest request;
  v1::GetAssignmentResponse response;
  request.set_node(node);
  return service.Call(request, response, kAgentTimeout);
}

// Returns the check interval.
absl::StatusOr<absl::Duration> ReportAllWell(edge::Connection& service, const std::string& node) {
  v1::GetDutyRequest request;
  v1::GetDutyResponse duty;
  request.set_node(node);
  request.set_part("pops");
  RETURN_IF_ERROR(service.Call(request, duty, kAgentTimeout));
  v1::TestifyRequest results;
  v1::TestifyResponse response;
  results.set_node(node);
  results.set_part("pops");
  results.set_stamp(duty.stamp());
  for (const v1::GetDutyResponse::Target& target : duty.targets()) {
    v1::TestifyRequest::Finding& result = *results.add_findings();
    result.set_id(target.id());
    result.set_sight("up");
  }
  RETURN_IF_ERROR(service.Call(results, response, kAgentTimeout));
  return absl::Milliseconds(duty.interval_ms());
}

// Reports 1,000 requests for 50 of the hostnames h0.example to h99999.example, which are drawn by
// Zipf's law. Returns the interval between reports.
absl::StatusOr<absl::Duration> ReportSomeTraffic(edge::Connection& service, const std::string& node,
                                                 Synthetic& synthetic) {
  v1::ReportTrafficRequest request;
  v1::ReportTrafficResponse response;
  request.set_node(node);
  request.set_series("load");
  request.set_batch(absl::ToUnixMicros(absl::Now()));
  for (int i = 0; i < 50; ++i) {
    const auto rank = static_cast<int>(std::pow(100'000, synthetic.Between(0, 1))) - 1;
    for (const auto& [event, result] :
         {std::pair("client", "hit"), {"client", "miss"}, {"fetch", "answered"}}) {
      v1::ReportTrafficRequest::Row& row = *request.add_rows();
      row.set_hostname(absl::StrCat("h", rank, ".example"));
      row.set_event(event);
      row.set_result(result);
      row.set_count(10);
      row.set_bytes(400'000);
      for (int range = 0; range < 10; ++range) row.add_first_byte(1);
      row.set_first_byte_total_ms(1500);
    }
  }
  RETURN_IF_ERROR(service.Call(request, response, kAgentTimeout));
  return absl::Seconds(10);
}

// Prints the longest time that a node waited, in seconds.
absl::Status RunAgents(const std::vector<std::string>& arguments) {
  int nodes = 0;
  if (arguments.size() != 4 || !absl::SimpleAtoi(arguments[2], &nodes))
    return BadInput("usage: agent_load HOST:PORT TOKEN NODES assignments|checks|traffic");
  ASSIGN_OR_RETURN(const Endpoint endpoint, Endpoint::Parse(arguments[0]));
  if (!endpoint.is_loopback()) return BadInput("the service must be on loopback");
  edge::Connection service({.server = arguments[0], .token = arguments[1]});
  const absl::Time start = absl::Now();
  absl::Duration longest;
  Synthetic synthetic;
  for (int node = 0; node < nodes; ++node) {
    const absl::Time began = absl::Now();
    absl::Duration interval;
    if (arguments[3] == "checks") {
      ASSIGN_OR_RETURN(interval, ReportAllWell(service, absl::StrCat("n", node)));
    } else if (arguments[3] == "traffic") {
      ASSIGN_OR_RETURN(interval, ReportSomeTraffic(service, absl::StrCat("n", node), synthetic));
    } else {
      RETURN_IF_ERROR(FetchAssignment(service, absl::StrCat("n", node)));
    }
    longest = std::max(longest, absl::Now() - began);
    absl::SleepFor(start + interval * (node + 1) / nodes - absl::Now());
  }
  std::cout << absl::ToDoubleSeconds(longest) << '\n';
  return absl::OkStatus();
}

}  // namespace
}  // namespace uptier::bench

int main(int argc, char** argv) {
  return uptier::bench::ExitStatus(uptier::bench::RunAgents({argv + 1, argv + argc}));
}
