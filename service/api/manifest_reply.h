// Tells the caller of ApplyManifest what the manifest changes, and what follows from that.

#pragma once

#include "engine/plan/plan.h"
#include "service/manifest/drift.h"
#include "uptier/v1/manifest.pb.h"

namespace uptier::api {

// Adds the changes, and the entries that the manifest does not list.
void DescribeDrift(const Drift& drift, v1::ApplyManifestResponse& response);

// Adds the moves between the plans without and with the drift's changes, and the warnings.
void DescribeEffects(const Drift& drift, const Plan& before, const Plan& after,
                     v1::ApplyManifestResponse& response);

}  // namespace uptier::api
