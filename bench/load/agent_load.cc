// Makes the calls of a large fleet's agents to a service on loopback, and sends no probe or check.
// bench/costs.py starts it. The nodes are named n0, n1 and so on.
//
//   agent_load HOST:PORT TOKEN NODES assignments    each node fetches its probe assignment
//   agent_load HOST:PORT TOKEN NODES checks         each node reports all well, over one interval

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "bench/synthetic.h"
#include "edge/connection.h"
#include "uptier/v1/failover.pb.h"
#include "uptier/v1/fleet.pb.h"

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

// Prints the longest time that a node waited, in seconds.
absl::Status RunAgents(const std::vector<std::string>& arguments) {
  int nodes = 0;
  if (arguments.size() != 4 || !absl::SimpleAtoi(arguments[2], &nodes))
    return BadInput("usage: agent_load HOST:PORT TOKEN NODES assignments|checks");
  ASSIGN_OR_RETURN(const Endpoint endpoint, Endpoint::Parse(arguments[0]));
  if (!endpoint.is_loopback()) return BadInput("the service must be on loopback");
  edge::Connection service({.server = arguments[0], .token = arguments[1]});
  const absl::Time start = absl::Now();
  absl::Duration longest;
  for (int node = 0; node < nodes; ++node) {
    const absl::Time began = absl::Now();
    absl::Duration interval;
    if (arguments[3] == "checks") {
      ASSIGN_OR_RETURN(interval, ReportAllWell(service, absl::StrCat("n", node)));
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
