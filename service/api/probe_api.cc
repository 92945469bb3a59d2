#include "service/api/probe_api.h"

#include "base/os/clock.h"
#include "base/text.h"
#include "proto/convert/convert.h"
#include "service/planning/sample_buffer.h"
#include "service/telemetry/metrics.h"

namespace uptier::api {

absl::Status ReportProbes(const ProbeParts& parts, const Caller& caller,
                          const v1::ReportProbesRequest& request,
                          v1::ReportProbesResponse& response) {
  RETURN_IF_ERROR(caller.RequireReporter());
  std::vector<RawSample> samples;
  samples.reserve(request.samples_size());
  for (const v1::Sample& sample : request.samples()) {
    const std::string& pop = sample.pop().empty() ? caller.subject : sample.pop();
    if (caller.role == Role::kPop && pop != caller.subject &&
        FoldCase(pop) != FoldCase(caller.subject)) {
      return absl::PermissionDeniedError(
          absl::StrCat(caller.subject, " may report only as itself, and not as ", Quote(pop)));
    }
    samples.push_back(
        {.pop = pop,
         .target = sample.target(),
         .rtt_ms = sample.rtt_ms(),
         .time = sample.has_time() ? std::optional(FromProto(sample.time())) : std::nullopt,
         .ttfb_ms = sample.ttfb_ms(),
         .zone = sample.zone()});
  }
  for (const auto& [outcome, count] : parts.sample_buffer.Add(samples, parts.clock.Now())) {
    parts.metrics.CountSamples(outcome, count);
    if (outcome == kAccepted) {
      response.set_accepted(response.accepted() + count);
    } else {
      (*response.mutable_dropped())[outcome] += count;
    }
  }
  return absl::OkStatus();
}

}  // namespace uptier::api
