// The calls that a node's agent makes, with synthetic content. No probe or check is sent.

#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

#include "absl/time/clock.h"
#include "bench/synthetic.h"
#include "edge/connection.h"
#include "uptier/v1/failover.pb.h"
#include "uptier/v1/fleet.pb.h"
#include "uptier/v1/traffic.pb.h"

namespace uptier::bench {

inline constexpr absl::Duration kAgentTimeout = absl::Minutes(5);

inline absl::Status FetchAssignment(edge::Connection& service, const std::string& node) {
  v1::GetAssignmentRequest request;
  v1::GetAssignmentResponse response;
  request.set_node(node);
  return service.Call(request, response, kAgentTimeout);
}

// Reports that every target is up, but for those at the `dead` addresses. Returns the check
// interval.
inline absl::StatusOr<absl::Duration> ReportChecks(edge::Connection& service,
                                                   const std::string& node,
                                                   const std::set<std::string>& dead = {}) {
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
    const auto is_dead = [&](const auto& server) { return dead.contains(server.ip()); };
    result.set_sight(std::ranges::all_of(target.servers(), is_dead) ? "down" : "up");
  }
  RETURN_IF_ERROR(service.Call(results, response, kAgentTimeout));
  return absl::Milliseconds(duty.interval_ms());
}

// Reports 1,000 requests for 50 of the hostnames h0.example to h99999.example, which are drawn by
// Zipf's law. Returns the interval between reports.
inline absl::StatusOr<absl::Duration> ReportSomeTraffic(edge::Connection& service,
                                                        const std::string& node,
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

}  // namespace uptier::bench
