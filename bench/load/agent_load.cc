// Makes the calls of a large fleet's agents to a service on loopback, and sends no probe or check.
// bench/costs.py starts it. The nodes are named n0, n1 and so on.
//
//   agent_load HOST:PORT TOKEN NODES assignments    each node fetches its probe assignment
//   agent_load HOST:PORT TOKEN NODES checks         each node reports all well, over one interval
//   agent_load HOST:PORT TOKEN NODES traffic        each node reports its traffic, over 10 s

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "bench/load/agent_calls.h"

namespace uptier::bench {
namespace {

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
      ASSIGN_OR_RETURN(interval, ReportChecks(service, absl::StrCat("n", node)));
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
