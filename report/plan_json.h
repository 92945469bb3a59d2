// A plan's parts as JSON, the same for `uptier plan` and for the HTTP API.

#pragma once

#include "base/format/json_writer.h"
#include "engine/plan/plan.h"

namespace uptier {

// Each function writes fields into an object that the caller has opened. Unless `edge` is kNoPop,
// the upper tiers are those that the edge uses, and its route is added.
void WriteOriginFields(const Decision& decision, const Plan& plan, PopId edge, JsonWriter& json);
void WriteRegionFields(RegionId region, const Plan& plan, PopId edge, JsonWriter& json);

}  // namespace uptier
