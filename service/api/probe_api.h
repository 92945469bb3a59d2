// The API handler for probes.proto, which documents the call.

#pragma once

#include "service/api/caller.h"
#include "service/api/parts.h"
#include "uptier/v1/probes.pb.h"

namespace uptier::api {

// Handles one message of the stream, and adds to the counts in `response`.
absl::Status ReportProbes(const ProbeParts& parts, const Caller& caller,
                          const v1::ReportProbesRequest& request,
                          v1::ReportProbesResponse& response);

}  // namespace uptier::api
