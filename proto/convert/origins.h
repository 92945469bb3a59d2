// Converts named origins and nodes to and from messages of package uptier.v1.

#pragma once

#include <optional>

#include "engine/plan/plan.h"
#include "uptier/v1/origins.pb.h"

namespace uptier {

// Returns the registration in `message`. The caller must still call Normalize on it.
absl::StatusOr<Registration> FromProto(const v1::SetOriginRequest& message);
v1::SetOriginRequest ToProto(const Registration& registration);

v1::RegisteredOrigin RegisteredToProto(const NamedOrigin& origin, const Plan& plan);

// Returns what the nodes of `edge` need to serve the origin. The site has a purge log only if
// `purges_since` is set, and then leaves out the purges that this plan version had.
v1::Site SiteToProto(const NamedOrigin& origin, const Plan& plan, PopId edge,
                     std::optional<uint64_t> purges_since = std::nullopt);

// Returns the origin's log, without the entries that plan version `since` had. 0 leaves none out.
v1::PurgeLog PurgeLogToProto(const NamedOrigin& origin, uint64_t since);
// Returns the log in `message`. Its horizon also covers the entries that were left out.
PurgeLog FromProto(const v1::PurgeLog& message);

v1::Fleet FleetToProto(const Plan& plan, PopId edge);
// Returns the same in the form of Fleet.states_only.
v1::Fleet FleetStatesToProto(const Plan& plan, PopId edge);

// Returns Fleet.orders: a hash of the drains, pins, health and cut-over. An agent applies a version
// at once if this has changed.
uint64_t OverridesFingerprint(const Plan& plan);

}  // namespace uptier
