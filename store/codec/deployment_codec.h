// Converts the deployment and the health, which are parts of the operator state, to and from their
// stored messages.

#pragma once

#include "model/deployment.h"
#include "model/health.h"
#include "stored.pb.h"

namespace uptier {

stored::Deployment ToStored(const Deployment& deployment);
absl::StatusOr<Deployment> FromStored(const stored::Deployment& message);

stored::Health ToStored(const Health& health);
Health FromStored(const stored::Health& message);

}  // namespace uptier
