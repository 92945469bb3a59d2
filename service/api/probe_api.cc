#include "service/api/probe_api.h"

#include "base/text.h"
#include "proto/convert/convert.h"

namespace uptier::api {

absl::Status ReportProbes(const Call& call, const v1::ReportProbesRequest& request,
                          v1::ReportProbesResponse& response) {
  RETURN_IF_ERROR(call.RequireReporter());
  std::vector<RawSample> samples;
  samples.reserve(request.samples_size());
  for (const v1::Sample& sample : request.samples()) {
    const std::string& pop = sample.pop().empty() ? call.subject : sample.pop();
    if (call.role == Role::kPop && pop != call.subject && FoldCase(pop) != FoldCase(call.subject)) {
      return absl::PermissionDeniedError(
          absl::StrCat(call.subject, " may report only as itself, and not as ", Quote(pop)));
    }
    samples.push_back(
        {.pop = pop,
         .target = sample.target(),
         .rtt_ms = sample.rtt_ms(),
         .time = sample.has_time() ? std::optional(FromProto(sample.time())) : std::nullopt,
         .ttfb_ms = sample.ttfb_ms(),
         .zone = sample.zone()});
  }
  for (const auto& [outcome, count] :
       call.service.sample_buffer().Add(samples, call.service.clock().Now())) {
    call.service.metrics().CountSamples(outcome, count);
    if (outcome == kAccepted) {
      response.set_accepted(response.accepted() + count);
    } else {
      (*response.mutable_dropped())[outcome] += count;
    }
  }
  return absl::OkStatus();
}

}  // namespace uptier::api
