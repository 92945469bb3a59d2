// What every check is given: the world outside the process, which tests replace, and the choice of
// origins.

#pragma once

#include <google/protobuf/message.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/os/clock.h"
#include "base/parallel.h"
#include "doctor/findings.h"
#include "doctor/visit.h"

namespace uptier::doctor {

struct Context {
  // Both functions must be thread-safe.
  std::function<absl::Status(const google::protobuf::Message&, google::protobuf::Message&)> call;
  std::function<VisitResult(const Visit&)> visit;
  Clock& clock;

  // The hostnames whose origins are to be tried. With none, the first `limit` are.
  std::vector<std::string> hostnames;
  size_t limit = 100;

  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request) const {
    Response response;
    RETURN_IF_ERROR(call(request, response));
    return response;
  }

  // Returns whether `hostname` is among `hostnames`, or there are none.
  bool Selects(const std::string& hostname) const {
    return hostnames.empty() || std::ranges::count(hostnames, hostname) > 0;
  }
};

// Calls `work` with each number below `count`, many at once, since each waits on the network.
// `work` returns a list of findings, which are added to `findings`.
void AddFromEach(size_t count, Findings& findings, const auto& work) {
  constexpr size_t kMostAtOnce = 32;
  std::vector<std::vector<Finding>> found(count);
  ForEachInParallel(count, std::min(count, kMostAtOnce), [&](size_t i) { found[i] = work(i); });
  for (std::vector<Finding>& some : found) {
    for (Finding& finding : some) findings.Add(std::move(finding));
  }
}

}  // namespace uptier::doctor
